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
from codemods.infer.constants import constants
from codemods.infer.containers import contents
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.models.kinds import Kind, kind_of, may_be, must_be, operands
from codemods.infer.values import Value
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions_at
from codemods.syntax.tree import span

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
    if shape is None or not (may_be(shape, Kind.INT) or infer(shape).may(is_size)):
        return
    others = [found for found in infer(shape) if not is_size(found)]
    has_parentheses = span(shape.written)[1] > span(shape.node)[1]
    new = code("{size}," if has_parentheses else "({size},)", size=shape)
    assumes = "the callers that cannot be traced pass a number too" if others else None
    is_likely = all(must_be(other, Kind.INT | Kind.UNKNOWN) for other in others)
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
    if layers and infer(layers).may(is_layer):
        edit = replace(layers, code("[{layer}]", layer=layers))
        fix = Fix(edit) if infer(layers).must(is_layer) else None
        yield Finding(layers, "Sequential no longer takes a lone layer; put it in a list", fix)


@rule.on_call("keras.Model")
def dict_values(call: Call) -> Iterator[Finding]:
    for given in filter(None, map(call.argument, ("inputs", "outputs"))):
        if infer(given).may(is_view):
            edit = replace(given, code("list({values})", values=given))
            fix = Fix(edit) if infer(given).must(is_view) else None
            yield Finding(given, "a model no longer takes a dict's values(); make a list", fix)


@rule.on_call("keras.layers.Lambda")
def shape_list(call: Call) -> Iterator[Finding]:
    shape = call.argument("output_shape")
    if shape is None or not infer(shape).may(is_list_of_sizes):
        return
    new = code("tuple({shape})", shape=shape)
    if isinstance(shape.node, ast.List):
        sizes = shape.node.elts
        new = code("({sizes},)" if len(sizes) == 1 else "({sizes})", sizes=sizes)
    fix = Fix(replace(shape, new)) if infer(shape).must(is_list_of_sizes) else None
    yield Finding(
        shape, "an output_shape can no longer be a list of sizes; write it as a tuple", fix
    )


@rule.on_call("keras.layers.BatchNormalization")
def axis_list(call: Call) -> Iterator[Finding]:
    axis = call.argument("axis")
    if axis is None or not may_be(axis, Kind.SEQUENCE):
        return
    cause = "BatchNormalization now takes one axis, and no list"
    if any(isinstance(axes, tuple) and len(axes) > 1 for axes in constants(axis)):
        yield Finding(axis, f"{cause}; reshape so that these axes are one")
        return
    is_single = infer(axis).must(lambda found: (held := contents(found)) and held.length == 1)
    match axis.node:
        case ast.List([only]) | ast.Tuple([only]) if not isinstance(only, ast.Starred):
            edit = replace(axis, only)
        case _:
            edit = replace(axis, code("{axis}[0]", axis=axis))
    yield Finding(axis, f"{cause}; pass the number", Fix(edit) if is_single else None)


@rule.on_call(*(f"keras.layers.AveragePooling{rank}D" for rank in (1, 2, 3)))
def pool_size(call: Call) -> Iterator[Finding]:
    if not call.argument("pool_size", "pool_length") and not call.unpacks:
        fix = Fix(add_argument(call, "pool_size", "2"))
        yield Finding(call, "average pooling no longer has a default size; pass pool_size=2", fix)


@rule.on_call("keras.losses.sparse_categorical_crossentropy")
def class_axis(call: Call) -> Iterator[Finding]:
    if (axis := call.argument("axis")) and any(seen != -1 for seen in constants(axis)):
        step = "move that axis of the predictions to the end with keras.ops.moveaxis"
        yield Finding(axis, f"this loss now takes no axis but -1; {step}")


@rule.on_call("keras.layers.GaussianNoise")
def strong_noise(call: Call) -> Iterator[Finding]:
    given = call.argument("stddev")
    if any(isinstance(size, int | float) and size > 1 for size in constants(given)):
        step = "add keras.random.normal in a layer of your own, if training"
        yield Finding(given or call, f"GaussianNoise now refuses a stddev above 1; {step}")


def is_size(origin: Value) -> bool:
    match origin.node:
        case ast.Subscript(ast.Name(name), ast.UnaryOp()) if layer_method(origin.node, "build"):
            # The last item of a list of shapes is a shape, but nobody makes a weight of that.
            return any(isinstance(found, ast.arg) for found in definitions_at(origin.node, name))
        case ast.BinOp(op=ast.Mult()):
            return all(must_be(side, Kind.INT) or is_size(side) for side in operands(origin))
        case ast.BinOp():  # Unlike a product, this fails if only one side is a tuple.
            return kind_of(origin) & ~Kind.UNKNOWN == Kind.INT
    return must_be(origin, Kind.INT)


def is_layer(origin: Value) -> bool:
    return isinstance(origin.node, ast.Call) and is_instance(origin, LAYER)


def is_view(origin: Value) -> bool:
    return (made := as_call(origin)) is not None and made.method == "values"


def is_list_of_sizes(origin: Value) -> bool:
    """A list of shapes, for several outputs, still works."""
    held = contents(origin)
    if held is None or held.kind is not list or may_be(origin.each(), Kind.SEQUENCE):
        return False
    return any(may_be(item, Kind.INT | Kind.NONE) for item in held.iterated)
