"""Keras 2 took a lone number for a shape, a float for a count, and had a default pool size.

It also took a list for a tuple or for one axis, a lone layer for a list, any axis for sparse
classes, and noise of any strength.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.custom_layers import layer_method
from codemods.edits import add_argument, code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.models.kinds import (
    Kind,
    may_be,
)
from codemods.infer.openness import why_open
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name, span

rule = Rule("loose-size", __doc__)

COUNTS = {
    "keras.layers.Dense": "units",
    **{
        f"keras.layers.Conv{rank}D{kind}": "filters" for rank in "123" for kind in ("", "Transpose")
    },
}


@rule.on_call("keras.Input", "keras.layers.InputLayer")
@rule.on_method("keras.layers.Layer.add_weight")
def lone_number(call: Call) -> Iterator[Finding]:
    shape = call.argument("shape", "input_shape")
    others = [found for found in infer(shape) if not is_number(found)] if shape else []
    if shape and len(others) < len(infer(shape)):
        has_parentheses = span(shape.written)[1] > span(shape.node)[1]
        new = code("{size}," if has_parentheses else "({size},)", size=shape)
        assumes = "the callers that cannot be traced pass a number too" if others else None
        is_likely = all(map(why_open, others))
        fix = Fix(replace(shape, new), assumes=assumes) if is_likely else None
        yield Finding(shape, "a shape can no longer be a lone number; write it as a tuple", fix)


@rule.on_call(*COUNTS)
def float_count(call: Call) -> Iterator[Finding]:
    name = next(name for layer, name in COUNTS.items() if call.calls(layer))
    count = call.argument(name)
    if count and may_be(count, Kind.FLOAT):
        fix = Fix(replace(count, code("int({count})", count=count)))
        layer = str(call.name).rpartition(".")[2]
        yield Finding(count, f"{layer} no longer rounds its {name} down; pass an int", fix)


@rule.on_call("keras.Sequential")
def lone_layer(call: Call) -> Iterator[Finding]:
    layers = call.argument("layers")
    made = [as_call(found) for found in infer(layers)] if layers else [None]
    if layers and all(layer and is_instance(layer, LAYER) for layer in made):
        fix = Fix(replace(layers, code("[{layer}]", layer=layers)))
        yield Finding(layers, "Sequential no longer takes a lone layer; put it in a list", fix)


@rule.on_call("keras.Model")
def dict_values(call: Call) -> Iterator[Finding]:
    for given in filter(None, map(call.argument, ("inputs", "outputs"))):
        if all((made := as_call(found)) and made.method == "values" for found in infer(given)):
            fix = Fix(replace(given, code("list({values})", values=given)))
            yield Finding(given, "a model no longer takes a dict's values(); make a list", fix)


@rule.on_call("keras.layers.Lambda")
def shape_list(call: Call) -> Iterator[Finding]:
    shape = call.argument("output_shape")
    if shape and isinstance(shape.node, ast.List):
        sizes = [shape.at(item) for item in shape.node.elts]
        if all(constant(size) is None or infer(size).must(is_number) for size in sizes):
            new = code("({sizes},)" if len(sizes) == 1 else "({sizes})", sizes=sizes)
            message = "an output_shape can no longer be a list of sizes; write it as a tuple"
            yield Finding(shape, message, Fix(replace(shape, new)))


@rule.on_call("keras.layers.BatchNormalization")
def axis_list(call: Call) -> Iterator[Finding]:
    axis = call.argument("axis")
    if axis and isinstance(axes := constant(axis), tuple):
        cause = "BatchNormalization now takes one axis, and no list"
        if len(axes) == 1:
            only = getattr(axis.node, "elts", [code("{axis}[0]", axis=axis)])[0]
            yield Finding(axis, f"{cause}; pass the number", Fix(replace(axis, only)))
        else:
            yield Finding(axis, f"{cause}; reshape so that these axes are one")


@rule.on_call(*(f"keras.layers.AveragePooling{rank}D" for rank in (1, 2, 3)))
def pool_size(call: Call) -> Iterator[Finding]:
    if not call.argument("pool_size", "pool_length") and not call.unpacks:
        fix = Fix(add_argument(call, "pool_size", "2"))
        yield Finding(call, "average pooling no longer has a default size; pass pool_size=2", fix)


@rule.on_call("keras.losses.sparse_categorical_crossentropy")
def class_axis(call: Call) -> Iterator[Finding]:
    if (axis := call.argument("axis")) and constant(axis) != -1:
        step = "move that axis of the predictions to the end with keras.ops.moveaxis"
        yield Finding(axis, f"this loss now takes no axis but -1; {step}")


@rule.on_call("keras.layers.GaussianNoise")
def strong_noise(call: Call) -> Iterator[Finding]:
    if isinstance(size := constant(given := call.argument("stddev")), int | float) and size > 1:
        step = "add keras.random.normal in a layer of your own, if training"
        yield Finding(given or call, f"GaussianNoise now refuses a stddev above 1; {step}")


def is_number(value: Value, depth: int = 0) -> bool:
    match value.node:
        case ast.Constant(value=literal):
            return isinstance(literal, int)
        case ast.Call(func=func):
            return last_name(func) in ("len", "int") or qualified(func) == "numpy.prod"
        case ast.Subscript(value=ast.Attribute(attr="shape"), slice=index):
            return not isinstance(index, ast.Slice)
        case ast.Subscript(value=ast.Name(name), slice=ast.UnaryOp()) if method := layer_method(
            value.node, "build"
        ):
            # The last item of a list of shapes is a shape, but nobody makes a weight of that.
            return name in [parameter.arg for parameter in method.args.args]
        case ast.BinOp(left=left, right=right, op=op) if depth < 5:
            sides = [
                all(is_number(o, depth + 1) for o in infer(value.at(s))) for s in (left, right)
            ]
            return all(sides) if isinstance(op, ast.Mult) else any(sides)
    return False
