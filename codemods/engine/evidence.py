"""Keeps a file's era on record where fixes have erased the idioms that showed it."""

from pathlib import Path

from codemods.analysis.dating import infer_eras, marker
from codemods.analysis.era import ERA
from codemods.analysis.project import Project
from codemods.engine.check import relevant_files, surveys_of
from codemods.engine.survey import Survey
from codemods.rewrite.statements import comment_at_top
from codemods.sources.source import Source


def era_comments(project: Project, surveys: dict[Path, Survey]) -> list[Source]:
    """The files in which a later run would otherwise find something else, with a comment added."""
    judged, later = project.eras, infer_eras(project, relevant_files(project), None)
    dated = (path for path in surveys if path in judged and judged[path].evidence)
    blurred = {path for path in dated if marker(later[path]) != marker(judged[path])}
    facts, project.eras = project.facts, later
    project.forget([ERA])
    try:
        would_find = surveys_of(project, blurred)
    finally:
        project.facts, project.eras = facts, judged
    at_risk = (path for path in would_find if _places(would_find[path]) != _places(surveys[path]))
    return [
        module.source.edited([comment_at_top(module, marker(judged[module.path]))])
        for module in filter(None, map(project.module, at_risk))
    ]


def _places(survey: Survey) -> set[object]:
    found = ((report.diagnostic, report.node) for report in survey.reports)
    return {(d.rule, node, bool(d.fix)) for d, node in found if d.fix or not d.is_note}
