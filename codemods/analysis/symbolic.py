"""Symbolic tensors: those that wire a functional Keras model, and hold no numbers."""

import ast

from codemods.analysis.assignments import Each
from codemods.analysis.calls import as_call
from codemods.analysis.instances import LAYER, is_instance
from codemods.analysis.names import qualified, refers_to
from codemods.analysis.values import Value, origins, search
from codemods.api.aliases import is_class, is_tensorflow, plain

WIRING_ATTRIBUTES = ("input", "output", "inputs", "outputs")
WIRING_METHODS = ("get_input_at", "get_output_at")
STATIC_RESULTS = ("int_shape", "ndim", "dtype", "is_keras_tensor", "is_tensor", "count_params")


def is_symbolic(value: Value | ast.AST) -> bool:
    """Whether the value can be a symbolic tensor, or a list, tuple or dict that holds one."""
    start = Value(value) if isinstance(value, ast.AST) else value
    return any(_is_symbolic_source(found) for found in search(start, _operands))


def _is_symbolic_source(value: Value) -> bool:
    match value.node:
        case ast.Call(func=func) if refers_to(func, "keras.Input"):
            return True
        case ast.Attribute(value=owner, attr=name) if name in WIRING_ATTRIBUTES:
            return is_instance(value.at(owner), LAYER)
        case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in WIRING_METHODS:
            return is_instance(value.at(owner), LAYER)
    return False


def _operands(value: Value) -> list[Value]:
    """The parts of an expression that make it symbolic if they are."""
    match value.node:
        case ast.BinOp(left=left, right=right):
            parts = [left, right]
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]) as comparison:
            parts = [comparison.left, *comparison.comparators]
        case ast.UnaryOp(operand=inner) | ast.Subscript(value=inner) | Each(value=inner):
            parts = [inner]
        case ast.Starred(value=inner):
            parts = [inner]
        case ast.List() | ast.Tuple() | ast.ListComp() | ast.GeneratorExp():
            return [found for found in origins(value.each()) if not isinstance(found.node, Each)]
        case ast.Dict(values=values):
            parts = values
        case ast.Call() if (call := as_call(value)) and _computes_tensors(value, call.node):
            return [*call.written]
        case _:
            parts = []
    return [value.at(part) for part in parts]


def _computes_tensors(value: Value, call: ast.Call) -> bool:
    if name := qualified(call.func):
        is_static = plain(name).rpartition(".")[2] in STATIC_RESULTS
        return is_tensorflow(name) and not is_class(name) and not is_static
    if isinstance(call.func, ast.Name) and call.func.id in ("sum", "abs", "list", "tuple"):
        return True
    return is_instance(value.at(call.func), LAYER)
