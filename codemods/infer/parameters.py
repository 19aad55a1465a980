"""Steps back from a parameter to the arguments that it is given."""

import ast

from codemods.infer.callees import is_partial
from codemods.infer.callers import MAX_CALLERS, all_callers
from codemods.infer.containers import arguments
from codemods.infer.models.injected import injected
from codemods.infer.solver import step
from codemods.infer.values import Frame, Reason, Unknown, Value, signature_of, unpacks
from codemods.project.classes import self_parameter
from codemods.project.queries import memoized
from codemods.syntax.tree import Function, function_of


@step(ast.arg)
def given(value: Value, parameter: ast.arg) -> list[Value]:
    function = function_of(parameter)
    assert function
    frame = value.frame if value.frame and value.frame.function is function else Frame(function)
    if parameter is self_parameter(function):
        return [
            frame.receiver if frame.receiver and frame.receiver.node is not parameter else value
        ]
    is_called = frame.calls and not is_partial(frame.calls[-1].node)
    if parameter in (function.args.vararg, function.args.kwarg) and is_called:
        return [value]
    if is_called or passed(frame, parameter.arg):
        return _bound(frame, parameter)
    return _from_callers(function, parameter)


@memoized
def _from_callers(function: Function, parameter: ast.arg) -> list[Value]:
    frames, gap = all_callers(function)
    if parameter in (function.args.vararg, function.args.kwarg):
        found = [Value(parameter, frame) for frame in frames[:MAX_CALLERS]]
    else:
        found = [value for frame in frames[:MAX_CALLERS] for value in _bound(frame, parameter)]
    gap = Reason.BUDGET if len(frames) > MAX_CALLERS else gap
    if supplied := injected(function, parameter.arg):
        return found + supplied
    return [*found, Unknown(Value(parameter), gap)] if gap else found


def _bound(frame: Frame, parameter: ast.arg) -> list[Value]:
    found, is_sure, gap = _passed(frame, parameter.arg)
    default = signature_of(frame.function).defaults.get(parameter.arg)
    if default and not is_sure:
        found = [*found, Value(default, frame.outer)]
    if gap or not found:
        found = [*found, Unknown(Value(parameter, frame), gap or Reason.UNMODELLED)]
    return found


def passed(frame: Frame, name: str) -> list[Value]:
    """The arguments that the frame's calls may give for a parameter."""
    return _passed(frame, name)[0] if frame.calls else []


def _passed(frame: Frame, name: str) -> tuple[list[Value], bool, Reason | None]:
    signature, call = signature_of(frame.function), frame.calls[-1]
    assert isinstance(call.node, ast.Call)
    if len(frame.calls) == 1 and not unpacks(call.node) and not is_partial(call.node):
        written = signature.bind(call.node, int(frame.receiver is not None)).get(name)
        node = written.value if isinstance(written, ast.keyword) else written
        return [call.at(node)] if node else [], node is not None, None
    positional, named = arguments(frame)
    place = signature.positional.index(name) if name in signature.positional else None
    if name in named.sure:
        return named.at(name), True, named.gap
    if place is None:
        return named.at(name), False, named.gap
    if place in positional.sure:
        return positional.at(place), True, positional.gap
    return positional.at(place) + named.at(name), False, positional.gap or named.gap
