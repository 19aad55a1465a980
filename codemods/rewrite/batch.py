"""Applies, in one pass over each file, as many fixes as do not get in each other's way."""

import ast
import re
from bisect import bisect_left, insort
from collections import defaultdict
from pathlib import Path

from codemods.analysis.project import Module, Project
from codemods.analysis.tree import parent, span
from codemods.rewrite.imports import added_imports, changed_import
from codemods.rewrite.render import Change, FileChange
from codemods.rewrite.statements import deletion
from codemods.rewrite.style import indentation_at, line_start
from codemods.rewrite.support_cell import with_support_cell
from codemods.rewrite.support_code import extended
from codemods.sources.notebook import Notebook
from codemods.sources.source import Source, Splice
from codemods.sources.tokens import comments_in


class Batch:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.files: Change = defaultdict(FileChange)
        self._claims: dict[Path, list[Splice]] = defaultdict(list)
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
            taken.new_lines += [
                splice for splice in file.new_lines if splice not in taken.new_lines
            ]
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


FOR_TOOLS = re.compile(r"#\s*(noqa|pylint|type:|pyright|isort)")
NEW_LINES = "\0"


def _claims_of(file: FileChange) -> list[Splice]:
    deletions = [Splice(*span(node), "") for node in [*file.deleted, *file.targets]]
    return file.splices + deletions + [Splice(s.start, s.end, NEW_LINES) for s in file.new_lines]


def _overlap(a: Splice, b: Splice) -> bool:
    if a.start == a.end == b.start == b.end:
        return NEW_LINES not in (a.text, b.text)
    return a.start < b.end and b.start < a.end


def _splices(module: Module, file: FileChange) -> list[Splice]:
    by_statement: dict[ast.AST | None, dict[ast.alias, str | None]] = defaultdict(dict)
    for alias, target in file.targets.items():
        by_statement[parent(alias)][alias] = target
    emptied = {
        s
        for s, names in by_statement.items()
        if s and not any(names.values()) and len(names) == len(getattr(s, "names", ()))
    }
    gone = {*file.deleted, *emptied}
    removals = [deletion(statement, gone) for statement in file.deleted]
    for statement, targets in by_statement.items():
        assert isinstance(statement, ast.Import | ast.ImportFrom)
        removals.append(changed_import(statement, targets, gone))
    own = {needs for needs in file.support.values() if needs}
    imports = list(added_imports(module, file.imports, own)) if file.imports else []
    text = module.source.text
    opening = [s for s in file.new_lines if s.text.endswith("\n")]
    closing = [s for s in file.new_lines if not s.text.endswith("\n")]
    others = [*opening, *dict.fromkeys(file.splices), *imports, *closing]
    return _disjoint([_keeping_comments(text, s) for s in sorted(removals)], others)


def _keeping_comments(text: str, removal: Splice) -> Splice:
    """The comments of a deleted statement stay, except those that only address a tool."""
    comments = comments_in(text[removal.start : removal.end])
    lost = [c for c in comments if c not in removal.text and not FOR_TOOLS.match(c)]
    if not lost:
        return removal
    indentation = indentation_at(text, removal.start)
    whole_lines = removal.start == line_start(text, removal.start) and not removal.text
    kept = "".join(f"{indentation}{c}\n" if whole_lines else f"{c}\n{indentation}" for c in lost)
    return removal._replace(text=kept + removal.text)


def _disjoint(removals: list[Splice], others: list[Splice]) -> list[Splice]:
    """Deletions take blank lines with them, so they may meet each other, or hold an insertion."""
    done = 0
    for index, removal in enumerate(removals):
        start, done = max(removal.start, done), max(removal.end, done)
        removals[index] = Splice(start, done, removal.text)
    placed = []
    for splice in others:
        holder = next((r for r in removals if r.start < splice.start < r.end), None)
        if holder:
            lines = (
                splice.text if splice.text.endswith("\n") else splice.text.removeprefix("\n") + "\n"
            )
            splice = Splice(holder.start, holder.start, lines)
        placed.append(splice)
    return placed + removals
