"""Finds the statements that a port has edited, and marks them to see which of them run.

A mark stays on the statement's own line, and survives AutoGraph, as tracing by Python would not.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from codemods.project.project import Module, Project
from codemods.project.support_code.copies import is_in_support_cell
from codemods.project.support_code.marks import is_support_module
from codemods.sources.source import Source, Splice
from codemods.syntax.tree import span, walk
from codemods.verify.lines import Lines, file_of, place_at

MARK = "__import__('sys').__dict__.get('tfmod_ran', ''.format)({})"
"""It does nothing in a process that has no probe."""


@dataclass
class Edited:
    places: list[str] = field(default_factory=list)
    """Those of the edited statements. A mark gives the index of its own."""
    marked: dict[Path, bytes] = field(default_factory=dict)
    replaced: dict[str, set[str]] = field(default_factory=dict)
    """For each changed line, the digests of the old ones in its place."""


def edited_since(old: Lines | None, root: Path, sources: Mapping[Path, Source]) -> Edited:
    found = Edited(replaced={} if old is None else Lines.of(sources).changed_since(old))
    files = set(map(file_of, found.replaced))
    for path, source in sources.items():
        if path.as_posix() in files and not is_support_module(source):
            if module := Project(root, {source.path: source}).module(source.path):
                splices = []
                for place, statement in _edited_statements(module, path, found.replaced):
                    marks = _marks(statement, MARK.format(len(found.places)))
                    if marks and all(map(source.can_take, marks)):
                        found.places.append(place)
                        splices += marks
                found.marked[path] = source.edited(splices).data
    return found


def statements_by_place(module: Module, path: Path) -> dict[str, ast.stmt]:
    """The innermost statement that each line is part of."""
    source, by_line = module.source, dict[int, ast.stmt]()
    for statement in walk(module.tree, ast.stmt):
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])
        by_line |= dict.fromkeys(range(first, (statement.end_lineno or first) + 1), statement)
    places = {line: source.place(source.line_starts[line - 1]) for line in sorted(by_line)}
    return {place_at(path, at.line, at.cell): by_line[line] for line, at in places.items()}


def _edited_statements(
    module: Module, path: Path, changed: Mapping[str, object]
) -> Iterator[tuple[str, ast.stmt]]:
    places = defaultdict(list)
    for place, statement in statements_by_place(module, path).items():
        if place in changed and not is_in_support_cell(statement):
            places[statement].append(place)
    return ((own[0], statement) for statement, own in places.items())


def _marks(statement: ast.stmt, mark: str) -> list[Splice]:
    match statement:
        case ast.Expr(ast.Constant()) | ast.ImportFrom("__future__"):
            return []
        case (
            ast.If(head)
            | ast.While(head)
            | ast.For(iter=head)
            | ast.Match(head)
            | ast.ClassDef(bases=[ast.Name() | ast.Attribute() as head, *_])
        ):
            start, end = span(head)
            return [Splice(start, start, f"({mark} or ("), Splice(end, end, "))")]
    if body := getattr(statement, "body", None):
        own_first = sorted(body, key=lambda inner: isinstance(inner, ast.FunctionDef))
        return next(filter(None, (_marks(inner, mark) for inner in own_first)), [])
    start = span(statement)[0]
    return [Splice(start, start, f"{mark}; ")]
