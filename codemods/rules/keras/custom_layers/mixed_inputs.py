"""A model no longer takes a list of inputs that mixes NumPy arrays with tensors."""

import ast
from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import as_call
from codemods.infer.models.instances import MODEL, is_instance
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.assignments import assigned
from codemods.syntax.tree import scope_of

rule = Rule("mixed-inputs", __doc__)

TENSORS = "$keras.tree.map_structure($keras.ops.convert_to_tensor, {inputs})"


@rule.on_node(ast.Call)
def mixed(node: ast.Call) -> Iterator[Finding]:
    inputs = node.args[0] if node.args and not qualified(node.func) else None
    if inputs is None or not is_list(inputs) or not is_instance(node.func, MODEL):
        return
    lists = (found for found in infer(inputs) if isinstance(found.node, ast.List | ast.Tuple))
    if any({"numpy", "tensorflow"} <= set(map(maker, infer(found.each()))) for found in lists):
        message = "a model no longer takes arrays and tensors in one list; convert the arrays"
        yield Finding(inputs, message, Fix(replace(inputs, code(TENSORS, inputs=inputs))))


def is_list(node: ast.expr) -> bool:
    """Whether a list is written here or under this name. Every call is asked, so it is quick."""
    bindings = scope_of(node).bindings.get(node.id, []) if isinstance(node, ast.Name) else []
    return any(
        isinstance(value, ast.List | ast.Tuple) for value in [node, *map(assigned, bindings)]
    )


def maker(value: Value) -> str:
    """The library that made a value, looking through methods such as `astype`."""
    call = as_call(value)
    if call is None:
        return ""
    if name := qualified(call.node.func):
        return name.partition(".")[0]
    is_conversion = call.method in ("astype", "reshape") and call.receiver is not None
    return maker(infer(call.receiver)[0]) if call.receiver and is_conversion else ""
