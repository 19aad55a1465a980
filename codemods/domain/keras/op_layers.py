"""Where the operators and ops of a functional model stood among its layers in Keras 2."""

import ast

from codemods.api.aliases import plain
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.models.symbolic import is_symbolic, op_name, tensor_parts
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.names import qualified


def passes_an_op(outputs: Value, index: int) -> bool:
    """Whether an op can stand at this index, or between it and the end that it counts from."""
    if index >= 0:
        steps = [found for found in search(outputs, tensor_parts) if _is_step(found)]
        return any(
            len(list(filter(_is_step, search(op, tensor_parts)))) <= index + 1
            for op in filter(_is_op, steps)
        )
    level = _last_steps(outputs)
    for _ in range(-index):
        if any(map(_is_op, level)):
            return True
        level = list(
            dict.fromkeys(
                s for step in level for part in tensor_parts(step) for s in _last_steps(part)
            )
        )
    return False


def _last_steps(value: Value) -> list[Value]:
    found = search(value, lambda part: [] if _is_step(part) else tensor_parts(part))
    return list(filter(_is_step, found))


def _is_step(value: Value) -> bool:
    return (isinstance(value.node, ast.Call) or _is_op(value)) and is_symbolic(value)


def _is_op(value: Value) -> bool:
    match value.node:
        case ast.BinOp(left=left, right=right):
            return not any(must_be(value.at(side), Kind.LIST) for side in (left, right))
        case ast.Subscript(slice=ast.Tuple()):
            return True
        case ast.Call(func=func) if op_name(value.node):
            return not plain(qualified(func) or "").startswith(("keras.layers.", "keras.Input"))
    return False
