"""Which TensorFlow a file was written for."""

import ast
from dataclasses import dataclass, replace
from typing import NamedTuple

from codemods.api.snapshot import TF1_15, TF2_4, TF2_15, TODAY, Snapshot
from codemods.project.queries import current_query
from codemods.syntax.tree import module_of

Version = tuple[int, int]
ERA = "<era>"
"""Among what a fact has looked at, this stands for any question about eras."""
FIRST, LAST_TF1, LAST_KERAS2, LATEST = (1, 0), (1, 15), (2, 15), (2, 99)
KERAS3 = 2, 16
RELEASES = [(1, minor) for minor in range(16)] + [(2, minor) for minor in range(40)]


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
    supposed_for: "Era | None" = None
    """The open era in whose place the engine is trying this one."""

    @property
    def settled(self) -> "Era":
        """What is left of the era without guessing."""
        return Era(*self.bounds) if self.bounds else self

    def guessed_within(self, settled: "Era") -> "Era":
        wider = self.widened(settled)
        is_wider = (wider.oldest, wider.newest) != (self.oldest, self.newest)
        return replace(self, bounds=(wider.oldest, wider.newest) if is_wider else None)

    def _asked(self, release: Version, is_before: bool) -> bool:
        """Note a question that has no sure answer, so that the engine can try the other."""
        era = self.supposed_for or self
        oldest, newest = era.bounds or (era.oldest, era.newest)
        if oldest < release <= newest:
            current_query().questions.add(Question(era, release, is_before))
        return self.lies(release, is_before)

    def lies(self, release: Version, is_before: bool) -> bool:
        return self.newest < release if is_before else self.oldest >= release

    def before(self, release: str) -> bool:
        """Whether the code is known to predate this release."""
        return self._asked(version(release), is_before=True)

    def since(self, release: str) -> bool:
        """Whether the code is known to be for this release or a later one."""
        return self._asked(version(release), is_before=False)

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


class Question(NamedTuple):
    """Whether code of an era is from before a release, or else whether it is from then on."""

    era: Era
    release: Version
    is_before: bool


def era_of(node: ast.AST) -> Era:
    current_query().looked_at.append(ERA)
    module = module_of(node)
    return module.project.eras.get(module.path, Era())
