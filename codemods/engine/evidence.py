"""Keeps a file's era on record where fixes have erased the idioms that showed it."""

from collections.abc import Collection
from pathlib import Path

from codemods.analysis.dating import infer_eras, marker
from codemods.analysis.project import Module, Project, fact
from codemods.engine.check import relevant_files
from codemods.engine.dispatch import Examination, examine, run_checks
from codemods.rewrite.statements import comment_at_top
from codemods.rule import Note
from codemods.sources.source import Source


def era_comments(project: Project, paths: Collection[Path]) -> list[Source]:
    """The files in which a later run would otherwise find something else, with a comment added."""
    judged, later = project.eras, infer_eras(project, relevant_files(project), None)
    marked = []
    for path, era in judged.items():
        module = project.module(path) if path in paths and path in later else None
        if module and era.evidence and marker(later[path]) != marker(era):
            expected = _places(examine(module))
            project.eras = later
            try:
                would_find = _places(_examined_anew(module))
            finally:
                project.eras = judged
            if would_find != expected:
                marked.append(module.source.edited([comment_at_top(module, marker(era))]))
    return marked


@fact
def _examined_anew(module: Module) -> Examination:
    return run_checks(module)


def _places(examination: Examination) -> set[object]:
    found = examination.findings
    return {(rule, f.node, bool(f.fix)) for rule, f in found if not isinstance(f, Note)}
