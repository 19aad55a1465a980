"""An expression as seen through calls, and the answer to what it may be."""

import ast
from collections.abc import Callable, Hashable, Iterator
from enum import Enum
from typing import Any, NoReturn, TypeGuard

from codemods.api.signature import Signature
from codemods.syntax.implied import each, item, member
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import Function, N, kept_on_node, scope_of


class Frame:
    """How a function was reached, which settles what its parameters hold.

    Frames nest deeply and serve as keys, so equal ones are one object.
    """

    __slots__ = ("calls", "decorated_call", "depth", "function", "outer", "receiver")
    function: Function
    calls: tuple["Value", ...]
    """The call, after any `functools.partial` calls that gave arguments ahead of it."""
    receiver: "Value | None"
    outer: "Frame | None"
    depth: int
    decorated_call: "Value | None"
    """Where a decorator's wrapper makes the call, the call to that wrapper."""

    def __new__(
        cls,
        function: Function,
        calls: tuple["Value", ...] = (),
        receiver: "Value | None" = None,
        outer: "Frame | None" = None,
        depth: int = 0,
        decorated_call: "Value | None" = None,
    ) -> "Frame":
        made = _frames_of(function)
        key = calls, receiver, receiver and receiver.reason, outer, depth, decorated_call
        if (frame := made.get(key)) is None:
            frame = made[key] = object.__new__(cls)
            frame.function, frame.outer, frame.depth = function, outer, depth
            frame.calls = tuple(map(_bare, calls))
            frame.receiver = receiver and _bare(receiver)
            frame.decorated_call = decorated_call and _bare(decorated_call)
        return frame

    def called_by(self, call: "Value") -> "Frame":
        calls = (*self.calls, call)
        return Frame(
            self.function, calls, self.receiver, self.outer, call.depth, self.decorated_call
        )

    def replace(self, **changes: Any) -> "Frame":
        return Frame(**{name: getattr(self, name) for name in self.__slots__} | changes)

    @property
    def site(self) -> "Value":
        """The call that the source spells as one to this function."""
        return self.decorated_call or self.calls[-1]


@kept_on_node
def _frames_of(_: Function) -> dict[Hashable, Frame]:
    return {}


def _bare(value: "Value") -> "Value":
    """A frame outlives the query that made it, so it must not hold what a `Call` has learnt."""
    return value if type(value) in (Value, Unknown) else Value(value.node, value.frame)


class Value:
    """An expression, and the calls through which it was reached."""

    __slots__ = ("frame", "node")
    reason: "Reason | None" = None

    def __init__(self, node: ast.AST, frame: Frame | None = None) -> None:
        self.node = node
        self.frame = frame

    def __hash__(self) -> int:
        return hash((self.node, self.frame))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self.node is other.node and self.frame is other.frame

    def __repr__(self) -> str:
        return f"Value({ast.dump(self.node)[:80]})"

    @property
    def depth(self) -> int:
        """How many calls deep a call made here would be."""
        return self.frame.depth + 1 if self.frame else 1

    def at(self, node: ast.AST) -> "Value":
        """Another node, such as a part of this one, seen through the same calls."""
        frame = self.frame
        if frame and node.scope is not self.node.scope:  # type: ignore[attr-defined]
            owners = scope_of(node).owners
            while frame and frame.function not in owners:
                frame = frame.outer
        return Value(node, frame)

    def item(self, key: int | str | None) -> "Value":
        """The value of `self[key]`. None stands for any key."""
        return Value(item(self.node, key), self.frame)  # type: ignore[arg-type]

    def each(self) -> "Value":
        """The value of `x` in `for x in self`."""
        return Value(each(self.node), self.frame)  # type: ignore[arg-type]

    def member(self, name: str) -> "Value":
        """The value of `self.name`."""
        return Value(member(self.node, name), self.frame)  # type: ignore[arg-type]


class Reason(Enum):
    """Why the code does not show all that a value may be."""

    EXTERNAL = "it comes from outside the project"
    ESCAPED = "what holds it is handed to code that may change it"
    BUDGET = "it is too far away to follow"
    UNMODELLED = "it comes from code that tfmod does not know"


class Unknown(Value):
    """Stands for whatever else the expression may be."""

    __slots__ = ("reason",)
    reason: Reason

    def __init__(self, value: Value, reason: Reason) -> None:
        self.node, self.frame, self.reason = value.node, value.frame, reason


def is_cut_short(origin: Value) -> TypeGuard[Unknown]:
    """Whether the origin's node says nothing of it, as it is only where the trail was left."""
    return isinstance(origin, Unknown) and origin.reason in (Reason.ESCAPED, Reason.BUDGET)


Test = Callable[[Value], object]


class Values(tuple[Value, ...]):
    """The origins of an expression: at least one, and an `Unknown` wherever the trail ends."""

    __slots__ = ()

    @property
    def known(self) -> Iterator[Value]:
        return (origin for origin in self if not isinstance(origin, Unknown))

    @property
    def unknown(self) -> set[Reason]:
        return {origin.reason for origin in self if isinstance(origin, Unknown)}

    @property
    def only(self) -> Value | None:
        """The one thing that the expression can be."""
        return self[0] if len(self) == 1 else None

    def may(self, test: Test) -> bool:
        """Enough for a finding."""
        return any(map(test, self))

    def must(self, test: Test) -> bool:
        """What a safe fix needs. It is false if anything is unknown."""
        return not self.unknown and all(map(test, self))

    def __bool__(self) -> NoReturn:
        raise TypeError("ask whether a value may or must be something")


@kept_on_node
def returned(function: Function) -> list[ast.expr]:
    if isinstance(function, ast.Lambda):
        return [function.body]
    return [s.value for s in _in_body(function, ast.Return) if s.value]


@kept_on_node
def yielded(function: Function) -> list[ast.expr]:
    single = [y.value for y in _in_body(function, ast.Yield) if y.value]
    return [*single, *(each(y.value) for y in _in_body(function, ast.YieldFrom))]


def _in_body(function: Function, kind: type[N]) -> list[N]:
    return inner_scope(function).nodes(kind)


@kept_on_node
def signature_of(function: Function) -> Signature:
    return Signature.of(function.args)


@kept_on_node
def unpacks(call: ast.Call) -> bool:
    """Whether `*args` or `**kwargs` hides some of the arguments."""
    return ast.Starred in map(type, call.args) or None in [k.arg for k in call.keywords]
