"""Runs every rule over a project, and settles which findings stand."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from codemods.config import Settings
from codemods.engine.diagnostic import Diagnostic, Doubt
from codemods.engine.keras_pins import old_keras_pins
from codemods.engine.outcome import Outcome
from codemods.engine.progress import tracked
from codemods.engine.reports import NodeKey, Report, uncovered
from codemods.engine.requirements import pin_notes
from codemods.engine.set_aside import passed_over_notes, without_outside_fix
from codemods.engine.survey import Survey, reports_in, survey
from codemods.engine.uncommitted import uncommitted_support
from codemods.engine.unknown_era import RULE as UNKNOWN_ERA
from codemods.engine.unreadable import unreadable_files
from codemods.eras.dating import Evidence, infer_eras
from codemods.eras.pinning import pinned_eras
from codemods.eras.record import read_record
from codemods.project.era import LAST_KERAS2, Era
from codemods.project.project import Project
from codemods.project.support_code.marks import is_support_module
from codemods.sources.discovery import Tree
from codemods.sources.environments import RECORD_NAME
from codemods.support import MODULE_NAME

LIBRARY_WORD = re.compile(
    f"tensorflow|keras|{MODULE_NAME}|tflearn|tf_slim|import segmentation_models(?!_)"
    r"|from transformers import[\s(][^=]{0,300}?\bTF[A-Z]"
)
LOST_WITH_IT = re.compile(
    r"scipy\.misc|import misc|sklearn\.(externals|cross_val|grid_)|yaml\.load"
)
"""What fails once a project has moved on with TensorFlow, in files that never meet TensorFlow."""


def evidence_in(tree: Tree, settings: Settings) -> Evidence:
    beside = list(tree.beside.values())
    records = (read_record(source) for source in beside if source.path.name == RECORD_NAME)
    return Evidence(settings, beside, {record.folder: record for record in records}, tree.sources)


def judge_eras(project: Project, evidence: Evidence) -> None:
    project.date(infer_eras(project, tracked(relevant_files(project), "Reading"), evidence))


def original_eras(tree: Tree, settings: Settings) -> list[Era]:
    """The eras that the code came from, even if its migration is finished."""
    project, evidence = (
        Project(tree.root, tree.sources, tree.manifests),
        evidence_in(tree, settings),
    )
    records = {folder: replace(r, finish=None) for folder, r in evidence.records.items()}
    judge_eras(project, replace(evidence, records=records))
    return list(project.eras.values())


def relevant_files(project: Project) -> list[Path]:
    """The files that imports join to one that names TensorFlow or Keras."""
    files = project.in_view or project.sources
    groups, others = set(), dict.fromkeys(map(project.groups.__getitem__, files))
    for words in LIBRARY_WORD, LOST_WITH_IT:
        groups |= {
            g for g in others if g not in groups and any(map(words.search, map(project.text, g)))
        }
        if not groups:
            return []
    paths = (p for p in files if project.groups[p] in groups)
    return [path for path in paths if not is_support_module(project.sources[path])]


def surveys_of(project: Project, among: Collection[Path] | None = None) -> dict[Path, Survey]:
    paths = (path for path in relevant_files(project) if among is None or path in among)
    modules = list(filter(None, map(project.module, paths)))
    return {module.path: survey(module) for module in tracked(modules, "Checking")}


def outcome_of(surveys: list[Survey], project: Project, tree: Tree, settings: Settings) -> Outcome:
    kept = keeping(surveys, settings)
    found = [report.diagnostic for report in standing(kept, tree, settings)]
    found += _doubted(kept, project, tree, settings) if any(s.doubts for s in kept) else []
    everything = standing(surveys, tree, settings) if kept != surveys else []
    others = [
        *unreadable_files(project, tree),
        *passed_over_notes(tree),
        *_unused_comments(surveys),
    ]
    others += uncommitted_support(project, tree)
    others += [*pin_notes(project), *old_keras_pins(project)] if surveys else []
    found += [d for d in others if d.path in tree.targets and settings.wants(d.rule, d.path)]
    found = [without_outside_fix(diagnostic, tree) for diagnostic in found]
    crashes = {c for s in surveys for c in s.crashes if settings.wants(c.rule, c.path)}
    return Outcome(
        sorted(set(found), key=lambda diagnostic: diagnostic.order),
        sorted((c for c in crashes if c.path in tree.targets), key=lambda c: (c.path, c.rule)),
        [era for path, era in project.eras.items() if path in tree.targets],
        _undecided(kept, project, tree, settings),
        [d for r in everything if _is_left_in(d := r.diagnostic, settings) and not d.is_note],
    )


def keeping(surveys: Iterable[Survey], settings: Settings) -> list[Survey]:
    """The surveys without what need not be kept. What that covered is open to other rules again."""

    def kept(reports: list[Report]) -> list[Report]:
        return [report for report in reports if not _is_left_in(report.diagnostic, settings)]

    return [
        replace(s, reports=kept(s.reports), doubts=kept(s.doubts), undecided=kept(s.undecided))
        for s in surveys
    ]


def _is_left_in(diagnostic: Diagnostic, settings: Settings) -> bool:
    return diagnostic.training_only and not settings.keeps_training(diagnostic.path)


def _undecided(
    surveys: list[Survey], project: Project, tree: Tree, settings: Settings
) -> list[Diagnostic]:
    """One for each place that has no finding, in the files that may be old."""
    settled = {node for report in uncovered(reports_in(surveys)) for node in report.covers}
    places: dict[NodeKey, Diagnostic] = {}
    for report in (report for one in surveys for report in one.undecided):
        path, rule = report.diagnostic.path, report.diagnostic.rule
        is_wanted = path in tree.targets and settings.wants(rule, path) and not report.suppressed_by
        era = project.eras.get(path)  # The support module has none.
        if is_wanted and report.node not in settled and era and era.oldest <= LAST_KERAS2:
            places.setdefault(report.node, report.diagnostic)
    return sorted(places.values(), key=lambda diagnostic: diagnostic.order)


def standing(surveys: list[Survey], tree: Tree, settings: Settings) -> list[Report]:
    """The reports that were asked for, and that neither a comment nor another report settles."""
    reports = (report for report in uncovered(reports_in(surveys)) if not report.suppressed_by)
    asked = (r for r in reports if r.diagnostic.path in tree.targets)
    wanted = {
        r.diagnostic: r for r in asked if settings.wants(r.diagnostic.rule, r.diagnostic.path)
    }
    return sorted(wanted.values(), key=lambda report: report.diagnostic.order)


def _doubted(
    surveys: list[Survey], project: Project, tree: Tree, settings: Settings
) -> Iterator[Diagnostic]:
    """The places that make up `unknown-era`. Choosing a rule asks for its doubts too."""
    homes = pinned_eras(project, tree.beside.values())
    found = {report.diagnostic for report in uncovered(reports_in(surveys))}
    for report in (doubt for one in surveys for doubt in one.doubts):
        path, rule = report.diagnostic.path, report.diagnostic.rule
        is_wanted = settings.wants(rule, path) or settings.wants(UNKNOWN_ERA, path)
        is_ignored = settings.ignores(rule, path) or settings.ignores(UNKNOWN_ERA, path)
        is_news = report.diagnostic not in found and not report.suppressed_by
        if is_wanted and is_news and not is_ignored and path in tree.targets:
            pinned = next((f for f in path.parents if f in homes), tree.root)
            table = settings.table_for(path).home
            folder = table if table and table.is_relative_to(pinned) else pinned
            release = min(project.eras.get(path, Era()).newest, LAST_KERAS2)
            doubt = Doubt(rule, folder, release)
            yield replace(report.diagnostic, rule=UNKNOWN_ERA, fix=None, assumes=None, doubt=doubt)


def _unused_comments(surveys: list[Survey]) -> Iterator[Diagnostic]:
    reports = uncovered(reports_in(surveys)) + [doubt for one in surveys for doubt in one.doubts]
    used = {comment for report in reports for comment in report.suppressed_by}
    return (note for s in surveys for comment, note in s.comments if comment not in used)
