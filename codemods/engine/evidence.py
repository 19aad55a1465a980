"""Keeps a file's era on record where fixes have erased the idioms that showed it."""

from collections.abc import Collection
from pathlib import Path

from codemods.analysis.dating import infer_eras, marker
from codemods.analysis.era import ERA
from codemods.analysis.project import Project
from codemods.engine.check import relevant_files
from codemods.engine.dispatch import Examination, examine
from codemods.rewrite.statements import comment_at_top
from codemods.rule import Note
from codemods.sources.source import Source


def era_comments(project: Project, paths: Collection[Path]) -> list[Source]:
    """The files in which a later run would otherwise find something else, with a comment added."""
    judged, later = project.eras, infer_eras(project, relevant_files(project), None)
    blurred = [
        p for p in judged if p in paths and p in later and marker(later[p]) != marker(judged[p])
    ]
    modules = [m for m in map(project.module, blurred) if m and judged[m.path].evidence]
    expected = [_places(examine(module)) for module in modules]
    facts, project.eras = project.facts, later
    project.forget([ERA])
    try:
        would_find = [_places(examine(module)) for module in modules]
    finally:
        project.facts, project.eras = facts, judged
    return [
        module.source.edited([comment_at_top(module, marker(judged[module.path]))])
        for module, before, after in zip(modules, expected, would_find, strict=True)
        if before != after
    ]


def _places(examination: Examination) -> set[object]:
    found = examination.findings
    return {(rule, f.node, bool(f.fix)) for rule, f in found if f.fix or not isinstance(f, Note)}
