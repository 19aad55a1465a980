"""Datasets have lost `make_one_shot_iterator`, `output_shapes` and their kin.

Functions under `compat.v1.data` do the same for any dataset. Keras no longer takes a dataset's
iterator, and gets a generator over it instead.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.datasets import steps_of
from codemods.domain.graphs.compat_v1 import is_bare, is_upgraded
from codemods.domain.graphs.graph_mode import is_tf1_graph
from codemods.domain.graphs.tracing import chain_starts
from codemods.domain.keras.model_calls import on_model
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.models.instances import DATASET, is_instance
from codemods.infer.placement import unused_name
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, module_of

rule = Rule("dataset-iterator", __doc__)

METHODS = ("make_one_shot_iterator", "make_initializable_iterator")
PROPERTIES = ("output_shapes", "output_types", "output_classes")


@rule.on_attribute(*METHODS, *PROPERTIES)
def lost_member(node: ast.Attribute) -> Iterator[Finding]:
    if qualified(node) or not isinstance(node.ctx, ast.Load) or not is_new_dataset(node.value):
        return
    call = call_of(node)
    function = f"get_{node.attr}" if node.attr in PROPERTIES else node.attr
    arguments = [node.value, *call.args, *call.keywords] if call else [node.value]
    new = code(f"$tensorflow.compat.v1.data.{function}({{arguments}})", arguments=arguments)
    fix = Fix(replace(call or node, new)) if call or node.attr in PROPERTIES else None
    yield Finding(node, f"datasets no longer have {node.attr}; use compat.v1.data.{function}", fix)


@rule.on_method(".fit", ".evaluate", ".predict")
def given_to_keras(call: Call) -> Iterator[Finding]:
    for given in filter(None, [call.argument("x", position=0), call.argument("validation_data")]):
        if on_model(call) and infer(given).may(is_iterator):
            name = unused_name("batch", given.node)
            fix = Fix(replace(given, code("({x} for {x} in {given})", x=name, given=given)))
            message = "Keras 3 takes no iterator of a dataset; pass a generator"
            yield Finding(given, message, fix if infer(given).must(is_iterator) else None)


def is_iterator(value: Value) -> bool:
    match value.node:
        case ast.Call(ast.Name("iter"), [items]):
            return any(step for step, _ in steps_of(value.at(items)))
        case ast.Call(ast.Attribute(attr="as_numpy_iterator")):
            return True
    return False


def is_new_dataset(dataset: ast.expr) -> bool:
    """Whether a chain of calls starts from a dataset class that `compat.v1` will not replace."""
    starts = (found.node for found in chain_starts(Value(dataset), stop_at=METHODS))
    names = ((s, qualified(s.func) or "") for s in starts if isinstance(s, ast.Call))
    made = [s for s, name in names if is_bare(name) and is_instance(s, DATASET)]
    return any(not becomes_v1(start) for start in made)


def becomes_v1(start: ast.AST) -> bool:
    return is_tf1_graph(start) and not is_upgraded(module_of(start))
