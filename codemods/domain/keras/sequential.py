"""Where a layer is put into a `Sequential` model."""

import ast

from codemods.infer.calls import as_call, calls_making
from codemods.infer.containers import contents
from codemods.infer.models.instances import is_instance, is_unknown
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.syntax.tree import (
    ancestors,
    block_of,
    function_of,
    parent,
    position,
    statement_of,
    walk,
)

SEQUENTIAL = "keras.Sequential"


def sequential_of(use: ast.expr) -> ast.expr | None:
    """The model that takes a layer here: the `model` of `model.add`, or the `Sequential` call."""
    match above := parent(use):
        case ast.List() if _keeps_its_first(above):
            holders = (parent(place) for place in uses(above))
            calls = (as_call(parent(h) if isinstance(h, ast.keyword) else h) for h in holders)
            return next((call.node for call in calls if call and call.calls(SEQUENTIAL)), None)
        case ast.Call(func=ast.Attribute(value=model, attr="add")):
            return model if is_instance(model, SEQUENTIAL) or is_unknown(model) else None
    return None


def _keeps_its_first(layers: ast.List) -> bool:
    held = contents(Value(layers))
    return held is not None and len(held.at(0)) == 1


def is_first(use: ast.expr) -> bool | None:
    """Whether the layer that is put into a model here is its first, or None if that depends."""
    above, model = parent(use), sequential_of(use)
    if isinstance(above, ast.List):
        return above.elts[0] is use
    made = calls_making(model, SEQUENTIAL) if model else []
    if model is None or any(call.argument("layers") for call in made):
        return None
    statement = statement_of(use)
    outer = [s for s in [statement, *ancestors(statement)] if isinstance(s, ast.stmt)]
    for place in (s for s in outer if function_of(s) is function_of(use)):
        for earlier in reversed([s for s in block_of(place) if position(s) < position(place)]):
            if any(statement_of(call.node) is earlier for call in made):
                return _unless_repeated(outer[: outer.index(place) + 1])
            if adds := [c for c in walk(earlier, ast.Call) if _adds_to(model, c)]:
                return False if statement_of(adds[0]) is earlier else None
    return None


def _unless_repeated(statements: list[ast.stmt]) -> bool | None:
    return None if any(isinstance(s, ast.For | ast.While) for s in statements) else True


def _adds_to(model: ast.expr, call: ast.Call) -> bool:
    match call.func:
        case ast.Attribute(receiver, "add"):
            return ast.dump(receiver) == ast.dump(model)
    return False
