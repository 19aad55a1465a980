"""The shapes that Keras makes for a layer's methods: once `TensorShape`s, and now tuples."""

import ast

from codemods.domain.keras.custom_layers import layer_method
from codemods.infer.solver import MAX_STEPS, sources
from codemods.infer.values import Value
from codemods.syntax.implied import Each

SHAPE_METHODS = ("build", "compute_output_shape")


def is_tuple_shape(node: ast.expr) -> bool:
    """Whether the value can be a shape that Keras made, a list of them, or a part of either."""
    seen, stack = set[Value](), [Value(node)]
    while stack and len(seen) < MAX_STEPS:
        value = stack.pop()
        if value in seen:
            continue
        if _comes_from_keras(value):
            return True
        seen.add(value)
        stack += sources(value) or _whole(value)
    return False


def _whole(part: Value) -> list[Value]:
    match part.node:
        case ast.Subscript(value=held) | Each(value=held) | ast.Attribute(value=held, attr="dims"):
            return [part.at(held)]
    return []


def _comes_from_keras(value: Value) -> bool:
    match value.node:
        case ast.arg():
            method = layer_method(value.node, *SHAPE_METHODS)
            return method is not None and value.node in method.args.args[1:2]
        case ast.Call(func=ast.Attribute(attr="compute_output_shape")):
            return not sources(value)
    return False
