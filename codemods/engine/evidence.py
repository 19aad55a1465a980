"""Keeps what `fix` has done from changing how a later run judges eras.

Fixes erase old idioms and pins, and write new ones. A file whose findings that would change keeps
its era in a comment, or else in the record. When nothing is left, the record says so, since the old
pins and the history would otherwise date new code too.
"""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from codemods.engine.check import relevant_files, surveys_of
from codemods.engine.reports import uncovered
from codemods.engine.survey import Survey, reports_in
from codemods.engine.unreadable import unreadable_files
from codemods.eras.dating import MIGRATED, Evidence, commented_era, infer_eras, marker
from codemods.eras.pinning import pinned_eras
from codemods.eras.record import Finish, Record, digest
from codemods.project.era import Era
from codemods.project.project import Module, Project
from codemods.rewrite.statements import comment_at_top
from codemods.sources.discovery import Tree
from codemods.sources.source import Source


def kept_eras(
    project: Project, tree: Tree, evidence: Evidence, surveys: dict[Path, Survey], own: Set[Path]
) -> list[Source]:
    """The records that are needed, and those of the `own` files that get a comment."""
    tops = [root for root in tree.roots if tree.roots.isdisjoint(root.parents)]
    inner = [f for f in evidence.records if any(f.is_relative_to(top) for top in tops)]
    records, kept = dict(evidence.records), dict[Path, Source]()
    later = replace(evidence, settings=replace(evidence.settings, written_for=None), as_read={})
    for folder in sorted({*tops, *inner}, reverse=True):
        keeper = Keeper(folder, project, tree, replace(later, records=dict(records)), surveys)
        # What --from says holds for one run, and for the files that it was about.
        is_whole = keeper.is_finished and tree.targets >= keeper.surveys.keys()
        if keeper.has_work and (is_whole or not evidence.settings.written_for):
            comments, record = keeper.kept(own)
            records |= {folder: record} if record else {}
            kept |= {source.path: source for source in comments}
    new = [record for folder, record in records.items() if record != evidence.records.get(folder)]
    return [*kept.values(), *(record.as_source() for record in new)]


