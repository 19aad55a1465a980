"""The definitions in `support/` as text, with what each needs."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path
from symtable import SymbolTable, symtable

from codemods.api.carried import SUPPORT, statements_in, support_files
from codemods.project.project import Module
from codemods.project.queries import query
from codemods.syntax.reaching import definitions as bindings_of
from codemods.syntax.scopes import bound_name

VERSION_TEST = "_OLDEST_KERAS"
"""The definition that refuses an older Keras. Whatever uses Keras brings it along."""


@dataclass(frozen=True)
class Definition:
    text: str
    statement: ast.stmt

    @property
    def is_import(self) -> bool:
        return isinstance(self.statement, ast.Import | ast.ImportFrom)

    @cached_property
    def uses(self) -> frozenset[str]:
        table = symtable(f"from __future__ import annotations\n{self.text}", "support", "exec")
        names = frozenset([*_globals_in(table), *_types_of_fields(self.statement)])
        return names | {VERSION_TEST} if "keras" in names else names

    @property
    def follows(self) -> frozenset[str]:
        """Those of `uses` that come before it, and that running it may therefore need."""
        earlier = takewhile(lambda name: library()[name] is not self, library())
        return self.uses.intersection(earlier)


@cache
def library() -> dict[str, Definition]:
    """Every top-level name in `support/`, in an order in which they can be defined."""
    definitions: dict[str, Definition] = {}

    def load(path: Path, loaded: set[Path]) -> None:
        if path in loaded:
            return
        loaded.add(path)
        lines, done = path.read_text(encoding="utf-8").splitlines(keepends=True), 0
        for statement in statements_in(path):
            own, done = (
                "".join(lines[done : statement.end_lineno]).strip(),
                statement.end_lineno or 0,
            )
            if isinstance(statement, ast.ImportFrom) and str(statement.module).startswith(
                "codemods."
            ):
                load(
                    SUPPORT.joinpath(*str(statement.module).split(".")[2:]).with_suffix(".py"),
                    loaded,
                )
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                start = f"from {statement.module} " if isinstance(statement, ast.ImportFrom) else ""
                for alias in statement.names:
                    line = f"{start}import {ast.unparse(alias)}"
                    definitions[bound_name(alias)] = Definition(line, statement)
            elif isinstance(statement, ast.If):
                test = f"{definitions[VERSION_TEST].text}\n{own}"
                definitions[VERSION_TEST] = Definition(test, statement)
            else:
                definition = Definition(re.sub(r"  # (type: ignore|noqa).*", "", own), statement)
                definitions.update(dict.fromkeys(defined_by(statement), definition))

    loaded: set[Path] = set()
    for path in support_files():
        load(path, loaded)
    return definitions


def _types_of_fields(statement: ast.stmt) -> Iterator[str]:
    """Other type hints are left out of a copy, so they bring nothing along."""
    for field in statement.body if isinstance(statement, ast.ClassDef) else [statement]:
        if isinstance(field, ast.AnnAssign):
            yield from (name.id for name in ast.walk(field.annotation) if type(name) is ast.Name)


def _globals_in(scope: SymbolTable) -> Iterator[str]:
    """A local variable brings no definition along, though one may share its name."""
    is_function = scope.get_type() == "function"
    read = (symbol for symbol in scope.get_symbols() if symbol.is_referenced())
    yield from (symbol.get_name() for symbol in read if symbol.is_global() or not is_function)
    for inner in scope.get_children():
        yield from _globals_in(inner)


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


def undefined_in(copy: Module, names: set[str]) -> set[str]:
    """Those of these names that a project's copy lacks, and the ones that it needs itself."""
    if "*" in copy.scope.bindings or "__getattr__" in copy.scope.bindings:
        return set()
    return (names - copy.scope.bindings.keys()) | _read_but_undefined(copy)


@query
def _read_but_undefined(copy: Module) -> set[str]:
    absent = library().keys() - copy.scope.bindings.keys()
    return {name for name in absent if not all(map(bindings_of, copy.reads(name)))}
