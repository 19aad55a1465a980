"""Shapes, and the shape that each common NumPy or TensorFlow call gives."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from math import prod

from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.containers import contents
from codemods.infer.keys import Key
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.syntax.implied import Each
from codemods.syntax.tree import implied, last_name


@dataclass(frozen=True)
class Size:
    """The length of one axis."""

    number: int | None
    written: Value | None = field(default=None, compare=False)
    """The expression that gave it, which may be known where the number is not."""


Shape = tuple[Size, ...]
ShapeOf = Callable[..., Shape | None]
UNKNOWN_SIZE = Size(None)

SAME_SHAPE = {
    *("array", "asarray", "constant", "convert_to_tensor", "Variable", "identity", "copy"),
    *("astype", "cast", "numpy", "tolist", "float32", "float64", "int32", "int64", "uint8"),
    *("abs", "exp", "log", "log1p", "sqrt", "square", "sin", "cos", "tanh", "sigmoid", "relu"),
    *("softmax", "round", "floor", "ceil", "clip", "clip_by_value", "cumsum", "nan_to_num"),
    *("zeros_like", "ones_like", "l2_normalize", "stop_gradient", "convert_image_dtype"),
    *("per_image_standardization", "flip_left_right", "flip_up_down", "random_flip_left_right"),
    *("random_flip_up_down", "random_brightness", "random_contrast", "random_saturation"),
    *("random_hue", "adjust_brightness", "adjust_contrast", "preprocess_input"),
}
BROADCASTING = {"add", "subtract", "multiply", "divide", "truediv", "maximum", "minimum", "where"}
REDUCING = {"sum", "mean", "max", "min", "std", "prod", "any", "all", "argmax", "argmin"}
FILLED = {"zeros", "ones", "empty", "full", "fill"}
SIZE_POSITIONS = {
    **dict.fromkeys(["random", "random_sample", "standard_normal"], 0),
    **dict.fromkeys(["choice", "poisson", "exponential"], 1),
    **dict.fromkeys(["uniform", "normal", "randint", "integers", "binomial"], 2),
}
"""Where NumPy's random functions take their `size`. TensorFlow's take the shape first."""
IMAGES = {"mnist": (28, 28), "fashion_mnist": (28, 28), "cifar10": (32, 32, 3)}
IMAGES["cifar100"] = IMAGES["cifar10"]


def numbers(shape: Shape) -> tuple[int | None, ...]:
    return tuple(size.number for size in shape)


def size(value: Value | None) -> Size:
    number = constant(value)
    if number is None or number == -1:
        return UNKNOWN_SIZE
    return Size(number if isinstance(number, int) else None, value)


def sizes(value: Value | None) -> Shape | None:
    """The shape that an expression like `(rows, 3)` or `(rows,) + IMAGE` spells out."""
    return common(map(_sizes, infer(value))) if value else None


def _sizes(value: Value) -> Shape | None:
    if held := contents(value):
        if held.kind not in (list, tuple) or held.length is None:
            return None
        places = (held.at(place) for place in range(held.length))
        return tuple(size(found[0]) if len(found) == 1 else UNKNOWN_SIZE for found in places)
    if isinstance(value.node, ast.Call) and last_name(value.node.func) == "len":
        return (UNKNOWN_SIZE,)
    return (size(value),) if isinstance(constant(value), int) else None


def common(shapes: Iterable[Shape | None]) -> Shape | None:
    """What is true of all these shapes."""
    found = _all_known(shapes)
    if len(set(map(len, found))) != 1:
        return None
    return tuple(axis[0] if _are_one(axis) else UNKNOWN_SIZE for axis in zip(*found, strict=True))


def _all_known(shapes: Iterable[Shape | None]) -> list[Shape]:
    """Empty unless all are known. Each is costly, so the first that is not ends the search."""
    found = []
    for shape in shapes:
        if shape is None:
            return []
        found.append(shape)
    return found


def _are_one(axis: tuple[Size, ...]) -> bool:
    return len(axis) == 1 or (len(set(axis)) == 1 and axis[0].number is not None)


def are_compatible(first: Shape, second: Shape) -> bool:
    pairs = zip(numbers(first), numbers(second), strict=False)
    return len(first) == len(second) and all(None in pair or pair[0] == pair[1] for pair in pairs)


def broadcast(shapes: Iterable[Shape | None]) -> Shape | None:
    if not (found := _all_known(shapes)):
        return None
    axes = zip_longest(*map(reversed, found), fillvalue=Size(1))
    return tuple(max(axis, key=lambda size: size.number or 1.5) for axis in axes)[::-1]


def indexed(shape: Shape | None, index: Value) -> Shape | None:
    """The shape of `array[index]`."""
    if shape is None:
        return None
    items = index.node.elts if isinstance(index.node, ast.Tuple) else [index.node]
    axes, result = list(shape), list[Size]()
    for place, item in enumerate(items):
        if is_new_axis(item):
            result.append(Size(1))
        elif isinstance(item, ast.Constant) and item.value is ...:
            kept = len(axes) - sum(not is_new_axis(later) for later in items[place + 1 :])
            result, axes = result + axes[:kept], axes[kept:]
        elif not axes:
            return None
        elif isinstance(item, ast.Slice):
            result.append(_sliced(axes.pop(0), index.at(item)))
        elif (picked := _index_shape(index.at(item))) is not None:
            result, axes = [*result, *picked], axes[1:]
        else:
            return None
    return (*result, *axes)


def is_new_axis(item: ast.AST) -> bool:
    return getattr(item, "value", 0) is None or last_name(item) == "newaxis"


def _sliced(axis: Size, cut: Value) -> Size:
    assert isinstance(cut.node, ast.Slice)
    ends = [constant(cut.at(end)) if end else None for end in (cut.node.lower, cut.node.upper)]
    if cut.node.step or not all(isinstance(end, int | None) for end in ends):
        return UNKNOWN_SIZE
    if ends == [None, None]:
        return axis
    return UNKNOWN_SIZE if axis.number is None else Size(len(range(axis.number)[slice(*ends)]))


def _index_shape(index: Value) -> Shape | None:
    """A number picks one item, and a vector of them several."""
    found = infer(index).only
    if isinstance(constant(index), int):
        return ()
    match found.node if found else None:
        case ast.Call(func=func) if last_name(func) in ("permutation", "arange"):
            return (UNKNOWN_SIZE,)
        case ast.Call(func=func, args=args) if last_name(func) in ("randint", "integers"):
            return (UNKNOWN_SIZE,) if len(args) > 2 else None
        case Each(value=ast.Call(func=ast.Name("range"))):
            return ()
    return None


def of_call(call: Call, path: tuple[Key, ...], shape_of: ShapeOf) -> Shape | None:
    """The shape of what a library function, or a method of an array, returns."""
    full = qualified(call.node.func) or ""
    name = full.rpartition(".")[2] or call.method or ""
    if name == "load_data" and len(path) == 2 and (image := IMAGES.get(full.split(".")[-2])):
        part = image if path[1] == 0 else (1,) * (len(image) - 2)
        return (UNKNOWN_SIZE, *map(Size, part))
    if name == "train_test_split" and len(path) == 1 and isinstance(path[0], int):
        shape = shape_of(call.argument(position=path[0] // 2))
        return shape and (UNKNOWN_SIZE, *shape[1:])
    if name in ("parse_single_example", "parse_example") and len(path) == 1:
        schema = call.argument("features", position=1)
        spec = as_call(infer(schema.item(path[0])).only) if schema else None
        is_fixed = spec and spec.calls("tensorflow.io.FixedLenFeature") and "single" in name
        return sizes(spec.argument("shape", position=0)) if spec and is_fixed else None
    if name == "decode_csv":  # A column for each field, which is indexed like a first axis.
        line = shape_of(call.argument("records", position=0))
        return None if line is None or path else (UNKNOWN_SIZE, *line)
    if path or (full and full.partition(".")[0] not in ("numpy", "tensorflow", "keras")):
        return None
    made = _made(call, name, full)
    return _derived(call, name, bool(full), shape_of) if made is None else made


def _made(call: Call, name: str, full: str) -> Shape | None:
    """The shape of a new array."""
    is_tensorflow = full.startswith("tensorflow")
    if name in ("rand", "randn"):
        return _sizes(call.at(_packed(call.node.args, call.node)))
    if (full and name in FILLED) or (is_tensorflow and ".random" in full and name != "shuffle"):
        return sizes(call.argument("shape", "dims", position=0))
    if name in SIZE_POSITIONS:
        return sizes(call.argument("size", position=SIZE_POSITIONS[name]))
    if name in ("arange", "range", "linspace") and full:
        is_plain = name != "linspace" and len(call.node.args) == 1
        return (size(call.argument(position=0)) if is_plain else UNKNOWN_SIZE,)
    if name == "eye" and len(call.node.args) == 1:
        return (size(call.argument(position=0)),) * 2
    if name in ("decode_jpeg", "decode_png", "decode_bmp"):
        channels = size(call.argument("channels", position=1))
        return UNKNOWN_SIZE, UNKNOWN_SIZE, channels if channels.number else UNKNOWN_SIZE
    if name == "constant":
        return sizes(call.argument("shape", position=2))
    return None


def _packed(items: list[ast.expr], at: ast.AST) -> ast.Tuple:
    return implied(ast.Tuple(items, ast.Load()), at)


def _derived(call: Call, name: str, is_function: bool, shape_of: ShapeOf) -> Shape | None:
    """The shape of an array that is computed from another."""
    subject = next(iter(call.written), None) if is_function else call.receiver

    def option(*names: str) -> Value | None:
        return call.argument(*names, position=int(is_function))

    if name in ("reshape", "ensure_shape"):
        is_spread = not is_function and len(call.node.args) > 1
        wanted = call.at(_packed(call.node.args, call.node)) if is_spread else None
        return _reshaped(shape_of(subject), sizes(wanted or option("shape", "newshape")))
    if name in ("flatten", "ravel"):
        return _reshaped(shape_of(subject), (UNKNOWN_SIZE,))
    if name in BROADCASTING and is_function and len(call.node.args) > 1:
        return broadcast(shape_of(call.at(argument)) for argument in call.node.args)
    shape = shape_of(subject)
    if shape is None or name in SAME_SHAPE:
        return shape
    axis = constant(option("axis")) if option("axis") else None
    if name == "expand_dims" and isinstance(axis, int):
        place = axis % (len(shape) + 1)
        return (*shape[:place], Size(1), *shape[place:])
    if name.removeprefix("reduce_") in REDUCING and not call.argument("keepdims"):
        if axis is None:
            return (
                shape[1:]
                if is_function and "tensorflow" in str(call.name) and "arg" in name
                else ()
            )
        return _without(shape, axis)
    if name == "squeeze":
        return _without(shape, axis)
    if name in ("one_hot", "to_categorical"):
        rest = shape[:-1] if name == "to_categorical" and numbers(shape)[1:][-1:] == (1,) else shape
        return (*rest, size(option("depth", "num_classes")))
    if name in ("split", "array_split") and shape and not call.argument("axis", position=2):
        return (UNKNOWN_SIZE, UNKNOWN_SIZE, *shape[1:]) if is_function else None
    if name == "stack" and axis in (None, 0):
        return shape
    if name in ("concatenate", "concat") and axis in (None, 0) and len(shape) > 1:
        return (UNKNOWN_SIZE, *shape[2:])
    if name == "resize" and "image" in str(call.name) and len(shape) > 2:
        return (*shape[:-3], *(sizes(option("size")) or (UNKNOWN_SIZE,) * 2), shape[-1])
    if name == "transpose" and len(call.written) == is_function:
        return shape[::-1]
    return None


def _without(shape: Shape, axis: object) -> Shape | None:
    if not isinstance(axis, int) or not -len(shape) <= axis < len(shape):
        return None
    return tuple(size for place, size in enumerate(shape) if place != axis % len(shape))


def _reshaped(old: Shape | None, new: Shape | None) -> Shape | None:
    """The new shape, with its `-1` worked out where the old one is known."""
    if old is None or new is None or None in numbers(old) or numbers(new).count(None) != 1:
        return new
    rest = prod(filter(None, numbers(old))) // prod(filter(None, numbers(new)))
    return tuple(Size(rest) if size.number is None else size for size in new)
