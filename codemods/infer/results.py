"""Steps back from a call to what it returns."""

import ast

from codemods.infer.callees import (
    MAX_CALL_DEPTH,
    callee_of,
    definition_named,
    entered,
    is_recursion,
    project_class,
)
from codemods.infer.containers import container_kind
from codemods.infer.models.python import DISPLAYS, builtin, result_of
from codemods.infer.solver import infer, step
from codemods.infer.values import Frame, Reason, Unknown, Value, returned, yielded
from codemods.project.classes import enum_members
from codemods.project.names import qualified
from codemods.syntax.implied import Copy, Named, Undecorated
from codemods.syntax.tree import FUNCTIONS, is_implied, kept_on_node, parent


@step(ast.Call)
def result(call: Value, node: ast.Call) -> list[Value]:
    named = definition_named(node.func)
    if type(named) is ast.FunctionDef and _is_plain(named):  # Most calls, spared all that follows.
        if call.depth > MAX_CALL_DEPTH or is_recursion(named, call):
            return [call]
        frame = Frame(named, (call,), None, call.at(named).frame, call.depth)
        return [Value(returns, frame) for returns in returned(named)]
    match same := result_of(call):
        case None:
            pass
        case Copy(original):
            return [call if _has_identity(found) else found for found in infer(call.at(original))]
        case Named(owner) if qualified(owner):
            return [call]
        case ast.expr():
            return [call] if isinstance(same, DISPLAYS) else [call.at(same)]
    is_foreign = not named and (qualified(node.func) or builtin(node.func))
    frames, cls = ([], None) if is_foreign else (entered(call), project_class(call))
    if cls and (members := enum_members(cls)):
        return [Value(member) for member in members]
    if not frames:
        # A library's decorator is taken to keep the function.
        return [call.at(node.args[0]) if not cls and _applies_decorator(node) else call]
    plain = [frame for frame in frames if not yielded(frame.function)]
    found = [Value(returns, frame) for frame in plain for returns in returned(frame.function)]
    if not found or cls or len(plain) < len(frames):
        return [*found, call]
    # Beside the project's functions, the callee may be something that is not followed.
    others = [one for one in callee_of(call) if not _is_own_callable(one)]
    if any(isinstance(other, Unknown) for other in others):
        return [*found, Unknown(call, Reason.UNMODELLED)]
    return [*found, call] if any(qualified(other.node) for other in others) else found


@kept_on_node
def _is_plain(function: ast.FunctionDef) -> bool:
    return not function.decorator_list and bool(returned(function)) and not yielded(function)


def _has_identity(original: Value) -> bool:
    """Whether a copy is another object. Numbers, strings, functions and classes stay themselves."""
    is_object = isinstance(original.node, ast.Call | ast.Attribute | ast.Subscript | ast.arg)
    return container_kind(original) is not None or (is_object and not qualified(original.node))


def _applies_decorator(call: ast.Call) -> bool:
    return is_implied(call) and isinstance(parent(call), ast.FunctionDef | ast.AsyncFunctionDef)


def _is_own_callable(callee: Value) -> bool:
    return isinstance(callee.node, (*FUNCTIONS, Undecorated))
