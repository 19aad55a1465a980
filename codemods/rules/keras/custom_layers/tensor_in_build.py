"""A layer's `build` now runs inside whatever graph is being traced when it is first called.

A tensor that it makes and keeps belongs to that graph, and raises when it is used later or made a
variable of. This hits layers inside other layers, and subclassed models. Keras 2 stepped out of
the graph for `build`, and so does the fix.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.tracing import is_traced
from codemods.edits import code, replace
from codemods.infer.calls import as_call
from codemods.infer.models.instances import LAYER, MODEL
from codemods.infer.models.kinds import Kind, may_be
from codemods.project.classes import derives_from, own_method
from codemods.project.era import era_of
from codemods.project.mentions import instantiations, is_in_code
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import enclosing, last_name, module_of, own_nodes, parent, walk

rule = Rule("tensor-in-build", __doc__)

VARIABLES = ("tensorflow.Variable", "keras.backend.variable")


@rule.on_subclass(LAYER)
def kept_tensor(cls: ast.ClassDef) -> Iterator[Finding]:
    build = own_method(cls, "build")
    if build is None or not era_of(cls).is_legacy:
        return
    called = [call.func for call in walk(build, ast.Call)]
    if "init_scope" in map(last_name, called) or not any(map(qualified, called)):
        return
    kept = next((value for value in kept_values(build) if may_be(value, Kind.TENSOR)), None)
    if kept and is_built_in_a_graph(cls):
        fix = Fix(replace(build, code("@$tensorflow.init_scope()\n{build}", build=build)))
        message = "build may now run in a graph that this tensor cannot leave; use tf.init_scope"
        yield Finding(kept, message, None if build.decorator_list else fix)


def kept_values(build: ast.FunctionDef) -> Iterator[ast.AST]:
    for assignment in own_nodes(build, ast.Assign):
        if any(isinstance(target, ast.Attribute) for target in assignment.targets):
            yield assignment.value
    for call in filter(None, map(as_call, own_nodes(build, ast.Call))):
        if qualified(call.node.func) and call.calls(*VARIABLES):
            if start := call.argument("initial_value", "value"):
                # `untracked-variable` puts off what an attribute's variable computes in place.
                is_attribute = isinstance(parent(call.node), ast.Assign)
                yield from walk(start.node, ast.Name) if is_attribute else [start.node]


def is_built_in_a_graph(cls: ast.ClassDef) -> bool:
    """A layer that wires a functional model, or a `Sequential` that knows its input, is not."""
    home = module_of(cls)
    if derives_from(cls, MODEL) or not any(is_in_code(w, home) for w in ("Input", "input_shape")):
        return is_in_code("fit", home) or is_in_code("predict", home) or is_part(cls)
    return is_part(cls)


def is_part(cls: ast.ClassDef) -> bool:
    owners = ((enclosing(made, ast.ClassDef), made) for made in instantiations(cls))
    return any((owner and derives_from(owner, LAYER)) or is_traced(made) for owner, made in owners)
