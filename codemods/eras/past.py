"""What git's history shows of a file's era: when it was written, and what was pinned then."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path

from codemods.eras.pinning import era_of_pins, library_pins, nearest, relative
from codemods.project.era import FIRST, LAST_KERAS2, Era
from codemods.sources.environments import scope_of
from codemods.sources.history import Commit, History
from codemods.sources.pins import Pin
from codemods.sources.source import Source

BEFORE_KERAS3 = date(2023, 11, 27)
BEFORE_TENSORFLOW = date(2015, 1, 1)
NEWEST_BEFORE = {
    date(2019, 3, 5): (1, 13),
    date(2020, 3, 10): (2, 1),
    date(2021, 6, 28): (2, 5),
    date(2022, 8, 2): (2, 9),
    date(2022, 10, 17): (2, 10),
    BEFORE_KERAS3: LAST_KERAS2,
}
"""The newest release on PyPI before each day, counting pre-releases."""


@dataclass(frozen=True)
class Trace:
    """An era that a file was in. If it was edited since, it may have been ported too."""

    era: Era
    is_edited: bool


@dataclass(frozen=True)
class Spell:
    """A time during which a folder's pins ruled out Keras 3."""

    era: Era
    end: Commit | None
    """The commit that moved them, unless they still stood at the last one."""


class Past:
    def __init__(self, checkout: Path, root: Path) -> None:
        self._history, self._root = History(checkout), root

    def by_date(self, source: Source) -> Trace | None:
        """The releases that were out when the file was last changed before Keras 3."""
        written = self._history.first_commit_with(source)
        is_edited = not (written and _is_early(written))
        commits = self._history.commits_to(source.path) if is_edited or not written else [written]
        if not (days := [commit.day for commit in commits if _is_early(commit)]):
            return None
        newest = next(release for day, release in NEWEST_BEFORE.items() if max(days) < day)
        evidence = f"the commit of {max(days)} to {relative(source.path, self._root)}"
        return Trace(Era(FIRST, newest, evidence=evidence), is_edited)

    def by_pins(self, source: Source, ever: bool) -> Iterator[Trace]:
        """The old pins that the file lived under, latest first.

        Pins that were given up before Keras 3 came out are not where a migration to it starts.
        """
        written = self._history.first_commit_with(source)
        commits = [*filter(None, [written]), *self._history.commits_to(source.path)]
        for spell in reversed(nearest(source.path, self._spells) or []):
            end = spell.end
            if commits and (end is None or (min(commits) < end and (ever or not _is_early(end)))):
                yield Trace(spell.era, not written or (end is not None and written >= end))

    @cached_property
    def _spells(self) -> dict[Path, list[Spell]]:
        spells: dict[Path, list[Spell]] = defaultdict(list)
        pins: dict[Path, dict[Path, list[Pin]]] = defaultdict(dict)
        changes: dict[tuple[Commit, Path], list[Source]] = defaultdict(list)
        for commit, source in self._history.environments():
            changes[commit, scope_of(source.path)].append(source)
        for (commit, scope), sources in changes.items():
            pins[scope] |= {source.path: library_pins(source) for source in sources}
            era = era_of_pins([pin for found in pins[scope].values() for pin in found], self._root)
            if scope in spells and spells[scope][-1].end is None:
                spells[scope][-1] = replace(spells[scope][-1], end=commit)
            if era.is_legacy:
                evidence = f"{era.evidence} as of {commit.day}"
                spells[scope].append(Spell(replace(era, evidence=evidence), None))
        return dict(spells)


def _is_early(commit: Commit) -> bool:
    """A day before TensorFlow existed comes from a wrong clock."""
    return BEFORE_TENSORFLOW < commit.day < BEFORE_KERAS3
