"""Remembers answers and what each rests on, so that an edit undoes only those that it may change.

| an answer marked | lasts until |
| --- | --- |
| `memoized` | the query that asked is done |
| `query` | a file that it looked into changes, since it may hold that file's nodes |
| `summary` | something that it saw there changes. It is plain data, and is kept between runs |

What rests on a summary stands for as long as the summary comes out the same.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from itertools import count
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
Key = tuple[Any, ...]
"""A function, the module or project that it is about, and its other arguments."""

AS_JUDGED = 1
"""Each way to read the eras is one bit, and this is the best guess."""
STALE = -1
SUMMARIES: dict[str, Callable[..., Any]] = {}


def fingerprint(ground: object) -> int:
    """What the cache keeps of a word, a path or a lookup. A clash only costs some work."""
    text = "\0".join(ground) if type(ground) is tuple else str(ground)
    return zlib.crc32(text.encode(errors="surrogatepass"))


class Answer:
    __slots__ = ("answer", "differing", "reading", "rests_on", "summary", "verified")

    def __init__(self, answer: Any, rests_on: tuple[object, ...], verified: int) -> None:
        self.answer, self.rests_on = answer, rests_on
        self.verified = verified
        """The last revision of the project at which it was seen to hold."""
        self.reading, self.differing = AS_JUDGED, 0
        """The reading of eras under which it was found, and those that would answer otherwise."""
        self.summary: Key | None = None


class Query:
    """One `query` being worked out: what it has looked at, and its `memoized` answers."""

    __slots__ = (
        *("asked", "depth", "differing", "exhausted", "file", "guesses", "hops", "looked_at"),
        *("allowance", "memo", "origins", "reading", "steps_left", "steps_taken"),
    )

    def __init__(self, looked_at: list[object], reading: int) -> None:
        self.looked_at, self.reading, self.differing = looked_at, reading, 0
        self.memo: dict[Hashable, Any] = {}
        self.origins: dict[Hashable, Any] = {}
        self.asked: list[Any] = []
        """The expressions that `infer` was asked about."""
        self.allowance = self.depth = self.steps_left = self.steps_taken = self.hops = 0
        self.file: object = None
        """Where the question lies that is being answered."""
        self.exhausted: dict[object, int] = defaultdict(int)
        """How many questions about each file have run out of steps."""
        self.guesses = 0
        """Goes up whenever a name's meaning is taken from `memo`, where it may be unfinished."""


RUNNING = [Query([], AS_JUDGED)]
"""The queries under way, innermost last."""


def current_query() -> Query:
    return RUNNING[-1]


@contextmanager
def reading_eras(reading: int) -> Iterator[None]:
    running = RUNNING[-1]
    before, running.reading = running.reading, reading
    try:
        yield
    finally:
        running.reading = before


