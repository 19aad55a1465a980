"""The order in which a program sets `trainable`, compiles its models and trains them."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from codemods.domain.keras.model_calls import FITTING
from codemods.domain.keras.wiring import parts_of
from codemods.infer import infer
from codemods.infer.callees import callees, constructors
from codemods.infer.callers import callers
from codemods.infer.calls import as_call
from codemods.infer.constants import UNKNOWN, constant, constants
from codemods.infer.models.instances import MODEL, is_instance, is_unknown
from codemods.infer.values import Frame, Value
from codemods.project.names import qualified
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.syntax.assignments import assigned
from codemods.syntax.implied import Each
from codemods.syntax.tree import FUNCTIONS, Function, call_of, function_of, module_of, position

MAX_EVENTS, MAX_DEPTH = 2000, 6
Identity = tuple[ast.AST, ...]
"""The expression that made an object, then the calls that led there."""
Extent = Literal["whole", "all layers", "some layers"]


@dataclass(frozen=True)
class Event:
    kind: Literal["set", "compile", "train"]
    node: ast.Attribute | ast.Call
    subject: Value
    """The model or layer. For `model.layers[0].trainable` it is the model."""
    extent: Extent = "whole"
    flag: object = None
    """What `trainable` is set to: a bool, or the statement's target where that is not known."""
    seen: frozenset[bool] = frozenset()
    """What it is seen to be set to at times."""


def identity(value: Value) -> Identity:
    path, frame = [value.node], value.frame
    while frame and frame.calls and getattr(frame.function, "name", None) != "__init__":
        path.append(frame.calls[-1].node)
        frame = frame.calls[-1].frame
    return tuple(path)


def is_same(one: Value, other: Value) -> bool:
    """Whether two origins may be one object. The way to either may be known only in part."""
    return all(a is b for a, b in zip(identity(one), identity(other), strict=False))


def is_part_of(part: Value, whole: Value) -> bool:
    return any(is_same(part, found) for found in parts_of(whole) if found.node is part.node)


def histories(store: ast.Attribute) -> list[list[Event]]:
    """The events of each program that runs this assignment to `trainable`."""
    above = _with_callers([store])
    starts = (node for node in above if isinstance(node, ast.Module) or not callers(node))
    return [_history(module) for module in dict.fromkeys(map(module_of, starts))]


def _with_callers(nodes: list[ast.Attribute]) -> list[Function | ast.Module]:
    """The functions and files from which these nodes can be reached."""

    def owner(node: ast.AST) -> Function | ast.Module:
        return function_of(node) or module_of(node).tree

    found = list(dict.fromkeys(map(owner, nodes)))
    for function in found:
        frames = [] if isinstance(function, ast.Module) else callers(function)
        owners = dict.fromkeys(owner(frame.calls[-1].node) for frame in frames)
        found += [above for above in owners if above not in found]
    return found


@memoized
def _history(module: Module) -> list[Event]:
    """The file's own code, then its functions that nothing calls. Each loop runs twice."""
    words = ("trainable", "compile", *FITTING)
    files = ((w, m) for w in words for m in module.project.mentioning(w, near=module))
    marks = [mark for word, file in files for mark in file.attributes(word)]
    relevant = _with_callers([m for m in marks if call_of(m) or isinstance(m.ctx, ast.Store)])
    own = (f for f in relevant if isinstance(f, FUNCTIONS) and module_of(f) is module)
    starts = [module.tree, *sorted((f for f in own if not callers(f)), key=position)]
    events = (e for start in starts for e in _run(start, None, set(relevant), (start,)))
    return [event for event, _ in zip(events, range(MAX_EVENTS), strict=False)]


def _run(
    node: ast.AST, frame: Frame | None, relevant: set[ast.AST], stack: tuple[ast.AST, ...]
) -> Iterator[Event]:
    if isinstance(node, FUNCTIONS) and node is not stack[-1]:
        return
    inner = [e for child in ast.iter_child_nodes(node) for e in _run(child, frame, relevant, stack)]
    repeats = isinstance(node, ast.For | ast.While) and any(e.kind == "train" for e in inner)
    yield from (inner * (1 + repeats))[:MAX_EVENTS]
    match node:
        case ast.Attribute(attr="trainable", ctx=ast.Store()):
            yield from _settings(Value(node, frame), node)
        case ast.Call(func=func) if not qualified(func):
            call = Value(node, frame)
            called = callees(call) or constructors(call)
            for callee in called:
                function = callee.function
                if function in relevant and function not in stack and len(stack) <= MAX_DEPTH:
                    yield from _run(function, callee, relevant, (*stack, function))
            if not called and isinstance(func, ast.Attribute):
                yield from _model_calls(call.at(func.value), node, func.attr)


def _model_calls(receiver: Value, call: ast.Call, method: str) -> Iterator[Event]:
    if method not in ("compile", *FITTING):
        return
    for model in infer(receiver):
        if is_instance(model, MODEL) or is_unknown(model):
            yield Event("compile" if method == "compile" else "train", call, model)


def _settings(target: Value, node: ast.Attribute) -> Iterator[Event]:
    given = assigned(node)
    value = target.at(given) if given else None
    flag = node if (known := constant(value)) is UNKNOWN else bool(known)
    seen = frozenset(map(bool, constants(value)))
    for layer in infer(target.at(node.value)):
        owner, extent = _holder(layer)
        for subject in infer(owner):
            yield Event("set", node, subject, extent, flag, seen)


def _holder(layer: Value) -> tuple[Value, Extent]:
    """The model that a layer was taken from, or else the layer itself."""
    match layer.node:
        case Each(value=layers) | ast.Subscript(value=layers):
            for found in infer(layer.at(layers)):
                match found.node:
                    case ast.Attribute(value=model, attr="layers"):
                        is_all = isinstance(layer.node, Each)
                        return found.at(model), "all layers" if is_all else "some layers"
                    case ast.Subscript(value=ast.Attribute(value=model, attr="layers")):
                        return found.at(model), "some layers"
                    case Each(value=ast.Attribute(value=model, attr="layers")):
                        return found.at(model), "some layers"
        case ast.Call() if (call := as_call(layer)) and call.receiver:
            if call.method == "get_layer":
                return call.receiver, "some layers"
    return layer, "whole"
