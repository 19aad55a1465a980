"""Keras 2 took a lone number for a shape, a float for a count, and had a default pool size."""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.constants import constant
from codemods.analysis.names import qualified
from codemods.analysis.tree import last_name, span
from codemods.analysis.values import Value, origins
from codemods.edits import add_argument, code, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("loose-size", __doc__)


@rule.on_call("keras.Input", "keras.layers.InputLayer")
def lone_number(call: Call) -> Iterator[Finding]:
    shape = call.argument("shape", "input_shape")
    numbers = [is_number(found) for found in origins(shape)] if shape else []
    if shape and any(numbers):
        has_parentheses = span(shape.written)[1] > span(shape.node)[1]
        new = code("{size}," if has_parentheses else "({size},)", size=shape)
        fix = Fix(replace(shape, new)) if all(numbers) else None
        yield Finding(shape, "a shape can no longer be a lone number; write it as a tuple", fix)


@rule.on_call("keras.layers.Dense")
def float_units(call: Call) -> Iterator[Finding]:
    units = call.argument("units")
    if units and any(map(is_float, origins(units))):
        fix = Fix(replace(units, code("int({units})", units=units)))
        yield Finding(units, "Dense no longer rounds its units down; pass an int", fix)


@rule.on_call(*(f"keras.layers.AveragePooling{rank}D" for rank in (1, 2, 3)))
def pool_size(call: Call) -> Iterator[Finding]:
    if not call.argument("pool_size", "pool_length") and not call.unpacks:
        fix = Fix(add_argument(call, "pool_size", "2"))
        yield Finding(call, "average pooling no longer has a default size; pass pool_size=2", fix)


def is_number(value: Value, depth: int = 0) -> bool:
    match value.node:
        case ast.Constant(value=literal):
            return isinstance(literal, int)
        case ast.Call(func=func):
            return last_name(func) in ("len", "int") or qualified(func) == "numpy.prod"
        case ast.Subscript(value=ast.Attribute(attr="shape"), slice=index):
            return not isinstance(index, ast.Slice)
        case ast.BinOp(left=left, right=right, op=op) if depth < 5:
            sides = [
                all(is_number(o, depth + 1) for o in origins(value.at(s))) for s in (left, right)
            ]
            return all(sides) if isinstance(op, ast.Mult) else any(sides)
    return False


def is_float(value: Value) -> bool:
    is_quotient = isinstance(value.node, ast.BinOp) and isinstance(value.node.op, ast.Div)
    return is_quotient or isinstance(constant(value), float)