class Answers(dict[Hashable, Answer]):
    """A project's answers. Each comes after those that it used."""

    def __init__(self) -> None:
        self.revision = 0
        self.changes: list[set[object]] = []
        """For each past revision, everything that has changed since."""

    def revise(self, changes: Iterable[object], replaced: Iterable[object] = ()) -> None:
        """Take note of changes, and drop what may hold the nodes of the `replaced` modules."""
        new = {one for change in changes for one in (change, fingerprint(change))}
        self.changes = [earlier | new for earlier in [*self.changes, set()]]
        self.revision += 1
        if gone := set(replaced):
            for key, known in list(self.items()):
                if not known.summary and not gone.isdisjoint(known.rests_on):
                    gone.add(self.pop(key))
                    known.answer = None
        RUNNING[0] = Query([], AS_JUDGED)

    def keep_only_summaries(self) -> None:
        for key, known in list(self.items()):
            if not known.summary:
                self.pop(key).answer = None
        RUNNING[0] = Query([], AS_JUDGED)

    def add(self, known: Answer) -> None:
        """Take in a summary from an earlier run."""
        places = ((known.summary, variant) if variant else known.summary for variant in count())
        self[next(p for p in places if p not in self or not self[p].differing & known.reading)] = (
            known
        )

    def answer(self, key: Key, reading: int, is_summary: bool) -> Answer:
        """There is one for each set of readings that answer alike."""
        for variant in count():
            place = (key, variant) if variant else key
            known = self.get(place)
            if known is None or not self.holds(known):
                known = self._worked_out(key, reading)
                known.summary = key if is_summary else None
                self.pop(place, None)
                self[place] = known
            if not known.differing & reading:
                break
        assert known
        return known

    def _worked_out(self, key: Key, reading: int) -> Answer:
        running = Query([key[1]], reading)
        RUNNING.append(running)
        try:
            found = key[0](*key[1:])
        finally:
            RUNNING.pop()
        known = Answer(found, tuple(dict.fromkeys(running.looked_at)), self.revision)
        known.reading, known.differing = reading, running.differing
        return known

    def holds(self, known: Answer) -> bool:
        if known.verified in (self.revision, STALE):
            return known.verified != STALE
        is_intact = self.changes[known.verified].isdisjoint(known.rests_on)
        grounds = self._renewed(known.rests_on) if is_intact else None
        if grounds is None:
            known.verified = STALE
            return False
        known.rests_on, known.verified = grounds, self.revision
        return True

    def _renewed(self, grounds: tuple[object, ...]) -> tuple[object, ...] | None:
        """In the order in which they were used, so that no question is asked out of its place."""
        for place, used in enumerate(grounds):
            if type(used) is not Answer or used.verified == self.revision or self.holds(used):
                continue
            new = self.answer(used.summary, used.reading, True) if used.summary else None
            if new is None or new.differing != used.differing or new.answer != used.answer:
                return None
            grounds = (*grounds[:place], new, *grounds[place + 1 :])
        return grounds


def query(function: Callable[P, T], is_summary: bool = False) -> Callable[P, T]:
    """Remember an answer about a module or project, which is the first argument."""

    @wraps(function)
    def remembering(*args: Any) -> Any:
        key, answers, running = (function, *args), args[0].answers, RUNNING[-1]
        known = answers.get(key)
        if known is None or known.verified != answers.revision or known.differing & running.reading:
            known = answers.answer(key, running.reading, is_summary)
        running.looked_at.append(known)
        running.differing |= known.differing
        return known.answer

    return remembering  # type: ignore[return-value]


def summary(function: Callable[P, T]) -> Callable[P, T]:
    """A query that takes and gives plain data, of the types that its annotations name."""
    SUMMARIES[f"{function.__module__}.{function.__qualname__}"] = function
    return query(function, is_summary=True)


def memoized(function: Callable[P, T]) -> Callable[P, T]:
    """Remember answers until the `query` that asked is done, so that answers stay independent."""

    @wraps(function)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        key = (function, *args, *kwargs.items()) if kwargs else (function, args)
        known = RUNNING[-1].memo.get(key)
        if known is not None and not known[1]:
            return known[0]  # type: ignore[no-any-return]
        return remembered(key, lambda: function(*args, **kwargs))

    return remembering


def remembered(key: Hashable, work: Callable[[], T], *meanwhile: T) -> T:
    """As `memoized` does. `meanwhile` is the answer to a question that leads back to itself."""
    running = RUNNING[-1]
    memo = running.memo
    while key in memo and memo[key][1] & running.reading:
        key = key, "read otherwise"
    if key not in memo:
        if meanwhile:
            memo[key] = *meanwhile, 0
        memo[key] = with_differing(work)
    answer: T = memo[key][0]
    running.differing |= memo[key][1]
    return answer


def with_differing(work: Callable[[], T]) -> tuple[T, int]:
    """The result, and the readings of eras that would answer a question on the way otherwise."""
    running = RUNNING[-1]
    before, running.differing = running.differing, 0
    try:
        return work(), running.differing
    finally:
        running.differing |= before
