"""Applies, in one pass over each file, as many fixes as do not get in each other's way."""

import ast
from bisect import bisect_left, insort
from collections import defaultdict
from pathlib import Path
from typing import cast

from codemods.project.project import Module, Project
from codemods.rewrite.imports import ImportStatement, added_imports, changed_import
from codemods.rewrite.render import Change, FileChange
from codemods.rewrite.statements import comments_lost, deletions
from codemods.rewrite.support_cell import with_support_cell
from codemods.rewrite.support_code import extended
from codemods.sources.notebook import Notebook
from codemods.sources.source import Source, Splice
from codemods.syntax.tree import parent, span


class Batch:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.files: Change = defaultdict(FileChange)
        self._claims: dict[Path, list[Splice]] = defaultdict(list)
        self._new_lines: set[tuple[Path, Splice]] = set()
        self._retargeted: dict[ast.alias, str | None] = {}
        self._relied_on: set[ast.alias] = set()

    def fits(self, change: Change) -> bool:
        """Whether no part of a fix clashes with one already taken, or with a notebook's magics."""
        for path, file in change.items():
            source, claims = self.project.sources[path], _claims_of(file)
            if any(self._clashes(path, claim) or not source.can_take(claim) for claim in claims):
                return False
            if any(self._retargeted.get(alias, new) != new for alias, new in file.targets.items()):
                return False
            # Two fixes to one call may each be right alone, and yet pass a keyword twice.
            busy = self.files[path].calls if path in self.files else {}
            if any(
                call in busy and not (renames and busy[call])
                for call, renames in file.calls.items()
            ):
                return False
            if self._relied_on & file.targets.keys() or file.relied_on & self._retargeted.keys():
                return False
        return True

    def add(self, change: Change) -> bool:
        """Take a whole fix, if it fits."""
        if not self.fits(change):
            return False
        for path, file in change.items():
            taken = self.files[path]
            taken.splices += file.splices
            taken.new_lines += [s for s in file.new_lines if (path, s) not in self._new_lines]
            self._new_lines.update((path, splice) for splice in file.new_lines)
            for key, splice in file.comments.items():
                taken.comments[key] = min(splice, taken.comments.get(key, splice))
            taken.calls |= file.calls
            taken.deleted |= file.deleted
            taken.targets |= file.targets
            taken.imports |= file.imports
            taken.support |= file.support
            self._retargeted |= file.targets
            self._relied_on |= file.relied_on
            for claim in _claims_of(file):
                insort(self._claims[path], claim)
        return True

    def _clashes(self, path: Path, new: Splice) -> bool:
        claims = self._claims[path]
        at = bisect_left(claims, new)
        return any(_overlap(old, new) for old in claims[max(at - 3, 0) : at + 3] if old != new)

    def sources(self) -> list[Source]:
        """The files with every fix applied, and the support modules that they now need."""
        changed, support = {}, defaultdict(list)
        for path, file in self.files.items():
            module = self.project.module(path)
            assert module
            changed[path] = module.source.edited(_splices(module, file))
            for home, name in file.support:
                support[home].append(name)
        for home, names in support.items():
            existing = changed.get(home) or self.project.sources.get(home)
            if isinstance(existing, Notebook):
                changed[home] = with_support_cell(existing, sorted(names))
            else:
                changed[home] = extended(home, existing, sorted(names))
        return list(changed.values())


NEW_LINES = "\0"


def _claims_of(file: FileChange) -> list[Splice]:
    deletions = [Splice(*span(node), "") for node in [*file.deleted, *file.targets]]
    lines = [*file.new_lines, *file.comments.values()]
    return file.splices + deletions + [Splice(s.start, s.end, NEW_LINES) for s in lines]


def _overlap(a: Splice, b: Splice) -> bool:
    if a.start == a.end == b.start == b.end:
        return NEW_LINES not in (a.text, b.text)
    return a.start < b.end and b.start < a.end


def _splices(module: Module, file: FileChange) -> list[Splice]:
    targets = defaultdict[ImportStatement, dict[ast.alias, str | None]](dict)
    for alias, target in file.targets.items():
        targets[cast(ImportStatement, parent(alias))][alias] = target
    emptied = {
        s for s, new in targets.items() if len(new) == len(s.names) and not any(new.values())
    }
    lines = list(deletions(file.deleted | emptied))
    lines += [(s, changed_import(s, new)) for s, new in targets.items() if s not in emptied]
    comments = [c for line, splices in lines for c in comments_lost(line, splices, is_gone=True)]
    own = {needs for needs in file.support.values() if needs}
    imports = list(added_imports(module, file.imports, own, targets)) if file.imports else []
    opening = [s for s in file.new_lines if s.text.endswith("\n")]
    opening = [*dict.fromkeys(file.comments.values()), *opening]
    closing = [s for s in file.new_lines if not s.text.endswith("\n")]
    removals = sorted(splice for _, splices in lines for splice in splices)
    return _disjoint(
        removals, [*opening, *dict.fromkeys(file.splices), *imports, *closing, *comments]
    )


def _disjoint(removals: list[Splice], others: list[Splice]) -> list[Splice]:
    """Deletions take blank lines with them, so they may meet each other, or hold an insertion."""
    done = 0
    for index, removal in enumerate(removals):
        start, done = max(removal.start, done), max(removal.end, done)
        removals[index] = Splice(start, done, removal.text)
    for index, (start, _, text) in enumerate(others):
        at = bisect_left(removals, (start,))
        if at and start < (holder := removals[at - 1]).end:
            lines = text if text.endswith("\n") else text.removeprefix("\n") + "\n"
            others[index] = Splice(holder.start, holder.start, lines)
    return removals + others
