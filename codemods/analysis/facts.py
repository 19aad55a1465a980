"""Remembers answers, and what each rests on, so that a fix forgets only what it may change."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(eq=False, slots=True)
class Fact:
    """An answer, with the modules, words and other facts that were looked at to get it."""

    answer: Any
    rests_on: tuple[object, ...]
    questions: frozenset[Any] = frozenset()


@dataclass(slots=True)
class Inquiry:
    """One `fact` being worked out: what it has looked at, and its `memoized` answers."""

    looked_at: list[object] = field(default_factory=list)
    questions: set[Any] = field(default_factory=set)
    """What it asked about eras that is not settled."""
    memo: dict[Hashable, Any] = field(default_factory=dict)
    origins: dict[Hashable, Any] = field(default_factory=dict)
    asked: list[Any] = field(default_factory=list)
    """The expressions that `infer` was asked about."""
    depth: int = 0
    steps_left: int = 0
    hops: int = 0
    guesses: int = 0
    """Goes up whenever a name's meaning is taken from `memo`, where it may be unfinished."""


_inquiries = [Inquiry()]


def current_inquiry() -> Inquiry:
    return _inquiries[-1]


def memoized(function: Callable[P, T]) -> Callable[P, T]:
    """Remember answers until the `fact` that asked is done, so that facts stay independent."""

    @wraps(function)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        memo = _inquiries[-1].memo
        key = (function, *args, *kwargs.items()) if kwargs else (function, args)
        if key not in memo:
            memo[key] = function(*args, **kwargs)
        answer: T = memo[key]
        return answer

    return remembering


def fact(function: Callable[P, T]) -> Callable[P, T]:
    """Remember an answer about a module or project until a file that it rests on changes."""

    @wraps(function)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        subject: Any = args[0]
        key = (function, *args, *kwargs.items())
        facts = getattr(subject, "project", subject).facts
        if (known := facts.get(key)) is None:
            _inquiries.append(Inquiry([subject]))
            try:
                answer = function(*args, **kwargs)
            finally:
                done = _inquiries.pop()
            known = facts[key] = Fact(answer, (*{*done.looked_at},), frozenset(done.questions))
        _inquiries[-1].looked_at.append(known)
        _inquiries[-1].questions |= known.questions
        found: T = known.answer
        return found

    return remembering


def without(facts: dict[Hashable, Fact], changes: Iterable[object]) -> dict[Hashable, Fact]:
    """The facts that rest on none of these. Each comes after the facts that it used."""
    stale, kept = set(changes), {}
    for key, known in facts.items():
        if stale.isdisjoint(known.rests_on):
            kept[key] = known
        else:
            stale.add(known)
    _inquiries[0] = Inquiry()
    return kept