class Keeper:
    """Of the eras under one folder."""

    def __init__(
        self,
        folder: Path,
        project: Project,
        tree: Tree,
        evidence: Evidence,
        surveys: dict[Path, Survey],
    ) -> None:
        self.folder, self.project, self.tree, self.evidence = folder, project, tree, evidence
        self.files = set(filter(self._holds, tree.sources))
        self.surveys = {path: survey for path, survey in surveys.items() if self._holds(path)}
        now, was = project.sources | project.manifests, tree.sources | tree.manifests
        self.edited = {p: was[p] for p in filter(self._holds, was) if now[p].data != was[p].data}
        self.has_work = bool(self.edited) or folder in evidence.records
        self.is_finished = self.has_work and self._is_clean()

    def _holds(self, path: Path) -> bool:
        return path.is_relative_to(self.folder)

    def _is_clean(self) -> bool:
        """Whether no file has a finding left, whichever files and rules were asked about."""
        surveys = list(self.surveys.values())
        reports = uncovered(reports_in(surveys)) + [
            doubt for survey in surveys for doubt in survey.doubts
        ]
        return (
            all(report.suppressed_by or report.diagnostic.is_note for report in reports)
            and not any(survey.crashes for survey in surveys)
            and not any(unreadable_files(self.project, replace(self.tree, targets=self.files)))
        )

    def kept(self, own: Set[Path]) -> tuple[list[Source], Record | None]:
        record = self._carried_over()
        later = self._judged_later(record)
        is_needed = self.folder in self.evidence.records or any(
            e.is_legacy for e in self._own(later)
        )
        if self.is_finished and (is_needed or self._at_risk(later, self.edited.keys())):
            record, is_needed = self._finished(record), True
            later = self._judged_later(record)
        eras = {path: self.project.eras[path] for path in self._at_risk(later)}
        if self.is_finished:
            # Only notes and suppressed findings are left, and what is added to these files is new.
            eras = {path: era.guessed_within(MIGRATED) for path, era in eras.items()}
        comments = [
            module.source.edited([comment_at_top(module, marker(eras.pop(module.path)))])
            for module in filter(None, map(self.project.module, sorted(own & eras.keys())))
            if _fits_a_comment(module, eras[module.path])
        ]
        misdated = {} if self.is_finished else self._misdated(later)
        for source in comments:
            misdated.pop(source.path, None)
        record = replace(record, eras={**record.eras, **misdated, **eras})
        return comments, record if is_needed or record.eras else None

    def _misdated(self, later: dict[Path, Era]) -> dict[Path, Era]:
        """The files that would seem newer than they are, which only a fix's own code can show."""
        judged = {path: self.project.eras[path] for path in self.surveys.keys() & self.project.eras}
        return {p: era for p, era in judged.items() if p in later and later[p].oldest > era.oldest}

    def _own(self, eras: dict[Path, Era]) -> list[Era]:
        return [era for path, era in eras.items() if path in self.files]

    def _carried_over(self) -> Record:
        """The old record, but for the eras that this run can judge afresh."""
        old = self.evidence.records.get(self.folder) or Record(self.folder)
        unread = {p: era for p, era in old.eras.items() if p not in self.surveys and p.exists()}
        originals = {path: digest(self.edited[path]) for path in self.files & self.edited.keys()}
        finish = old.finish if old.standing(self.tree.sources) else None
        return Record(self.folder, unread, {**originals, **old.originals}, finish)

    def _finished(self, record: Record) -> Record:
        project, tree = self.project, self.tree
        pinned = pinned_eras(project, self.evidence.beside)
        tables = self.evidence.settings.tables(self.files)
        scopes = {scope for scope, era in pinned.items() if not era.is_current}
        spent = {
            *(scope for scope in scopes if self._holds(scope) or scope in self.folder.parents),
            *(table.home for table in tables if table.home and table.written_for),
            *(m.path for m in filter(None, map(project.module, self.surveys)) if commented_era(m)),
        }
        unread = filter(self._holds, [*tree.excluded, *tree.passed_over])
        # A file that needs no fix as it stands has not been put back, whatever it once was.
        fixed = self.files - record.undone(project.sources)
        originals = {path: was for path, was in record.originals.items() if path in fixed}
        results = {path: digest(project.sources[path]) for path in originals}
        finish = Finish(frozenset(spent), frozenset(unread), results)
        return replace(record, originals=originals, finish=finish)

    def _judged_later(self, record: Record) -> dict[Path, Era]:
        evidence = replace(self.evidence, records={**self.evidence.records, self.folder: record})
        with _supposing(self.project, {}):
            return infer_eras(self.project, relevant_files(self.project), evidence)

    def _at_risk(self, later: dict[Path, Era], also: Set[Path] = frozenset()) -> list[Path]:
        """The files in which a later run would find something else: of those redated, or `also`."""
        judged = self.project.eras
        known = self.surveys.keys() & judged.keys() & later.keys()
        redated = {p for p in known if replace(later[p], evidence=judged[p].evidence) != judged[p]}
        if not (paths := redated | (known & also)):
            return []
        with _supposing(self.project, later):
            would_find = surveys_of(self.project, paths)
        return [
            p for p, survey in would_find.items() if _places(survey) != _places(self.surveys[p])
        ]


@contextmanager
def _supposing(project: Project, eras: dict[Path, Era]) -> Iterator[None]:
    judged = project.eras
    project.date(eras)
    try:
        yield
    finally:
        project.date(judged)


def _places(survey: Survey) -> set[object]:
    found = ((report.diagnostic, report.node) for report in survey.reports)
    doubts = {(doubt.diagnostic.rule, doubt.node) for doubt in survey.doubts}
    return {*doubts, *((d.rule, node, d.fix) for d, node in found if d.fix or not d.is_note)}


def _fits_a_comment(module: Module, era: Era) -> bool:
    """A comment states a range of TensorFlow, so it can hold no guess and no version of Keras."""
    return era.is_legacy and not era.bounds and not era.keras and not commented_era(module)
