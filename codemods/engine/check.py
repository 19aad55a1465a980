"""Runs every rule over a project, and settles which findings stand."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from codemods.analysis.calls import Argument
from codemods.analysis.dating import infer_eras
from codemods.analysis.era import Era
from codemods.analysis.project import Project
from codemods.config import Settings
from codemods.engine.diagnostic import Diagnostic, diagnose
from codemods.engine.dispatch import Crash, examine
from codemods.rule import Finding, Note, Rule
from codemods.sources.discovery import Tree
from codemods.support import is_support_module

LIBRARY_WORD = re.compile(r"tensorflow|keras")


@dataclass
class Outcome:
    """What a check of the files that were asked about gives."""

    found: dict[Diagnostic, Finding | None]
    crashes: list[Crash]
    eras: list[Era]

    @property
    def findings(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.found if not diagnostic.is_note]

    @property
    def notes(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.found if diagnostic.is_note]


def open_project(tree: Tree, settings: Settings) -> Project:
    project = Project(tree.root, tree.sources)
    project.eras = infer_eras(project, relevant_files(project), settings.written_for)
    return project


def relevant_files(project: Project) -> list[Path]:
    """The files that imports join to one that names TensorFlow or Keras."""
    naming = {path for path in project.sources if LIBRARY_WORD.search(project.text(path))}
    groups = {group for group in set(project.groups.values()) if not naming.isdisjoint(group)}
    paths = (path for path in project.sources if project.groups[path] in groups)
    return [path for path in paths if not is_support_module(project.text(path))]


def check(project: Project, tree: Tree, settings: Settings) -> Outcome:
    relevant = relevant_files(project)
    examined = [examine(module) for module in map(project.module, relevant) if module]
    standing = _standing([pair for result in examined for pair in result.findings])
    found: dict[Diagnostic, Finding | None] = {diagnose(*pair): pair[1] for pair in standing}
    found |= dict.fromkeys(_unreadable(project, tree))
    wanted = [d for d in found if d.path in tree.targets and settings.wants(d.rule)]
    crashes = {c for result in examined for c in result.crashes if settings.wants(c.rule)}
    eras = [
        project.eras[path] for path in relevant if path in tree.targets and path in project.eras
    ]
    return Outcome(
        {diagnostic: found[diagnostic] for diagnostic in sorted(wanted, key=_place)},
        sorted((c for c in crashes if c.path in tree.targets), key=lambda c: (c.path, c.rule)),
        eras,
    )


def _place(diagnostic: Diagnostic) -> tuple[Path, int, int, str, str]:
    return diagnostic.path, diagnostic.line, diagnostic.column, diagnostic.rule, diagnostic.message


def _standing(found: list[tuple[Rule, Finding]]) -> list[tuple[Rule, Finding]]:
    """Drop the findings that a more specific one accounts for."""
    specific = _covered(finding for rule, finding in found if not rule.generic)
    kept = [(rule, f) for rule, f in found if not rule.generic or f.node not in specific]
    handled = specific | _covered(finding for _, finding in kept if finding.fix)
    return [
        (r, f) for r, f in kept if not (f.unless_covered and handled.issuperset(f.unless_covered))
    ]


def _covered(findings: Iterable[Finding]) -> set[ast.AST]:
    nodes: set[ast.AST] = set()
    for finding in findings:
        if not isinstance(finding, Note):
            nodes.update([finding.node, *finding.covers])
            nodes.update([finding.node.func] if isinstance(finding.node, ast.Call) else [])
            nodes.update([finding.at.written] if isinstance(finding.at, Argument) else [])
    return nodes


def _unreadable(project: Project, tree: Tree) -> Iterator[Diagnostic]:
    for path, cause in tree.unopened.items():
        yield Diagnostic(path, 1, 1, "unreadable-file", f"cannot open the file: {cause}; check it")
    for path in tree.targets & project.sources.keys():
        if error := project.syntax_error(path):
            message = f"cannot read this as Python 3: {error}; mend it, and run tfmod again"
            line = project.sources[path].line(error.line) if project.text(path) else ""
            yield Diagnostic(path, error.line, error.column, "unreadable-file", message, line)
