"""Runs every rule over a project, and settles which findings stand."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from codemods.analysis.dating import infer_eras
from codemods.analysis.project import Project
from codemods.analysis.support_marks import is_support_module
from codemods.config import Settings
from codemods.engine import parallel
from codemods.engine.diagnostic import Diagnostic
from codemods.engine.outcome import Outcome
from codemods.engine.progress import tracked
from codemods.engine.requirements import pin_notes
from codemods.engine.set_aside import passed_over_notes, without_outside_fix
from codemods.engine.survey import NodeKey, Report, Survey, ToFix
from codemods.engine.uncommitted import uncommitted_support
from codemods.engine.unreadable import unreadable_files
from codemods.sources.discovery import Tree
from codemods.support import MODULE_NAME

LIBRARY_WORD = re.compile(f"tensorflow|keras|{MODULE_NAME}")


def open_project(tree: Tree, settings: Settings) -> Project:
    project = Project(tree.root, tree.sources, tree.manifests)
    judge_eras(project, settings)
    return project


def judge_eras(project: Project, settings: Settings) -> None:
    paths = tracked(relevant_files(project), "Reading")
    project.eras = infer_eras(project, paths, settings.written_for)


def relevant_files(project: Project) -> list[Path]:
    """The files that imports join to one that names TensorFlow or Keras."""
    naming = {path for path in project.sources if LIBRARY_WORD.search(project.text(path))}
    groups = {group for group in set(project.groups.values()) if not naming.isdisjoint(group)}
    paths = (path for path in project.sources if project.groups[path] in groups)
    return [path for path in paths if not is_support_module(project.sources[path])]


def surveys_of(
    project: Project, among: Collection[Path] | None = None, to_fix: ToFix | None = None
) -> dict[Path, Survey]:
    paths = (path for path in relevant_files(project) if among is None or path in among)
    modules = list(filter(None, map(project.module, paths)))
    found = parallel.surveys(modules, to_fix)
    return {module.path: survey for module, survey in zip(modules, found, strict=True)}


def check_tree(tree: Tree, settings: Settings) -> Outcome:
    project = open_project(tree, settings)
    return outcome_of(list(surveys_of(project).values()), project, tree, settings)


def outcome_of(surveys: list[Survey], project: Project, tree: Tree, settings: Settings) -> Outcome:
    found = [report.diagnostic for report in standing(surveys, tree, settings)]
    others = [
        *unreadable_files(project, tree),
        *passed_over_notes(tree),
        *_unused_comments(surveys),
    ]
    others += uncommitted_support(project, tree)
    others += pin_notes(project) if surveys else []
    found += [d for d in others if d.path in tree.targets and settings.wants(d.rule)]
    found = [without_outside_fix(diagnostic, tree) for diagnostic in found]
    crashes = {c for s in surveys for c in s.crashes if settings.wants(c.rule)}
    return Outcome(
        sorted(set(found), key=lambda diagnostic: diagnostic.order),
        sorted((c for c in crashes if c.path in tree.targets), key=lambda c: (c.path, c.rule)),
        [era for path, era in project.eras.items() if path in tree.targets],
    )


def standing(surveys: list[Survey], tree: Tree, settings: Settings) -> list[Report]:
    """The reports that were asked for, and that neither a comment nor another report settles."""
    reports = (report for report in _uncovered(surveys) if not report.suppressed_by)
    asked = (r for r in reports if r.diagnostic.path in tree.targets)
    wanted = {r.diagnostic: r for r in asked if settings.wants(r.diagnostic.rule)}
    return sorted(wanted.values(), key=lambda report: report.diagnostic.order)


def _uncovered(surveys: list[Survey]) -> list[Report]:
    reports = [report for survey in surveys for report in survey.reports]
    specific = _covered(report for report in reports if not report.is_generic)
    kept = [report for report in reports if not report.is_generic or report.node not in specific]
    handled = specific | _covered(report for report in kept if report.diagnostic.fix)
    return [r for r in kept if not (r.unless_covered and handled.issuperset(r.unless_covered))]


def _covered(reports: Iterable[Report]) -> set[NodeKey]:
    return {node for report in reports for node in report.covers}


def _unused_comments(surveys: list[Survey]) -> Iterator[Diagnostic]:
    used = {comment for report in _uncovered(surveys) for comment in report.suppressed_by}
    return (note for s in surveys for comment, note in s.comments.items() if comment not in used)
