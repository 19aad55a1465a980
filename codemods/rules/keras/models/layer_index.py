"""`model.layers` no longer lists the steps that operators and ops add to a model.

From TensorFlow 2.0 on, `x + y` or `tf.exp(x)` on a symbolic tensor became a layer and took up a
position. Today it does not, so an index past such a step picks another layer. Nothing raises.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import plain
from codemods.domain.keras.model_classes import kind_of
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.symbolic import is_symbolic, op_name, operands
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Rule
from codemods.syntax.tree import parent

rule = Rule("layer-index", __doc__)


@rule.on_attribute("layers")
def subscript(layers: ast.Attribute) -> Iterator[Finding]:
    if isinstance(picked := parent(layers), ast.Subscript) and picked.value is layers:
        key = picked.slice
        ends = [key.lower, key.upper] if isinstance(key, ast.Slice) else [key]
        yield from shifted(picked, Value(layers.value), [constant(end) for end in ends])


@rule.on_method("keras.Model.get_layer")
def by_index(call: Call) -> Iterator[Finding]:
    if (index := call.argument("index")) and call.receiver:
        yield from shifted(call.node, call.receiver, [constant(index)])


def shifted(place: ast.AST, model: Value, indexes: list[object]) -> Iterator[Finding]:
    if not era_of(place).is_legacy:
        return
    made = (call for call in map(as_call, infer(model)) if call)
    functional = (c for c in made if (kind_of(c.node.func) or "").endswith("Model"))
    for outputs in filter(None, (call.argument("outputs", position=1) for call in functional)):
        if any(isinstance(index, int) and passes_an_op(outputs, index) for index in indexes):
            cause = "this model's ops are no longer among its layers, so the index may pick another"
            yield Finding(place, f"{cause}; name the layer, and use get_layer", silent=True)
            return


def passes_an_op(outputs: Value, index: int) -> bool:
    """Whether an op can stand at this index, or between it and the end that it counts from."""
    if index >= 0:
        steps = [found for found in search(outputs, operands) if is_step(found)]
        return any(
            len(list(filter(is_step, search(op, operands)))) <= index + 1
            for op in filter(is_op, steps)
        )
    level = last_steps(outputs)
    for _ in range(-index):
        if any(map(is_op, level)):
            return True
        level = list(
            dict.fromkeys(s for step in level for part in operands(step) for s in last_steps(part))
        )
    return False


def last_steps(value: Value) -> list[Value]:
    found = search(value, lambda part: [] if is_step(part) else operands(part))
    return list(filter(is_step, found))


def is_step(value: Value) -> bool:
    return (isinstance(value.node, ast.Call) or is_op(value)) and is_symbolic(value)


def is_op(value: Value) -> bool:
    match value.node:
        case ast.BinOp(left=left, right=right):
            sides = (found.node for side in (left, right) for found in infer(value.at(side)))
            return not any(isinstance(side, ast.List) for side in sides)
        case ast.Subscript(slice=ast.Tuple()):
            return True
        case ast.Call(func=func) if op_name(value.node):
            return not plain(qualified(func) or "").startswith(("keras.layers.", "keras.Input"))
    return False
