"""Adds, retargets and removes imports."""

import ast
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from codemods.api.snapshot import TODAY
from codemods.project.names import externals
from codemods.project.project import Module
from codemods.rewrite.spelling import Import
from codemods.rewrite.statements import (
    changed_list,
    has_own_lines,
    header_imports,
    insertion_at_top,
)
from codemods.rewrite.style import indent_unit, indentation_at, line_end, line_start
from codemods.sources.source import Splice
from codemods.syntax.scopes import bound_name
from codemods.syntax.tree import module_of, span, text_of

ImportStatement = ast.Import | ast.ImportFrom


def added_imports(
    module: Module, imports: Collection[Import], own: set[Import], busy: Collection[ast.AST]
) -> Iterator[Splice]:
    """Put each new import with its kind: the standard library, other libraries, or the project."""
    text, header = module.source.text, header_imports(module)
    if not header:
        yield insertion_at_top(
            module, "\n".join(_statements([new], module) for new in sorted(imports))
        )
        return
    blocks = defaultdict[int, list[str]](list)
    extensible = [s for s in header if s not in busy and s.names[0].name != "*"]
    for new in _merged(sorted(imports)):
        line, package = _statements(new, module), new[0].package
        if new[0].either_way:
            blocks[3].append(line)
        elif existing := next((s for s in extensible if package and _package(s) == package), None):
            yield from changed_list(existing, added=[str(n).partition(" import ")[2] for n in new])
        else:
            blocks[2 if new[0] in own else _rank(package or new[0].name)].append(line)
    for rank, lines in sorted(blocks.items()):
        block = "\n".join(lines)
        if earlier := [statement for statement in header if _statement_rank(statement) <= rank]:
            end = line_end(text, span(earlier[-1])[1])
            gap = "\n" if _statement_rank(earlier[-1]) == rank else "\n\n"
            yield Splice(end, end, gap + block)
        else:
            start = line_start(text, span(header[0])[0])
            yield Splice(start, start, f"{block}\n\n")


def _merged(imports: list[Import]) -> list[list[Import]]:
    groups: dict[str, list[Import]] = {}
    for new in imports:
        groups.setdefault(f"from {new.package}" if new.package else new.name, []).append(new)
    return list(groups.values())


def _statements(group: list[Import], module: Module) -> str:
    if not group[0].either_way:
        return _line(group)
    relative, indent = (
        [replace(new, package=f".{new.package}") for new in group],
        indent_unit(module),
    )
    return f"if __package__:\n{indent}{_line(relative)}\nelse:\n{indent}{_line(group)}"


def _line(group: list[Import]) -> str:
    return ", ".join([str(group[0]), *(str(new).partition(" import ")[2] for new in group[1:])])


def _package(statement: ImportStatement) -> str | None:
    if isinstance(statement, ast.Import):
        return None
    return "." * statement.level + (statement.module or "")


def _rank(name: str) -> int:
    return 0 if name.partition(".")[0] in sys.stdlib_module_names else 1


def _statement_rank(statement: ImportStatement) -> int:
    found = [e for e in externals(statement.names[0]) if e.via is statement.names[0]]
    return _rank(found[0].name) if found else 2


def changed_import(
    statement: ImportStatement, targets: dict[ast.alias, str | None]
) -> list[Splice]:
    """Point some of the statement's names at new targets, and remove those whose target is None."""
    text, (start, end) = module_of(statement).source.text, span(statement)
    moved = [_importing(new, alias, statement) for alias, new in targets.items() if new]
    lines = list(map(_line, _merged(moved)))
    separator = f"\n{indentation_at(text, start)}" if has_own_lines(statement) else "; "
    if len(targets) < len(statement.names):
        return [*changed_list(statement, targets), Splice(end, end, separator.join(["", *lines]))]
    package = _package(statement) or ""
    if _only_the_package_changes(statement, moved) and package in text_of(statement):
        at = text.index(package, start + len("from"))
        return [Splice(at, at + len(package), moved[0].package)]
    return [Splice(start, end, separator.join(lines))]


def _importing(target: str, alias: ast.alias, statement: ImportStatement) -> Import:
    package, _, name = target.rpartition(".")
    if target.startswith(".") and not package.strip("."):
        package += "."
    if alias.name == "*":
        return Import(target, "*", "*")
    if (
        isinstance(statement, ast.Import)
        and not alias.asname
        and target.partition(".")[0] == alias.name.partition(".")[0]
    ):
        return Import("", target, target)
    is_importable = (symbol := TODAY.get(target)) and symbol.kind == "module"
    if not package or (isinstance(statement, ast.Import) and is_importable):
        return Import("", target, bound_name(alias))
    return Import(package, name, bound_name(alias))


def _only_the_package_changes(statement: ImportStatement, moved: list[Import]) -> bool:
    same_names = sorted(new.name for new in moved) == sorted(a.name for a in statement.names)
    packages = {new.package for new in moved}
    return bool(_package(statement)) and same_names and len(packages) == 1 and all(packages)
