"""How many axes an array has, and how wide a model's output is, where the source shows it."""

import ast
from collections.abc import Iterator

from codemods.domain.keras.wiring import stacked
from codemods.infer import infer
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.constants import constant
from codemods.infer.containers import contents
from codemods.infer.values import Value

MAX_DEPTH = 8
INPUT = "keras.Input"
SAME_WIDTH = [
    f"keras.layers.{n}" for n in ("Activation", "BatchNormalization", "Dropout", "Softmax")
]
SIZED = [f"keras.layers.{name}" for name in ("Dense", "Conv1D", "Conv2D", "Conv3D")]
SHAPE_FIRST = ("zeros", "ones", "empty", "full", "random", "random_sample")
SHAPE_LAST = {"randint": 2, "uniform": 2, "normal": 2, "integers": 2}
SAME_RANK = ("array", "asarray", "constant", "convert_to_tensor", "cast", "float32")


def rank(value: Value, depth: int = 0) -> int | None:
    found = {_rank(one, depth + 1) if depth < MAX_DEPTH else None for one in infer(value)}
    return found.pop() if len(found) == 1 else None


def _rank(value: Value, depth: int) -> int | None:
    match value.node:
        case ast.Constant(value=int() | float()) | ast.UnaryOp(operand=ast.Constant()):
            return 0
        case ast.List() | ast.ListComp() if (held := contents(value)) and held.entries:
            inner = rank(held.entries[0].value, depth)
            return None if inner is None else inner + 1
        case ast.BinOp(left=left, right=right) | ast.Compare(left=left, comparators=[right]):
            ranks = [rank(value.at(left), depth), rank(value.at(right), depth)]
            is_product = isinstance(getattr(value.node, "op", None), ast.MatMult)
            return None if None in ranks or is_product else max(filter(None, ranks), default=0)
        case ast.Call() if call := as_call(value):
            return _rank_of_result(call, depth)
    return None


def _rank_of_result(call: Call, depth: int) -> int | None:
    function = (call.name or "").rpartition(".")[2] or call.method
    is_method = call.receiver is not None and not (call.name or "").startswith(("numpy", "tensor"))
    given = call.written
    if function in ("ravel", "flatten", "arange", "linspace"):
        return 1
    if function == "to_categorical":
        return max(rank(given[0], depth) or 0, 1) + 1 if given else None
    if function in ("rand", "randn"):
        return None if call.unpacks else len(given)
    if function == "reshape":
        shape = given if is_method else given[1:]
        return len(shape) if len(shape) > 1 else _length(shape[0]) if shape else None
    if function == "astype" and call.receiver:
        return rank(call.receiver, depth)
    if function in SAME_RANK and given and not is_method:
        return rank(given[0], depth)
    if function in SHAPE_FIRST or function in SHAPE_LAST:
        size = call.argument("size", "shape", position=SHAPE_LAST.get(function, 0))
        return _length(size) if size else None
    return None


def _length(shape: Value) -> int | None:
    known = constant(shape)
    return len(known) if isinstance(known, tuple) else 1 if isinstance(known, int) else None


def output_width(model: Value) -> int | None:
    """The units of the layer that a model ends in."""
    widths = set(output_widths(model))
    width = widths.pop() if len(widths) == 1 else None
    return width if isinstance(width, int) else None


def output_widths(model: Value) -> list[object]:
    """The units or filters of each layer that a model may end in. Empty if any is another kind."""
    last: list[Value] = []
    for made in calls_making(model, "keras.Sequential"):
        last += [layer for layer in stacked(made) if not calls_making(layer, *SAME_WIDTH)][-1:]
    for made in calls_making(model, "keras.Model"):
        outputs = made.argument("outputs")
        last += _last_layers(outputs) if outputs else []
    sized = [call for layer in last for call in calls_making(layer, *SIZED, INPUT)]
    return list(map(_width, sized)) if len(sized) == len(last) else []


def _width(layer: Call) -> object:
    given = constant(layer.argument("units", "filters", "shape"))
    return given[-1] if isinstance(given, tuple) and given else given


def _last_layers(tensor: Value, depth: int = 0) -> Iterator[Value]:
    for call in filter(None, map(as_call, infer(tensor))):
        layer = call.at(call.node.func)
        if call.written and depth < 3 and calls_making(layer, *SAME_WIDTH):
            yield from _last_layers(call.written[0], depth + 1)
        else:
            yield call if call.calls(INPUT) else layer
