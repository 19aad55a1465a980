"""Which layers a model is made of."""

import ast
from collections.abc import Iterator

from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constants, may_be_true
from codemods.infer.containers import contents, held_by
from codemods.infer.models.instances import LAYER
from codemods.infer.models.kinds import operands
from codemods.infer.models.symbolic import op_name
from codemods.infer.solver import search
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import derives_from, own_ancestry, own_method
from codemods.project.names import qualified
from codemods.project.queries import memoized
from codemods.syntax.implied import Each
from codemods.syntax.tree import call_of, last_name, module_of, parent, walk

GLOBAL_POOLS = ("keras.layers.GlobalAveragePooling2D", "keras.layers.GlobalMaxPooling2D")
KEEP_ONE_PIXEL = [f"keras.layers.{n}" for n in ("Conv2D", "Dense", "Activation", "ReLU", "Reshape")]


@memoized
def parts_of(whole: Value) -> list[Value]:
    """The origins of a model, layer or tensor, and of all that went into it."""
    return list(search(whole, _ingredients))


def layers_in(whole: Value, *names: str) -> list[Call]:
    """The calls that make its layers of these classes."""
    return [call for call in map(as_call, parts_of(whole)) if call and call.calls(*names)]


def has_live_backbone(model: Value) -> bool:
    """Whether it holds one of Keras's applications, which but for VGG all normalize."""
    names = (str(call.name) for call in map(as_call, parts_of(model)) if call)
    has_one = any(".applications." in name and "VGG" not in name for name in names)
    return has_one and not module_of(model.node).attributes("trainable")


def stacked(sequential: Call) -> list[Value]:
    """The layers of a Sequential model, in order."""
    listed = sequential.argument("layers")
    items = []
    if listed:
        items += held.iterated if (held := held_by(listed)) else [listed.each()]
    items += (sequential.at(call.args[0]) for call in _additions(sequential.node) if call.args)
    return [layer for item in items for layer in infer(item)]


def _additions(sequential: ast.AST) -> Iterator[ast.Call]:
    for use in uses(sequential):
        member = parent(use)
        if isinstance(member, ast.Attribute) and member.attr == "add":
            yield from filter(None, [call_of(member)])


def last_activations(whole: Value) -> set[object]:
    """What a model or a tensor may end in: an activation's name, or "Softmax" for the layer."""
    layers: list[Call] = []
    for made in filter(None, map(as_call, infer(whole))):
        if made.calls("keras.Sequential"):
            layers += filter(None, map(as_call, stacked(made)[-1:]))
        elif outputs := made.calls("keras.Model") and made.argument("outputs"):
            layers += (layer for tensor in infer(outputs) for layer in _layers_of(tensor))
        else:
            layers += _layers_of(made)
    named = {name for layer in layers for name in constants(layer.arguments.get("activation"))}
    return named | {"Softmax" for layer in layers if layer.calls("keras.layers.Softmax")}


def made_by_class(cls: ast.ClassDef) -> list[ast.Call]:
    """The calls in which a layer class may make its sublayers."""
    methods = (own_method(c, name) for c in own_ancestry(cls) for name in ("__init__", "build"))
    return walk(filter(None, methods), ast.Call)


def is_one_pixel(tensor: Value) -> bool:
    """Whether the tensor may be a batch of images that global pooling has left one pixel of."""
    layers = [layer for step in search(tensor, _before_pixelwise) for layer in _layers_of(step)]
    is_image = any(layer.calls("keras.layers.Conv2D") for layer in layers)
    pools = (layer for layer in layers if layer.calls(*GLOBAL_POOLS))
    return any(is_image or may_be_true(pool.argument("keepdims")) for pool in pools)


def _layers_of(tensor: Value) -> list[Call]:
    """The layers that may have given this tensor, or else the op that did."""
    if (step := as_call(tensor)) is None:
        return []
    return list(filter(None, map(as_call, infer(step.at(step.node.func))))) or [step]


def _before_pixelwise(tensor: Value) -> list[Value]:
    step = as_call(tensor)
    return [*step.written[:1]] if step and any(map(_is_pixelwise, _layers_of(step))) else []


def _is_pixelwise(layer: Call) -> bool:
    if layer.calls("keras.layers.Lambda"):
        return "expand_dims" in map(last_name, walk(layer.node, ast.Name, ast.Attribute))
    return layer.calls(*KEEP_ONE_PIXEL) or op_name(layer.node) == "expand_dims"


def _ingredients(value: Value) -> list[Value]:
    cls, call = project_class(value), as_call(value)
    inner = list(map(Value, made_by_class(cls))) if cls and derives_from(cls, LAYER) else []
    held = contents(value)
    if held and held.kind is not object:
        return [*inner, *(entry.value for entry in held.entries)]
    if call is None:
        return inner + _made_from(value)
    if call.calls("keras.Sequential") and not cls:
        return stacked(call)
    is_applied = not cls and not qualified(call.node.func)
    return [*inner, *call.written, *([call.at(call.node.func)] if is_applied else [])]


def _made_from(value: Value) -> list[Value]:
    match value.node:
        case ast.Attribute(whole) | ast.Subscript(whole) | Each(whole) | ast.Starred(whole):
            return [] if qualified(value.node) else [value.at(whole)]
    return operands(value)
