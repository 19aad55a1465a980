"""Applies fixes in rounds, in memory, until none is left."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from codemods.analysis.project import Project
from codemods.config import Settings
from codemods.edits import Edit
from codemods.engine.check import Outcome, check, open_project
from codemods.engine.diagnostic import Diagnostic
from codemods.engine.dispatch import Crash
from codemods.engine.evidence import era_comments
from codemods.engine.tidy import leftovers
from codemods.rewrite.batch import Batch
from codemods.rewrite.render import Change, render
from codemods.sources.discovery import Tree
from codemods.sources.source import Source

MAX_ROUNDS = 50


@dataclass
class Migration:
    changed: dict[Path, Source]
    """The new contents of each file that changes or is new."""
    applied: list[Diagnostic]
    left: Outcome


class Failure(Exception):
    """A rule went wrong. The files that it was working on must stay as they were."""

    def __init__(self, crashes: Iterable[Crash]) -> None:
        self.crashes = list(crashes)


def migrate(tree: Tree, settings: Settings) -> Migration:
    crashes: list[Crash] = []
    while True:
        try:
            migration = Rounds(tree, settings, frozen={crash.path for crash in crashes}).run()
        except Failure as failure:
            crashes += failure.crashes
        else:
            migration.left.crashes = list(dict.fromkeys(crashes + migration.left.crashes))
            return migration


@dataclass
class Rounds:
    tree: Tree
    settings: Settings
    frozen: set[Path]
    applied: list[Diagnostic] = field(default_factory=list)
    once_read: dict[Path, frozenset[str]] = field(default_factory=dict)

    def run(self) -> Migration:
        project = open_project(self.tree, self.settings)
        for _ in range(MAX_ROUNDS):
            outcome = check(project, self.tree, self.settings)
            if fresh := [crash for crash in outcome.crashes if crash.path not in self.frozen]:
                raise Failure(fresh)
            done = len(self.applied)
            if not (self._fix(project, outcome) or self._tidy(project)):
                break
        else:
            endless = self.applied[done:]
            raise Failure(Crash(d.rule, d.path, "its fix keeps asking for more") for d in endless)
        if (
            self.applied
            and not self.settings.written_for
            and (marked := era_comments(project, self.tree.targets - self.frozen))
        ):
            project.update(marked)
            outcome = check(project, self.tree, self.settings)
        old = self.tree.sources
        changed = {
            p: s for p, s in project.sources.items() if p not in old or s.data != old[p].data
        }
        return Migration(changed, self.applied, outcome)

    def _fix(self, project: Project, outcome: Outcome) -> bool:
        """Apply one round. Inner fixes go first, since outer ones often carry their text along."""
        batch, taken = Batch(project), []
        grades = ("safe", "unsafe") if self.settings.unsafe else ("safe",)
        for diagnostic in sorted(outcome.found, key=lambda diagnostic: diagnostic.width):
            finding = outcome.found[diagnostic]
            if (
                finding
                and finding.fix
                and diagnostic.fix in grades
                and diagnostic.path not in self.frozen
            ):
                change = _rendered(finding.fix.edits, diagnostic)
                if self.frozen.isdisjoint(change) and batch.add(change):
                    taken.append((diagnostic, change))
        self._commit(project, batch, taken)
        self.applied += [d for d, change in taken if not any(f.makes_room for f in change.values())]
        return bool(taken)

    def _commit(
        self, project: Project, batch: Batch, taken: list[tuple[Diagnostic, Change]]
    ) -> None:
        for path in batch.files:
            module = project.module(path)
            names = frozenset(node.id for node in module.nodes(ast.Name)) if module else frozenset()
            self.once_read[path] = names | self.once_read.get(path, frozenset())
        sources = batch.sources()
        project.update(sources)
        for source in sources:
            if project.module(source.path) is None:
                rules = {d.rule for d, change in taken if source.path in change} or {"imports"}
                cause = f"the fix gave code that does not parse: {project.unreadable[source.path]}"
                raise Failure([Crash(", ".join(sorted(rules)), source.path, cause)])

    def _tidy(self, project: Project) -> bool:
        batch = Batch(project)
        for path, names in self.once_read.items():
            if module := project.module(path):
                batch.add(render(leftovers(module, names)))
        self._commit(project, batch, [])
        return bool(batch.files)


def _rendered(edits: Iterable[Edit], diagnostic: Diagnostic) -> Change:
    try:
        return render(edits)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise Failure([Crash(diagnostic.rule, diagnostic.path, cause)]) from error
