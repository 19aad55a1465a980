"""Keeps what `fix` has done from changing how a later run judges eras.

Fixes erase old idioms and pins, and write new ones. A file whose findings that would change keeps
its era in a comment, or else in the record. When nothing is left, the record says so, since the old
pins and the history would otherwise date new code too.
"""

from collections.abc import Mapping, Set
from dataclasses import replace
from pathlib import Path

from codemods.analysis.dating import MIGRATED, Evidence, commented_era, infer_eras, marker
from codemods.analysis.era import Era
from codemods.analysis.era_record import Finish, Record, digest
from codemods.analysis.pinning import pinned_eras
from codemods.analysis.project import Module, Project
from codemods.engine.check import relevant_files, surveys_of
from codemods.engine.doubts import supposing, weighed
from codemods.engine.survey import Survey, uncovered
from codemods.engine.unreadable import unreadable_files
from codemods.rewrite.statements import comment_at_top
from codemods.sources.discovery import Tree
from codemods.sources.source import Source


def kept_eras(
    project: Project,
    tree: Tree,
    evidence: Evidence,
    surveys: dict[Path, Survey],
    may_edit: set[Path],
) -> tuple[list[Source], Record | None]:
    """The files that get a comment, and the record if one is needed."""
    old = evidence.records.get(tree.root)
    stated = evidence.settings.written_for
    # What --from says holds for one run, and for the files that it was about.
    is_finished = _is_finished(project, tree, surveys) and (
        not stated or tree.targets >= {*surveys}
    )
    if stated and not is_finished:
        return [], None
    evidence = replace(
        evidence, settings=replace(evidence.settings, written_for=None), originals={}
    )
    standing = old.finish if old and old.finish and old.finish.stands(tree.sources) else None
    record = Record(tree.root, finish=standing)
    later = _judged_later(project, evidence, record)
    has_old_evidence = any(era.is_legacy for era in later.values())
    edited = {path for path, source in tree.sources.items() if project.sources[path] is not source}
    if is_finished and (old or has_old_evidence or _at_risk(project, later, surveys, edited)):
        record = Record(tree.root, finish=_finish(project, tree, evidence, standing))
        later = _judged_later(project, evidence, record)
    eras = {path: project.eras[path] for path in _at_risk(project, later, surveys)}
    if record.finish:
        # Only notes and suppressed findings are left, and what is added to these files is new.
        eras = {path: era.guessed_within(MIGRATED) for path, era in eras.items()}
    modules = filter(None, map(project.module, sorted(may_edit & eras.keys())))
    comments = [
        module.source.edited([comment_at_top(module, marker(eras.pop(module.path)))])
        for module in modules
        if _fits_a_comment(module, eras[module.path])
    ]
    # A file that this run did not read keeps its entry.
    unread = (
        {p: era for p, era in old.eras.items() if p not in surveys and p.exists()} if old else {}
    )
    record = replace(record, eras=unread | eras)
    return comments, record if old or record.eras or record.finish else None


def _is_finished(project: Project, tree: Tree, surveys: Mapping[Path, Survey]) -> bool:
    """Whether no file has a finding left, whichever files and rules were asked about."""
    doubts = [doubt for survey in surveys.values() for doubt in survey.doubts]
    reports = [
        report for report in uncovered(list(surveys.values())) if not report.diagnostic.is_note
    ]
    is_clean = all(report.suppressed_by for report in reports + doubts)
    whole = replace(tree, targets=set(project.sources))
    has_crashed = any(survey.crashes for survey in surveys.values())
    return is_clean and not has_crashed and not any(unreadable_files(project, whole))


def _finish(project: Project, tree: Tree, evidence: Evidence, earlier: Finish | None) -> Finish:
    pinned = pinned_eras(project, evidence.beside)
    spent = {scope for scope, era in pinned.items() if not era.is_current}
    spent |= {t.home for t in evidence.settings.tables(tree.sources) if t.home and t.written_for}
    changed = (old for path, old in tree.sources.items() if project.sources[path].data != old.data)
    originals = {source.path: digest(source) for source in changed}
    originals = {**earlier.originals, **originals} if earlier else originals
    return Finish(frozenset(spent), frozenset({*tree.excluded, *tree.passed_over}), originals)


def _judged_later(project: Project, evidence: Evidence, record: Record) -> dict[Path, Era]:
    records = {**evidence.records, record.folder: record}
    with supposing(project, {}):
        return infer_eras(project, relevant_files(project), replace(evidence, records=records))


def _at_risk(
    project: Project,
    later: dict[Path, Era],
    surveys: dict[Path, Survey],
    also: Set[Path] = frozenset(),
) -> list[Path]:
    """The files in which a later run would find something else: of those redated, and `also`."""
    judged = project.eras
    known = (path for path in surveys if path in judged and path in later)
    blurred = {
        p for p in known if replace(later[p], evidence="") != replace(judged[p], evidence="")
    }
    blurred |= also & surveys.keys()
    if not blurred:
        return []
    with supposing(project, later):
        would_find = weighed(project, surveys_of(project, blurred))
    return [path for path in would_find if _places(would_find[path]) != _places(surveys[path])]


def _places(survey: Survey) -> set[object]:
    found = ((report.diagnostic, report.node) for report in survey.reports)
    doubts = {(doubt.diagnostic.rule, doubt.node) for doubt in survey.doubts}
    return {*doubts, *((d.rule, node, d.fix) for d, node in found if d.fix or not d.is_note)}


def _fits_a_comment(module: Module, era: Era) -> bool:
    """A comment states a range of TensorFlow, so it can hold no guess and no version of Keras."""
    is_plain = not era.bounds and not era.keras and era.is_legacy
    return is_plain and not commented_era(module)
