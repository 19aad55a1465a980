"""Remembers answers, and what each rests on, so that a fix forgets only what it may change."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(eq=False, slots=True)
class Answer:
    """An answer, with the modules, words and other answers that were looked at to get it."""

    answer: Any
    rests_on: tuple[object, ...]
    questions: frozenset[Any] = frozenset()


@dataclass(slots=True)
class Query:
    """One `query` being worked out: what it has looked at, and its `memoized` answers."""

    looked_at: list[object] = field(default_factory=list)
    questions: set[Any] = field(default_factory=set)
    """What it asked about eras that is not settled."""
    memo: dict[Hashable, Any] = field(default_factory=dict)
    origins: dict[Hashable, Any] = field(default_factory=dict)
    asked: list[Any] = field(default_factory=list)
    """The expressions that `infer` was asked about."""
    depth: int = 0
    steps_left: int = 0
    steps_taken: int = 0
    file: object = None
    """Where the question lies that is being answered."""
    exhausted: dict[object, int] = field(default_factory=lambda: defaultdict(int))
    """How many questions about each file have run out of steps."""
    hops: int = 0
    guesses: int = 0
    """Goes up whenever a name's meaning is taken from `memo`, where it may be unfinished."""


_running = [Query()]


def current_query() -> Query:
    return _running[-1]


def memoized(function: Callable[P, T]) -> Callable[P, T]:
    """Remember answers until the `query` that asked is done, so that answers stay independent."""

    @wraps(function)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        memo = _running[-1].memo
        key = (function, *args, *kwargs.items()) if kwargs else (function, args)
        if key not in memo:
            memo[key] = function(*args, **kwargs)
        answer: T = memo[key]
        return answer

    return remembering


def query(function: Callable[P, T]) -> Callable[P, T]:
    """Remember an answer about a module or project until a file that it rests on changes."""

    @wraps(function)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        subject: Any = args[0]
        key = (function, *args, *kwargs.items())
        answers = getattr(subject, "project", subject).answers
        if (known := answers.get(key)) is None:
            _running.append(Query([subject]))
            try:
                answer = function(*args, **kwargs)
            finally:
                done = _running.pop()
            known = answers[key] = Answer(answer, (*{*done.looked_at},), frozenset(done.questions))
        _running[-1].looked_at.append(known)
        _running[-1].questions |= known.questions
        found: T = known.answer
        return found

    return remembering


def without(answers: dict[Hashable, Answer], changes: Iterable[object]) -> dict[Hashable, Answer]:
    """The answers that rest on none of these. Each comes after the answers that it used."""
    stale, kept = set(changes), {}
    for key, known in answers.items():
        if stale.isdisjoint(known.rests_on):
            kept[key] = known
        else:
            stale.add(known)
    _running[0] = Query()
    return kept
