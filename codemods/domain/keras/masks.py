"""Where masks went under Keras 2, from `Masking` and `Embedding(mask_zero=True)` onwards."""

import ast
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path

from codemods.domain.keras.wiring import layers_in, stacked
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.constants import constant, may_be_true
from codemods.infer.containers import contents
from codemods.infer.models.instances import LAYER, is_instance, is_within_reach
from codemods.infer.solver import search
from codemods.infer.uses import uses
from codemods.infer.values import Value, returned
from codemods.project.classes import class_of_method, derives_from, find_method
from codemods.project.era import era_of
from codemods.project.mentions import instantiations, is_in_code, mentions
from codemods.project.project import Module, Project
from codemods.project.queries import memoized, query, remembered
from codemods.project.references import calls_to
from codemods.syntax.tree import call_given, call_of, enclosing, function_of, module_of, walk


def _layers(names: str) -> list[str]:
    return [f"keras.layers.{name}" for name in names.split()]


RECURRENT = _layers("RNN SimpleRNN LSTM GRU ConvLSTM2D")
BIDIRECTIONAL = "keras.layers.Bidirectional"
MERGES = _layers("Add Subtract Multiply Average Maximum Minimum Concatenate")
MERGE_FUNCTIONS = [name.lower() for name in MERGES]
KEEPING = _layers("""
    Activation ActivityRegularization AdditiveAttention AlphaDropout Attention BatchNormalization
    Dense Dropout ELU GaussianDropout GaussianNoise LayerNormalization LeakyReLU MultiHeadAttention
    PReLU ReLU SpatialDropout1D TimeDistributed
""")
Mask = frozenset[ast.AST]
"""The inputs that a tensor's mask was worked out from. It is empty where there is no mask."""


@memoized
def has_masks(module: Module) -> bool:
    """The cheap test: whether any file near this one could make a mask."""
    if _has_sources(module):
        return True
    return is_within_reach(module, "keras.layers.RNN") and is_in_code("mask", module)


@memoized
def makes_masks(near: Module) -> bool:
    """Whether a layer of the project is seen to start a mask, wherever that goes."""
    made = calls_to(near.project, *_layers("Embedding Masking"), near=near)
    modules = near.project.mentioning("compute_mask", near)
    own = (cls for module in modules for cls in module.nodes(ast.ClassDef))
    return any(_gives_mask(Call(node)) for node in made) or any(map(_makes_own_mask, own))


def _has_sources(module: Module) -> bool:
    return any(is_in_code(word, module) for word in ("mask_zero", "Masking", "compute_mask"))


def mask_of(tensor: Value) -> Mask:
    """The mask of a tensor, or of any tensor in a list."""
    found = list(search(tensor, _masked_like))
    calls = (call for call in map(as_call, found) if call and call.written)
    starts: list[Value] = [call.written[0] for call in calls if _starts_mask(call)]
    starts += [one for one in found if any(map(receives_mask, _entered_through(one)))]
    return frozenset(one.node for start in starts for one in infer(start))


def receives_mask(layer: Call) -> bool:
    """Whether the layer or model made here is applied to a masked tensor."""

    def is_masked() -> bool:
        module = module_of(layer.node)
        for call in applications(layer):
            is_given = call.argument("mask") and (_has_sources(module) or is_given_mask(layer))
            if is_given or (call.written and mask_of(call.written[0])):
                return True
        stacks = _stacks(module.project, module.group).get(layer.node, [])
        return any(layer.node in _masked_in(Call(stack)) for stack in stacks)

    return has_masks(module_of(layer.node)) and _settled(("receives", layer.node), is_masked)


def is_given_mask(layer: Call) -> bool:
    """Whether it gets `mask=`, and its result goes to a layer or a model that does not."""

    def is_unmasked(use: ast.expr) -> bool:
        taker = as_call(call_given(use))
        is_keras = taker and (is_instance(taker.node.func, LAYER) or taker.calls("keras.Model"))
        return bool(taker and is_keras and not _has_mask_argument(taker))

    masked = filter(_has_mask_argument, applications(layer))
    return any(is_unmasked(use) for call in masked for use in uses(call.node))


def _has_mask_argument(call: Call) -> bool:
    return any(k.arg == "mask" and constant(k.value) is not None for k in call.node.keywords)


def folding_class(wrapper: Call) -> str:
    """The support class for a `TimeDistributed`. `BatchNormalization` heeds masks since 2.12."""
    wrapped = (
        wrapper.argument("layer") if receives_mask(wrapper) or is_given_mask(wrapper) else None
    )
    normalizes = wrapped and layers_in(wrapped, "keras.layers.BatchNormalization")
    is_heeded = normalizes and not era_of(wrapper.node).before("2.12")
    return "MaskedTimeDistributed" if is_heeded else "TimeDistributed"


def has_masked_output(model: Value) -> bool:
    return infer(model).may(_gives_mask)


def applications(layer: Call) -> Iterator[Call]:
    return (Call(call) for use in uses(layer.node) if (call := call_of(use)))


def applications_of_class(cls: ast.ClassDef) -> Iterator[Call]:
    return (one for made in instantiations(cls) for one in applications(Call(made)))


