"""Copies definitions from `support/` into the module that `fix` writes into a project."""

import ast
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

from codemods.analysis.scopes import bound_name
from codemods.analysis.tree import walk
from codemods.rewrite.spelling import Import
from codemods.sources.source import Source, Splice
from codemods.support import HEADER

LIBRARY = Path(__file__).parent.parent / "support"


@dataclass(frozen=True)
class Definition:
    text: str
    uses: frozenset[str]
    is_import: bool


@cache
def library() -> dict[str, Definition]:
    """Every top-level name in `support/`, in an order in which they can be defined."""
    definitions: dict[str, Definition] = {}

    def load(path: Path, loaded: set[Path]) -> None:
        if path in loaded:
            return
        loaded.add(path)
        text = path.read_text(encoding="utf-8")
        lines, done = text.splitlines(keepends=True), 0
        for statement in ast.parse(text).body:
            own, done = (
                "".join(lines[done : statement.end_lineno]).strip(),
                statement.end_lineno or 0,
            )
            if isinstance(statement, ast.ImportFrom) and str(statement.module).startswith(
                "codemods."
            ):
                load(LIBRARY / f"{str(statement.module).rpartition('.')[2]}.py", loaded)
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                package = getattr(statement, "module", "")
                for alias in statement.names:
                    line = str(Import(package, alias.name, alias.asname or alias.name))
                    definitions[bound_name(alias)] = Definition(line, frozenset(), True)
            else:
                uses = frozenset(name.id for name in walk(statement, ast.Name))
                own = re.sub(r"  # (type: ignore|noqa).*", "", own)
                definitions.update(
                    dict.fromkeys(defined_by(statement), Definition(own, uses, False))
                )

    loaded: set[Path] = {LIBRARY / "__init__.py"}
    for path in sorted(LIBRARY.glob("*.py")):
        load(path, loaded)
    return definitions


def defined_by(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef() | ast.ClassDef():
            return [statement.name]
        case ast.Import() | ast.ImportFrom():
            return [bound_name(alias) for alias in statement.names]
        case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
            return [name]
    return []


def needed(names: Iterable[str], present: set[str]) -> dict[str, Definition]:
    """The definitions of these names and of all that they use, but for those already present."""
    wanted = [name for name in dict.fromkeys(names) if name not in present]
    for name in wanted:
        wanted += sorted(library()[name].uses & library().keys() - present - set(wanted))
    return {name: definition for name, definition in library().items() if name in wanted}


def extended(path: Path, existing: Source | None, names: Iterable[str]) -> Source:
    """The support module with these names and all that they need. What it holds already stays."""
    source = existing or Source(path, f"{HEADER}\n".encode())
    body = ast.parse(source.text).body
    present = {name for statement in body for name in defined_by(statement)}
    new = list(needed(names, present).values())
    imports = sorted((d.text for d in new if d.is_import), key=_import_order)
    old_imports = [s for s in body if isinstance(s, ast.Import | ast.ImportFrom)]
    last = (old_imports or body)[-1 if old_imports else 0]
    at = source.offset(last.end_lineno or 1, last.end_col_offset or 0)
    head = _import_block(imports, follows_imports=bool(old_imports))
    tail = "".join(f"\n\n{d.text}\n" for d in new if not d.is_import)
    end = len(source.text)
    return source.edited(
        [Splice(at, at, head), Splice(end, end, "\n" * (source.text[-1] != "\n") + tail)]
    )


def _import_order(line: str) -> tuple[bool, bool, str]:
    return (
        line.split()[1].partition(".")[0] not in sys.stdlib_module_names,
        line.startswith("from"),
        line,
    )


def _import_block(lines: list[str], follows_imports: bool) -> str:
    groups = ("\n".join(group) for _, group in groupby(lines, lambda line: _import_order(line)[0]))
    return ("\n" if follows_imports else "\n\n") + "\n\n".join(groups) if lines else ""
