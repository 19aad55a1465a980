"""Applies fixes in rounds, in memory, until none is left."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from codemods.config import Settings
from codemods.engine.check import (
    evidence_in,
    judge_eras,
    keeping,
    outcome_of,
    relevant_files,
    standing,
    surveys_of,
)
from codemods.engine.consent import Consent
from codemods.engine.diagnostic import Diagnostic
from codemods.engine.evidence import kept_eras
from codemods.engine.keras_pins import with_proved_keras
from codemods.engine.observing import with_observed
from codemods.engine.outcome import Crash, Outcome
from codemods.engine.reports import Report
from codemods.engine.requirements import with_updated_pins
from codemods.engine.survey import Survey, change_for
from codemods.engine.tidy import leftovers
from codemods.engine.unreadable import as_python3, unreadable_files
from codemods.infer.observed import Observations
from codemods.project.import_roots import is_only_run
from codemods.project.project import Module, Project
from codemods.rewrite.batch import Batch
from codemods.rewrite.render import Change, render
from codemods.sources.discovery import Tree
from codemods.sources.source import Source
from codemods.syntax.tree import parent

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


def migrate(
    tree: Tree,
    settings: Settings,
    consent: Consent | None = None,
    observed: Observations | None = None,
) -> Migration:
    crashes: list[Crash] = []
    while True:
        try:
            frozen = {crash.path for crash in crashes} | tree.outside
            migration = Rounds(tree, settings, consent or Consent(), frozen).run(observed or {})
        except Failure as failure:
            crashes += failure.crashes
        else:
            migration.left.crashes = list(dict.fromkeys(crashes + migration.left.crashes))
            return migration


class Rounds:
    def __init__(self, tree: Tree, settings: Settings, consent: Consent, frozen: set[Path]) -> None:
        self.tree, self.settings, self.consent, self.frozen = tree, settings, consent, frozen
        self.project = Project(tree.root, tree.sources, tree.manifests)
        self.applied: list[Diagnostic] = []
        self.once_read: dict[Path, frozenset[str]] = {}
        self.surveys: dict[Path, Survey] = {}
        self.doubted: dict[Path, set[str]] = {}
        """The rules that each file had doubts about before its first fix."""
        self.in_play: set[Path] | None = None
        """The files that the next round looks at, or None for all. The last round sees them all."""

    def run(self, observed: Observations) -> Migration:
        project, writable = self.project, self.tree.targets - self.frozen
        self._convert_python2()
        evidence = evidence_in(self.tree, self.settings)
        judge_eras(project, evidence)
        self._converge()
        # What a run has shown comes last, so that it adds fixes and changes none.
        for values in (observed, {}) if observed and self.settings.unsafe else ():
            project.observe(values)
            self._converge()
        self.surveys = self._without_own_doubts(self.surveys)
        if self.settings.update_pins:
            self._finish_with(with_updated_pins(project, writable))
            self._finish_with(with_proved_keras(project, writable))
        kept = kept_eras(project, self.tree, evidence, self.surveys, writable)
        self._finish_with([source for source in kept if source.path in project.sources])
        old = self.tree.files
        new = {**project.sources, **project.manifests, **{source.path: source for source in kept}}
        changed = {
            p: source for p, source in new.items() if p not in old or source.data != old[p].data
        }
        left = outcome_of(list(self.surveys.values()), project, self.tree, self.settings)
        if observed:
            left = with_observed(left, observed, project, self.tree, self.settings)
        return Migration(changed, self.applied, left)

    def _converge(self) -> None:
        rounds = 0
        while (taken := self._fix()) or self._tidy() or self._widen():
            rounds += not self.consent.is_asking
            if rounds > MAX_ROUNDS:
                raise Failure(Crash(d.rule, d.path, "its fix keeps asking for more") for d in taken)

    def _finish_with(self, sources: list[Source]) -> None:
        """Pins and comments move findings, but make no new ones."""
        self.project.update(sources)
        if sources:
            self.surveys |= self._without_own_doubts(surveys_of(self.project, self._reporting()))

    def _without_own_doubts(self, surveys: dict[Path, Survey]) -> dict[Path, Survey]:
        """What fixes wrote is today's code, whatever it would have meant in another era."""
        for path in surveys.keys() & self.doubted.keys():
            lines = {line.strip() for line in self.tree.sources[path].text.split("\n")}
            doubts = [
                doubt
                for doubt in surveys[path].doubts
                if (found := doubt.diagnostic).rule in self.doubted[path]
                or found.source_line.strip() in lines
                or found.path != path
            ]
            surveys[path] = replace(surveys[path], doubts=doubts)
        return surveys

    def _reporting(self) -> set[Path]:
        return {
            path
            for path, s in self.surveys.items()
            if s.reports or s.comments or s.crashes or s.doubts
        }

    def _widen(self) -> bool:
        """Have the next round look at all the files, unless the last one did."""
        was_narrow, self.in_play = self.in_play is not None, None
        return was_narrow

    def _is_wanted(self, diagnostic: Diagnostic) -> bool:
        grades = ("safe", "unsafe") if self.settings.unsafe else ("safe",)
        return diagnostic.fix in grades and diagnostic.path not in self.frozen

    def _convert_python2(self) -> None:
        if not self.settings.unsafe:
            return
        # Parsing the files as modules now saves parsing them a second time.
        list(map(self.project.module, relevant_files(self.project)))
        converted = []
        for diagnostic in filter(self._is_wanted, list(unreadable_files(self.project, self.tree))):
            if not self.settings.wants("python-2", diagnostic.path):
                continue
            among_scripts = is_only_run(self.project, diagnostic.path.parent)
            source = self.project.sources[diagnostic.path]
            new = list(filter(None, [as_python3(source, among_scripts)]))
            if self.consent.allows(diagnostic, new.copy, self.project.sources):
                converted += new
                self.applied.append(diagnostic)
        self.project.update(converted)

    def _fix(self) -> list[Diagnostic]:
        """Apply one round. Inner fixes go first, since outer ones often carry their text along."""
        self.surveys = surveys_of(self.project, self.in_play)
        fixing = {path: s for path, s in self.surveys.items() if self._has_fixes(s)}
        for path in fixing.keys() - self.doubted.keys():
            self.doubted[path] = {doubt.diagnostic.rule for doubt in self.surveys[path].doubts}
        crashes = [
            c
            for s in self.surveys.values()
            for c in s.crashes
            if self.settings.wants(c.rule, c.path)
        ]
        if fresh := [c for c in crashes if c.path in self.tree.targets - self.frozen]:
            raise Failure(fresh)
        batch, taken = Batch(self.project), {}
        fixable = self._fixable(self.surveys)
        for report in self.consent.agenda(fixable):
            change = change_for(report, self.project)
            if isinstance(change, Crash):
                raise Failure([change])
            if not self.frozen.isdisjoint(change) or not batch.fits(change):
                continue
            preview = partial(self._alone, change)
            if self.consent.allows(report.diagnostic, preview, self.project.sources):
                batch.add(change)
                taken[report.diagnostic] = change
                if self.consent.is_asking:
                    break
        if not self._commit(batch) and taken:
            raise Failure(Crash(d.rule, d.path, "its fix changes nothing") for d in taken)
        if taken:
            self.in_play = {r.origin for r in fixable if r.diagnostic not in taken}
        self.applied += [d for d, c in taken.items() if not any(f.makes_room for f in c.values())]
        return list(taken)

    def _has_fixes(self, survey: Survey) -> bool:
        found = (report.diagnostic for report in survey.reports)
        return any(self._is_wanted(d) and d.path in self.tree.targets for d in found)

    def _fixable(self, surveys: dict[Path, Survey]) -> list[Report]:
        reports = standing(keeping(surveys.values(), self.settings), self.tree, self.settings)
        wanted = [report for report in reports if self._is_wanted(report.diagnostic)]
        # Until lost support code is back, the code that uses it looks as if it still needed fixing.
        return [r for r in wanted if r.diagnostic.rule == "support-import"] or wanted

    def _alone(self, change: Change) -> list[Source]:
        batch = Batch(self.project)
        batch.add(change)
        return batch.sources()

    def _commit(self, batch: Batch) -> bool:
        """Whether any file has changed."""
        for module in filter(None, map(self.project.module, batch.files)):
            earlier = self.once_read.get(module.path, frozenset())
            self.once_read[module.path] = earlier.union(filter(module.reads, module.imported_names))
        sources, old = batch.sources(), dict(self.project.sources)
        self.project.update(sources)
        for source in sources:
            if _is_broken(self.project.module(source.path), old.get(source.path)):
                self.project.update(old[new.path] for new in sources if new.path in old)
                at_fault = [source.path] if source.path in batch.files else list(batch.files)
                rules, cause = self._culprits(at_fault), "the fix gave code that does not parse"
                raise Failure(Crash(rules, path, cause) for path in at_fault)
        return any(new.path not in old or new.data != old[new.path].data for new in sources)

    def _culprits(self, paths: list[Path]) -> str:
        """The rules whose fixes break these files alone, or else all that had a part."""
        involved, guilty = set(), set()
        for report in self._fixable(surveys_of(self.project)):
            change = change_for(report, self.project)
            if isinstance(change, dict) and not change.keys().isdisjoint(paths):
                involved.add(report.diagnostic.rule)
                for new in self._alone(change):
                    module = Project(self.tree.root, {new.path: new}).module(new.path)
                    if _is_broken(module, self.project.sources.get(new.path)):
                        guilty.add(report.diagnostic.rule)
        return ", ".join(sorted(guilty or involved)) or "moved-name"

    def _tidy(self) -> bool:
        batch = Batch(self.project)
        for path, names in self.once_read.items():
            if module := self.project.module(path):
                batch.add(render(leftovers(module, names)))
        if has_changed := self._commit(batch):
            self._widen()
        return has_changed


def _is_broken(module: Module | None, old: Source | None) -> bool:
    """`ast` lets a repeated keyword through, although Python does not."""
    if module is None or (old and len(module.source.faults()) > len(old.faults())):
        return True
    keywords = [
        (parent(keyword), keyword.arg) for keyword in module.nodes(ast.keyword) if keyword.arg
    ]
    return len(set(keywords)) < len(keywords)