def _settled(question: Hashable, work_out: Callable[[], bool]) -> bool:
    """A question that leads back to itself, as in a loop over layers, adds no mask."""
    return remembered(question, work_out, False)


def _entered_through(tensor: Value) -> list[Call]:
    """The models or custom layers whose input this is."""
    node = tensor.node
    if isinstance(node, ast.arg) and (method := function_of(node)):
        cls = class_of_method(method) if getattr(method, "name", "") == "call" else None
        is_first = cls and node in method.args.args[1:2]
        return [Call(c) for m in mentions(cls) if (c := call_of(m))] if cls and is_first else []
    if not calls_making(tensor, "keras.Input"):
        return []
    holders = (enclosing(use, ast.Call) for use in uses(node))
    return [call for call in map(as_call, holders) if call and call.calls("keras.Model")]


@query
def _stacks(project: Project, group: frozenset[Path]) -> dict[ast.AST, list[ast.Call]]:
    """The Sequentials that hold each layer."""
    found = defaultdict(list)
    for stack in calls_to(project, "keras.Sequential", near=group):
        for layer in stacked(Call(stack)):
            found[layer.node].append(stack)
    return found


def _masked_in(sequential: Call) -> list[ast.AST | None]:
    """The layers of a Sequential that get a mask, and None for its output if that has one."""
    found: list[ast.AST | None] = []
    is_masked = receives_mask(sequential)
    for layer in stacked(sequential):
        if is_masked:
            found.append(layer.node)
        is_masked = _gives_mask(layer) or (is_masked and _keeps(layer))
    return [*found, None] if is_masked else found


def _starts_mask(call: Call) -> bool:
    is_given = _has_mask_argument(call) and is_instance(call.node.func, *RECURRENT, BIDIRECTIONAL)
    return any(_gives_mask(layer) or (is_given and _keeps(layer)) for layer in _applied(call))


def _applied(call: Call) -> tuple[Value, ...]:
    return infer(call.at(call.node.func))


def _masked_like(tensor: Value) -> list[Value]:
    """The tensors whose masks this one takes over."""
    if held := contents(tensor):
        return held.iterated
    match tensor.node:
        case ast.Subscript(value=ast.Call() as results, slice=ast.Constant(value=0)):
            return [tensor.at(results)]
        case ast.Call() if call := as_call(tensor):
            keeps = call.calls(*MERGE_FUNCTIONS) or any(map(_keeps, _applied(call)))
            return [*call.written[:1]] if keeps else []
    return []


def _gives_mask(layer: Value) -> bool:
    """Whether the layer makes a mask, or is a model or custom layer whose result has one."""
    call, cls = as_call(layer), project_class(layer)
    if call is None:
        return False
    if call.calls("keras.layers.Embedding"):
        return _may_be_on(call, "mask_zero")
    if call.calls("keras.Sequential"):
        return _settled(("gives", call), lambda: None in _masked_in(call))
    if call.calls("keras.layers.TimeDistributed"):
        return wraps_a_source(call)
    if cls and _makes_own_mask(cls):
        return True
    results: list[Value] = []
    if cls and (method := find_method(cls, "call")):
        results += map(Value, returned(method))
    elif call.calls("keras.Model"):
        results += filter(None, [call.argument("outputs")])
    is_masking = call.calls("keras.layers.Masking")
    return is_masking or _settled(("gives", call), lambda: any(map(mask_of, results)))


def wraps_a_source(wrapper: Call) -> bool:
    """Whether the wrapped layer is one that starts a mask."""
    wrapped = wrapper.argument("layer")
    sources = calls_making(wrapped, *_layers("Embedding Masking")) if wrapped else []
    return any(map(_gives_mask, sources))


def _makes_own_mask(cls: ast.ClassDef) -> bool:
    """Whether `compute_mask` always gives a mask, worked out from the inputs alone."""
    method = find_method(cls, "compute_mask")
    if method is None:
        return False
    names = [parameter.arg for parameter in method.args.args[1:]]
    results = [found.node for one in returned(method) for found in infer(one)]
    read = [{name.id for name in walk(result, ast.Name)} for result in results]
    is_own = (names and names[0] in one and one.isdisjoint([*names[1:], "super"]) for one in read)
    return bool(read) and all(is_own)


def _keeps(layer: Value) -> bool:
    call, cls = as_call(layer), project_class(layer)
    if call is None:
        return False
    if call.calls(*RECURRENT, BIDIRECTIONAL):
        return returns_sequences(call)
    if cls and derives_from(cls, LAYER) and not call.calls(*KEEPING, *MERGES):
        says_so = any(a.attr == "supports_masking" for a in walk(cls, ast.Attribute))
        return says_so or find_method(cls, "compute_mask") is not None
    return call.calls(*KEEPING, *MERGES)


def returns_sequences(layer: Call) -> bool:
    if not layer.calls(BIDIRECTIONAL):
        return _may_be_on(layer, "return_sequences")
    wrapped = layer.argument("layer")
    if wrapped is None:
        return False
    inner = filter(None, map(as_call, infer(wrapped)))
    return any(_may_be_on(call, "return_sequences") for call in inner)


def _may_be_on(call: Call, option: str) -> bool:
    argument = call.argument(option)
    return call.unpacks if argument is None else may_be_true(argument)
