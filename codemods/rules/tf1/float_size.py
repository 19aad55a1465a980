"""A static shape holds a float, such as `height / 2`, which TensorFlow 1 took if it was whole."""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.division import is_marked
from codemods.analysis.names import qualified
from codemods.analysis.origins import origins, search
from codemods.analysis.tree import module_of
from codemods.analysis.values import Value
from codemods.edits import code, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("float-size", __doc__)

ROUNDING = ("numpy.ceil", "numpy.floor", "numpy.round", "numpy.sqrt", "math.sqrt", "math.pow")


@rule.on_call(
    *("tensorflow.placeholder", "tensorflow.placeholder_with_default", "tensorflow.get_variable"),
    *("tensorflow.TensorShape", "tensorflow.TensorSpec"),
)
@rule.on_method(".set_shape")
def static_shape(call: Call) -> Iterator[Finding]:
    shape = call.argument("shape", "dims", position=0 if call.method == "set_shape" else None)
    for size in dict.fromkeys(sizes_in(shape)) if shape else ():
        if any(map(is_float, search(Value(size), operands))):
            may_be_none = any(getattr(found.node, "value", 0) is None for found in origins(size))
            fix = None if may_be_none else Fix(replace(size, code("int({size})", size=size)))
            yield Finding(size, "a shape no longer takes a float as a size; pass an int", fix)


def sizes_in(shape: Value) -> Iterator[ast.expr]:
    for found in search(shape, operands):
        if isinstance(found.node, ast.List | ast.Tuple):
            yield from (size for size in found.node.elts if not isinstance(size, ast.Starred))


def operands(value: Value) -> list[Value]:
    match value.node:
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.FloorDiv(), right):
            return [value.at(left), value.at(right)]
    return []


def is_float(value: Value) -> bool:
    match value.node:
        case ast.BinOp(op=ast.Div()):
            return not is_marked(module_of(value.node))  # Python 2's are another rule's to settle.
        case ast.Call(func):
            return qualified(func) in ROUNDING
    return isinstance(value.node, ast.Constant) and isinstance(value.node.value, float)
