"""An expression as seen through calls, and what those calls pass in and get back."""

import ast
from typing import NamedTuple

from codemods.analysis.assignments import each, item
from codemods.analysis.facts import memoized
from codemods.analysis.names import qualified
from codemods.analysis.scopes import inner_scope
from codemods.analysis.tree import (
    Function,
    N,
    module_of,
    scope_of,
)
from codemods.api.signature import Signature


class Frame(NamedTuple):
    """How a function was reached, which settles what its parameters hold."""

    function: Function
    calls: tuple["Value", ...] = ()
    """The call, after any `functools.partial` calls that gave arguments ahead of it."""
    receiver: "Value | None" = None
    outer: "Frame | None" = None
    depth: int = 0


class Value:
    """An expression, and the calls through which it was reached."""

    __slots__ = ("_hash", "frame", "node")

    def __init__(self, node: ast.AST, frame: Frame | None = None) -> None:
        self.node, self.frame, self._hash = node, frame, 0

    def __hash__(self) -> int:
        self._hash = self._hash or hash((self.node, self.frame))
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Value) or self.node is not other.node:
            return False
        return self.frame is other.frame or self.frame == other.frame

    def __repr__(self) -> str:
        return f"Value({ast.dump(self.node)[:80]})"

    @property
    def depth(self) -> int:
        """How many calls deep a call made here would be."""
        return self.frame.depth + 1 if self.frame else 1

    def at(self, node: ast.AST) -> "Value":
        """Another node, such as a part of this one, seen through the same calls."""
        frame = self.frame
        if frame and scope_of(node) is not scope_of(self.node):
            owners = [scope.node for scope in scope_of(node).outwards()]
            while frame and frame.function not in owners:
                frame = frame.outer
        return Value(node, frame)

    def item(self, key: int | str) -> "Value":
        """The value of `self[key]`."""
        return Value(item(self.node, key), self.frame)  # type: ignore[arg-type]

    def each(self) -> "Value":
        """The value of `x` in `for x in self`."""
        return Value(each(self.node), self.frame)  # type: ignore[arg-type]


@memoized
def returned(function: Function) -> list[ast.expr]:
    if isinstance(function, ast.Lambda):
        return [function.body]
    return [s.value for s in _in_body(function, ast.Return) if s.value]


@memoized
def yielded(function: Function) -> list[ast.expr]:
    single = [y.value for y in _in_body(function, ast.Yield) if y.value]
    return [*single, *(each(y.value) for y in _in_body(function, ast.YieldFrom))]


def _in_body(function: Function, kind: type[N]) -> list[N]:
    return module_of(function).nodes_by_scope(kind).get(inner_scope(function), [])


def _signature(function: Function) -> Signature:
    known: dict[str, Signature] = vars(function.args)
    return known.get("signature") or known.setdefault("signature", Signature.of(function.args))


def passed(frame: Frame, name: str) -> list[Value]:
    """The argument that the frame's calls give for a parameter."""
    signature, skip = _signature(frame.function), int(frame.receiver is not None)
    found: list[Value] = []
    for call in frame.calls:
        assert isinstance(call.node, ast.Call)
        args = call.node.args[qualified(call.node.func) == "functools.partial" :]
        is_whole = len(args) == len(call.node.args)
        written = call.node if is_whole else ast.Call(call.node.func, args, call.node.keywords)
        if given := signature.bind(written, skip).get(name):
            found = [call.at(given.value if isinstance(given, ast.keyword) else given)]
        skip += len(args)
    return found


def default_of(frame: Frame, name: str) -> list[Value]:
    default = _signature(frame.function).defaults.get(name)
    hidden = any(isinstance(call.node, ast.Call) and unpacks(call.node) for call in frame.calls)
    return [Value(default, frame.outer)] if default and not hidden else []


def unpacks(call: ast.Call) -> bool:
    """Whether `*args` or `**kwargs` hides some of the arguments."""
    has_star = any(isinstance(argument, ast.Starred) for argument in call.args)
    return has_star or any(keyword.arg is None for keyword in call.keywords)
