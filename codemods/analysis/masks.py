"""Where masks went under Keras 2, from `Masking` and `Embedding(mask_zero=True)` onwards."""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call, as_call, calls_making
from codemods.analysis.classes import derives_from, find_method
from codemods.analysis.constants import constant
from codemods.analysis.instances import LAYER
from codemods.analysis.project import Module, memoized
from codemods.analysis.references import calls_to
from codemods.analysis.tree import call_of, module_of, walk
from codemods.analysis.uses import uses
from codemods.analysis.values import Value, origins, project_class, search
from codemods.analysis.wiring import stacked


def _layers(names: str) -> list[str]:
    return [f"keras.layers.{name}" for name in names.split()]


RECURRENT = _layers("RNN SimpleRNN LSTM GRU ConvLSTM2D")
MERGES = _layers("Add Subtract Multiply Average Maximum Minimum Concatenate")
MERGE_FUNCTIONS = [name.lower() for name in MERGES]
KEEPING = _layers("""
    Activation ActivityRegularization AdditiveAttention AlphaDropout Attention BatchNormalization
    Dense Dropout ELU GaussianDropout GaussianNoise LayerNormalization LeakyReLU MultiHeadAttention
    PReLU ReLU SpatialDropout1D TimeDistributed
""")
Mask = frozenset[ast.AST]
"""The inputs that a tensor's mask was worked out from. It is empty where there is no mask."""


def has_masks(module: Module) -> bool:
    """The cheap test: whether any file near this one could make a mask."""
    return any(module.project.mentioning(word, near=module) for word in ("mask_zero", "Masking"))


def mask_of(tensor: Value) -> Mask:
    """The mask of a tensor, or of any tensor in a list."""
    calls = filter(None, map(as_call, search(tensor, _masked_like)))
    starts = (
        call.written[0] for call in calls if call.written and any(map(_makes, _applied(call)))
    )
    return frozenset(found.node for start in starts for found in origins(start))


def receives_mask(layer: Call) -> bool:
    """Whether the layer made here is applied to a masked tensor."""
    if not has_masks(module_of(layer.node)):
        return False
    for call in applications(layer):
        if call.argument("mask") or (call.written and mask_of(call.written[0])):
            return True
    return any(layer.node in _masked_in(stack) for stack in _stacks(module_of(layer.node)))


def has_masked_output(model: Value) -> bool:
    made = calls_making(model, "keras.Model")
    outputs = filter(None, (call.argument("outputs") for call in made))
    return any(map(mask_of, outputs)) or any(map(_makes, origins(model)))


def applications(layer: Call) -> Iterator[Call]:
    return (Call(call) for use in uses(layer.node) if (call := call_of(use)))


@memoized
def _stacks(module: Module) -> list[Call]:
    return [Call(node) for node in calls_to(module.project, "keras.Sequential", near=module)]


@memoized
def _masked_in(sequential: Call) -> list[ast.AST]:
    """The layers of a Sequential that get a mask, and the model itself if its output has one."""
    found, is_masked = [], False
    for layer in stacked(sequential):
        found += [layer.node] if is_masked else []
        is_masked = _starts_mask(layer) or (is_masked and _keeps(layer))
    return [*found, sequential.node] if is_masked else found


def _applied(call: Call) -> tuple[Value, ...]:
    return origins(call.at(call.node.func))


def _masked_like(tensor: Value) -> list[Value]:
    """The tensors whose masks this one takes over."""
    match tensor.node:
        case ast.List() | ast.Tuple() | ast.ListComp():
            return [tensor.each()]
        case ast.Subscript(value=ast.Call() as results, slice=ast.Constant(value=0)):
            return [tensor.at(results)]
        case ast.Call() if call := as_call(tensor):
            keeps = call.calls(*MERGE_FUNCTIONS) or any(map(_keeps, _applied(call)))
            return [*call.written[:1]] if keeps else []
    return []


def _makes(layer: Value) -> bool:
    call = as_call(layer)
    if call and call.calls("keras.Sequential"):
        return call.node in _masked_in(call)
    return _starts_mask(layer)


def _starts_mask(layer: Value) -> bool:
    call = as_call(layer)
    if call and call.calls("keras.layers.Embedding"):
        return _may_be_on(call, "mask_zero")
    return bool(call and call.calls("keras.layers.Masking"))


def _keeps(layer: Value) -> bool:
    call, cls = as_call(layer), project_class(layer)
    if call is None:
        return False
    if call.calls(*RECURRENT, "keras.layers.Bidirectional"):
        return returns_sequences(call)
    if cls and derives_from(cls, LAYER) and not call.calls(*KEEPING, *MERGES):
        says_so = any(a.attr == "supports_masking" for a in walk(cls, ast.Attribute))
        return says_so or find_method(cls, "compute_mask") is not None
    return call.calls(*KEEPING, *MERGES)


def returns_sequences(layer: Call) -> bool:
    if not layer.calls("keras.layers.Bidirectional"):
        return _may_be_on(layer, "return_sequences")
    wrapped = layer.argument("layer")
    inner = filter(None, map(as_call, origins(wrapped) if wrapped else ()))
    return any(_may_be_on(call, "return_sequences") for call in inner)


def _may_be_on(call: Call, option: str) -> bool:
    argument = call.argument(option)
    return call.unpacks if argument is None else bool(constant(argument))
