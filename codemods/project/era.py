"""Which TensorFlow a file was written for."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

from codemods.api.snapshot import TF1_15, TF2_4, TF2_15, TODAY, Snapshot
from codemods.project.project import ERAS, Module
from codemods.project.queries import RUNNING, query, summary
from codemods.syntax.tree import module_of

Version = tuple[int, int]
FIRST, LAST_TF1, LAST_KERAS2, LATEST = (1, 0), (1, 15), (2, 15), (2, 99)
KERAS3 = 2, 16
RELEASES = [(1, minor) for minor in range(16)] + [(2, minor) for minor in range(40)]


@cache
def version(text: str) -> Version:
    major, _, rest = text.partition(".")
    return int(major), int(rest.partition(".")[0] or 0)


def dotted(release: Version) -> str:
    return "{}.{}".format(*release)


@dataclass(frozen=True)
class Era:
    """A range of TensorFlow releases. With no evidence it holds them all."""

    oldest: Version = FIRST
    newest: Version = LATEST
    keras: Version | None = None
    """The version of standalone Keras, where it is pinned."""
    evidence: str = ""
    bounds: tuple[Version, Version] | None = None
    """Where the range is borrowed or contradicted: the wider one that is beyond doubt."""

    @property
    def settled(self) -> "Era":
        """What is left of the era without guessing."""
        return Era(*self.bounds) if self.bounds else self

    def guessed_within(self, settled: "Era") -> "Era":
        wider = self.widened(settled)
        is_wider = (wider.oldest, wider.newest) != (self.oldest, self.newest)
        return replace(self, bounds=(wider.oldest, wider.newest) if is_wider else None)

    def before(self, release: str) -> bool:
        """Whether the code is known to predate this release."""
        return self.newest < version(release)

    def since(self, release: str) -> bool:
        """Whether the code is known to be for this release or a later one."""
        return self.oldest >= version(release)

    @property
    def is_tf1(self) -> bool:
        return self.before("2.0")

    @property
    def is_legacy(self) -> bool:
        """Whether the code is known to predate Keras 3."""
        return self.before("2.16")

    @property
    def is_current(self) -> bool:
        return self.since("2.16")

    @property
    def snapshots(self) -> list[Snapshot]:
        """All the snapshots, those nearest to this era first."""
        if self.is_current:
            return [TODAY, TF2_15, TF2_4, TF1_15]
        if self.is_tf1:
            return [TF1_15, TF2_4, TF2_15, TODAY]
        return (
            [TF2_4, TF2_15, TF1_15, TODAY]
            if self.before("2.11")
            else [TF2_15, TF2_4, TF1_15, TODAY]
        )

    def narrowed(self, other: "Era") -> "Era | None":
        """The releases in both eras, if there are any."""
        oldest, newest = max(self.oldest, other.oldest), min(self.newest, other.newest)
        keeps_evidence = self.evidence and newest == self.newest
        evidence = self.evidence if keeps_evidence else other.evidence or self.evidence
        return (
            Era(oldest, newest, self.keras or other.keras, evidence) if oldest <= newest else None
        )

    def widened(self, other: "Era") -> "Era":
        """The releases from one era to the other."""
        oldest, newest = min(self.oldest, other.oldest), max(self.newest, other.newest)
        return Era(oldest, newest, self.keras if self.keras == other.keras else None, self.evidence)

    def __str__(self) -> str:
        oldest, newest = dotted(self.oldest), dotted(self.newest)
        if oldest == newest:
            return f"TensorFlow {oldest}"
        if self.newest == LATEST:
            return "any TensorFlow" if self.oldest == FIRST else f"TensorFlow {oldest} or later"
        return (
            f"TensorFlow {newest} or earlier"
            if self.oldest == FIRST
            else f"TensorFlow {oldest} to {newest}"
        )


def _nearest_to(release: Version, era: Era) -> Era:
    settled = era.settled
    if settled.is_current:
        return era
    chosen = min(max(release, settled.oldest), settled.newest)
    return Era(chosen, chosen, era.keras if era.oldest <= chosen <= era.newest else None)


# Standalone Keras on TensorFlow 1, the two generations of tf.keras, and Keras 3.
TYPICAL = (LAST_KERAS2, (2, 4), (1, 13), LATEST)
READINGS = [1 << place for place in range(len(TYPICAL) + 2)]
"""The ways to take every file's era: as judged, nearest to each of those, and without guesses."""
WITHOUT_GUESSES, ALL_READINGS = READINGS[-1], sum(READINGS)


class Readings:
    """One era under each reading."""

    def __init__(self, era: Era, is_open: bool) -> None:
        others = [*(_nearest_to(release, era) for release in TYPICAL), era.settled]
        self.eras = dict(
            zip(READINGS, [era, *(e if is_open else era for e in others)], strict=True)
        )
        self.noting = {
            reading: NotingEra(e.oldest, e.newest, e.keras, bounds=e.bounds, readings=self)
            for reading, e in self.eras.items()
        }
        self.other_keras = {
            reading: sum(r for r, other in self.eras.items() if other.keras != e.keras)
            for reading, e in self.eras.items()
        }
        self._agreeing: dict[tuple[Question, str], int] = {}

    def ask(self, question: "Question", release: str) -> bool:
        """Answer for the reading in force, and note the others that would not agree."""
        if (agreeing := self._agreeing.get((question, release))) is None:
            agreeing = sum(r for r, era in self.eras.items() if question(era, release))
            self._agreeing[question, release] = agreeing
        running = RUNNING[-1]
        is_so = bool(agreeing & running.reading)
        running.differing |= agreeing ^ ALL_READINGS if is_so else agreeing
        return is_so


Question = Callable[[Era, str], bool]


@dataclass(frozen=True)
class NotingEra(Era):
    """What a rule is given, so that the engine learns where the evidence leaves an answer open."""

    readings: Readings = field(kw_only=True)

    def before(self, release: str) -> bool:
        return self.readings.ask(Era.before, release)

    def since(self, release: str) -> bool:
        return self.readings.ask(Era.since, release)


def era_of(place: ast.AST | Module) -> Era:
    readings = _readings_of(module_of(place) if isinstance(place, ast.AST) else place)
    running = RUNNING[-1]
    running.differing |= readings.other_keras[running.reading]
    return readings.noting[running.reading]


@query
def _readings_of(module: Module) -> Readings:
    return _readings(_range_of(module))


@cache
def _readings(era: Era | None) -> Readings:
    """Support code has no era, so no reading changes an answer about it."""
    return Readings(era or Era(), is_open=era is not None)


@summary
def _range_of(module: Module) -> Era | None:
    era = judged_era(module)
    return era and replace(era, evidence="")


@summary
def judged_era(module: Module) -> Era | None:
    RUNNING[-1].looked_at.append(ERAS)
    return module.project.eras.get(module.path)
