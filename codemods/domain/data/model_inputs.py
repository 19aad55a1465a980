"""The shape of one example, as a Keras model declares it."""

import ast
from collections.abc import Iterator

from codemods.api.aliases import plain
from codemods.domain.data.shape_rules import UNKNOWN_SIZE, Shape, common, size, sizes
from codemods.domain.data.shapes import Path
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant, constants
from codemods.infer.containers import contents, held_by
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import own_ancestry
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import call_of, dotted, parent, walk

EXAMPLE_RANKS = {
    "keras.layers.Conv1D": 2,
    "keras.layers.Conv2D": 3,
    "keras.layers.Conv3D": 4,
    "keras.layers.SimpleRNN": 2,
    "keras.layers.GRU": 2,
    "keras.layers.LSTM": 2,
}


def input_shapes(model: Value) -> dict[Path, Shape]:
    """The shapes, without the batch axis, by where each input is in what the model is given."""
    first, *others = (dict(_declared(found)) for found in infer(model))
    shapes = {
        path: common([shape, *(o.get(path) for o in others)]) for path, shape in first.items()
    }
    return {path: shape for path, shape in shapes.items() if shape is not None}


def fixed_batch_size(model: Value) -> Value | None:
    """The batch size that the model's first input insists on."""
    for found in infer(model):
        for _, layer in _first_layers(found):
            whole = sizes(layer.argument("batch_shape", "batch_input_shape"))
            stated = whole[0].written if whole else layer.argument("batch_size")
            return None if constant(stated) is None else stated
    return None


def has_open_axis(model: Value) -> bool:
    """Whether an input is said to have any length or size."""
    for _, layer in (first for found in infer(model) for first in _first_layers(found)):
        is_input = layer.calls("keras.Input", "keras.layers.InputLayer")
        stated = layer.argument("input_shape", "shape", position=0 if is_input else None)
        shape = stated or layer.argument("batch_shape", "batch_input_shape")
        for held in filter(None, map(contents, infer(shape) if shape else ())):
            if any(None in constants(e.value) for e in held.entries if stated or e.key != 0):
                return True
    return False


def takes_features(model: Value) -> bool:
    """Whether the input goes straight to a `Dense` layer, which needs an axis of features."""
    firsts = (layer for found in infer(model) for _, layer in _first_layers(found))
    return any(layer.calls("keras.layers.Dense") for layer in firsts)


def _declared(model: Value) -> Iterator[tuple[Path, Shape]]:
    for path, layer in _first_layers(model):
        if (shape := _shape_given_to(layer)) is not None:
            yield path, shape
    for build in _method_calls(model, "build"):
        if shape := sizes(build.argument("input_shape", position=0)):
            yield (), shape[1:]


def _first_layers(model: Value) -> Iterator[tuple[Path, Call]]:
    call = as_call(model)
    if call is None:
        return
    if project_class(model):
        yield from (((), layer) for layer in _applied_first(model))
    elif call.calls("keras.Model") and (inputs := call.argument("inputs", "input")):
        yield from _inputs(inputs)
    elif call.calls("keras.Sequential"):
        layers = call.argument("layers", position=0)
        added = (add.argument("layer", position=0) for add in _method_calls(model, "add"))
        first = layers.item(0) if layers else next(added, None)
        if first and (layer := infer(first).only):
            nested = list(_first_layers(layer))
            yield from nested or [((), found) for found in [as_call(layer)] if found]
    elif plain(call.name or "").startswith("keras.applications"):
        yield (), call


def _applied_first(model: Value) -> Iterator[Call]:
    """The layer that a subclassed model's `call` hands its input to, if nothing else gets it."""
    for method in infer(model.member("call")):
        inputs = method.node.args.args[1:2] if isinstance(method.node, ast.FunctionDef) else []
        match [parent(read) for parameter in inputs for read in reads_of(parameter)]:
            case [ast.Call(func, [_, *_])] if layer := as_call(
                infer(Value(func, method.frame)).only
            ):
                yield from [found for _, found in _first_layers(layer)] or [layer]


def _inputs(inputs: Value) -> Iterator[tuple[Path, Call]]:
    """An input is found by its place or key, and also by its name."""
    parts: list[tuple[Path, Value]] = [((), inputs)]
    if held := held_by(inputs):
        is_lone = held.length == 1 and held.kind is not dict
        keys = dict.fromkeys(entry.key for entry in held.entries if entry.key is not None)
        parts = [(() if is_lone else (key,), inputs.item(key)) for key in keys]
    for path, part in parts:
        if (call := as_call(infer(part).only)) and call.calls("keras.Input"):
            yield path, call
            if isinstance(name := constant(call.argument("name")), str):
                yield (name,), call


def _shape_given_to(layer: Call) -> Shape | None:
    is_input = layer.calls("keras.Input", "keras.layers.InputLayer")
    if stated := layer.argument("input_shape", "shape", position=0 if is_input else None):
        return sizes(stated)
    if whole := sizes(layer.argument("batch_shape", "batch_input_shape")):
        return whole[1:]
    if layer.calls("keras.layers.Embedding"):
        return (size(length),) if (length := layer.argument("input_length")) else None
    if layer.calls("keras.layers.Dense") and (width := layer.argument("input_dim")):
        return (size(width),)
    ranks = (rank for name, rank in EXAMPLE_RANKS.items() if layer.calls(name))
    return next(((UNKNOWN_SIZE,) * rank for rank in ranks), None)


def _method_calls(model: Value, name: str) -> Iterator[Call]:
    """The calls to one of a model's methods, those that its own class makes included."""
    members = [parent(use) for use in uses(model.node)] if isinstance(model.node, ast.Call) else []
    if cls := project_class(model):
        members += [a for a in walk(own_ancestry(cls), ast.Attribute) if dotted(a.value) == "self"]
    for member in members:
        if isinstance(member, ast.Attribute) and member.attr == name and (call := call_of(member)):
            yield Call(call, model.at(call).frame)
