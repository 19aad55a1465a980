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
    project: Project, tree: Tree, evidence: Evidence, surveys: dict[Path, Survey], own: Set[Path]
) -> list[Source]:
    """The record, if one is needed, and those of the `own` files that get a comment."""
    is_finished = _is_finished(project, tree, surveys)
    # What --from says holds for one run, and for the files that it was about.
    if evidence.settings.written_for and not (is_finished and tree.targets >= surveys.keys()):
        return []
    settings = replace(evidence.settings, written_for=None)
    evidence = replace(evidence, settings=settings, as_read={})
    old = evidence.records.get(tree.root) or Record(tree.root)
    edited = {p: was for p, was in tree.sources.items() if project.sources[p].data != was.data}
    originals = {**{path: digest(source) for path, source in edited.items()}, **old.originals}
    # A file that this run did not read keeps its entry.
    unread = {path: era for path, era in old.eras.items() if path not in surveys and path.exists()}
    record = Record(tree.root, unread, originals, old.standing(tree.sources))
    later = _judged_later(project, evidence, record)
    is_needed = tree.root in evidence.records or any(era.is_legacy for era in later.values())
    if is_finished and (is_needed or _at_risk(project, later, surveys, edited.keys())):
        record, is_needed = _finished(record, project, tree, evidence), True
        later = _judged_later(project, evidence, record)
    eras = {path: project.eras[path] for path in _at_risk(project, later, surveys)}
    if is_finished:
        # Only notes and suppressed findings are left, and what is added to these files is new.
        eras = {path: era.guessed_within(MIGRATED) for path, era in eras.items()}
    comments = [
        module.source.edited([comment_at_top(module, marker(eras.pop(module.path)))])
        for module in filter(None, map(project.module, sorted(own & eras.keys())))
        if _fits_a_comment(module, eras[module.path])
    ]
    record = replace(record, eras=unread | eras)
    return [*comments, record.as_source()] if is_needed or record.eras else comments


def _is_finished(project: Project, tree: Tree, surveys: Mapping[Path, Survey]) -> bool:
    """Whether no file has a finding left, whichever files and rules were asked about."""
    reports = uncovered(list(surveys.values()))
    reports += [doubt for survey in surveys.values() for doubt in survey.doubts]
    return (
        all(report.suppressed_by or report.diagnostic.is_note for report in reports)
        and not any(survey.crashes for survey in surveys.values())
        and not any(unreadable_files(project, replace(tree, targets=set(project.sources))))
    )


def _finished(record: Record, project: Project, tree: Tree, evidence: Evidence) -> Record:
    pinned, tables = pinned_eras(project, evidence.beside), evidence.settings.tables(tree.sources)
    modules = filter(None, map(project.module, project.eras))
    spent = {
        *(scope for scope, era in pinned.items() if not era.is_current),
        *(table.home for table in tables if table.home and table.written_for),
        *(module.path for module in modules if commented_era(module)),
    }
    finish = Finish(frozenset(spent), frozenset({*tree.excluded, *tree.passed_over}))
    # A file that needs no fix as it stands has not been put back, whatever it once was.
    kept = tree.sources.keys() - record.undone(project.sources)
    originals = {p: d for p, d in record.originals.items() if p in kept}
    return replace(record, originals=originals, finish=finish)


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
