"""Copies definitions from `support/` into the module that `fix` writes into a project."""

import ast
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile
from pathlib import Path

from codemods.errors import TfmodError
from codemods.project.project import Module, Project
from codemods.project.support_code.library import VERSION_TEST, Definition, defined_by, needed
from codemods.rewrite.style import line_end
from codemods.rewrite.untyped import untyped
from codemods.sources.source import Source, Splice, Unreadable
from codemods.support import HEADER
from codemods.syntax.tree import module_of, span, statement_of


def extended(path: Path, existing: Source | None, names: Iterable[str]) -> Source:
    """The support module with these names and all that they need. What it holds already stays."""
    copy = _parsed(existing or Source(path, b""))
    text = copy.source.text
    if not copy.tree.body:
        header = "\n" * bool(text.strip()) + f"{HEADER}\n"
        return extended(path, copy.source.edited([Splice(len(text), len(text), header)]), names)
    new = needed(names, set(copy.scope.bindings))
    opening = list(takewhile(_is_opening, copy.tree.body))
    top = _end_of(opening[-1], text) if opening else 0
    imports = sorted((d.text for d in new.values() if d.is_import), key=_import_order)
    follows_imports = bool(opening) and not isinstance(opening[-1], ast.Expr)
    splices = [Splice(top, top, _import_block(imports, follows_imports))]
    splices += _placed({name: d for name, d in new.items() if not d.is_import}, copy, top)
    if not opening and any(splice.text and not splice.start for splice in splices):
        splices.append(Splice(0, 0, "\n\n\n"))
    return copy.source.edited(splices)


def _parsed(source: Source) -> Module:
    try:
        module = Module(source, Project(source.path.parent, {source.path: source}))
        return module_of(module.tree)
    except Unreadable as error:
        raise TfmodError(f"{source.path}:{error.line}: cannot add support code: {error}") from None


def _is_opening(statement: ast.stmt) -> bool:
    is_string = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_string or isinstance(statement, ast.Import | ast.ImportFrom)


def _end_of(statement: ast.stmt, text: str) -> int:
    return line_end(text, span(statement)[1])


def _placed(new: dict[str, Definition], copy: Module, top: int) -> Iterator[Splice]:
    """New code goes last. What the file already refers to goes as early as it can."""
    text = copy.source.text
    missed = needed((name for name in new if copy.reads(name)), set(copy.scope.bindings))
    ends = {name: _end_of(s, text) for s in copy.tree.body for name in defined_by(s)}
    for read in copy.reads(VERSION_TEST):
        ends[VERSION_TEST] = _end_of(statement_of(read), text)
    for name, definition in new.items():
        if name in missed or name == VERSION_TEST:
            at = max([top, *(ends.get(used, top) for used in definition.follows)])
        else:
            at = len(text.rstrip("\n"))
        ends[name] = at
        yield Splice(at, at, f"\n\n\n{untyped(definition.text)}")


def _import_order(line: str) -> tuple[bool, bool, str]:
    return (
        line.split()[1].partition(".")[0] not in sys.stdlib_module_names,
        line.startswith("from"),
        line,
    )


def _import_block(lines: list[str], follows_imports: bool) -> str:
    groups = ("\n".join(group) for _, group in groupby(lines, lambda line: _import_order(line)[0]))
    return ("\n" if follows_imports else "\n\n") + "\n\n".join(groups) if lines else ""
