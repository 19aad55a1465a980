"""A static shape holds a float, such as `height / 2`, which TensorFlow 1 took if it was whole."""

import ast
from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.models.kinds import (
    Kind,
    may_be,
    operands,
)
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.rule import Finding, Fix, Rule

rule = Rule("float-size", __doc__)


@rule.on_call(
    *("tensorflow.placeholder", "tensorflow.placeholder_with_default", "tensorflow.get_variable"),
    *("tensorflow.TensorShape", "tensorflow.TensorSpec"),
)
@rule.on_method(".set_shape")
def static_shape(call: Call) -> Iterator[Finding]:
    shape = call.argument("shape", "dims", position=0 if call.method == "set_shape" else None)
    for size in dict.fromkeys(sizes_in(shape)) if shape else ():
        if may_be(Value(size), Kind.FLOAT):
            fix = (
                None
                if may_be(size, Kind.NONE)
                else Fix(replace(size, code("int({size})", size=size)))
            )
            yield Finding(size, "a shape no longer takes a float as a size; pass an int", fix)


def sizes_in(shape: Value) -> Iterator[ast.expr]:
    for found in search(shape, operands):
        if isinstance(found.node, ast.List | ast.Tuple):
            yield from (size for size in found.node.elts if not isinstance(size, ast.Starred))
