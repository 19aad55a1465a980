"""Every place where a file names something of a library's."""

import ast
from collections.abc import Iterator
from functools import cache
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from codemods.api.aliases import canonical, is_tensorflow, symbols
from codemods.api.snapshot import TODAY
from codemods.project.names import External, externals, meanings
from codemods.project.project import Module, Near, Project
from codemods.project.queries import query, summary
from codemods.syntax.tree import call_of, parent


class Reference(NamedTuple):
    """A whole dotted name, or one name in an import statement."""

    node: ast.Name | ast.Attribute | ast.alias
    name: str
    imported: str
    via: ast.alias
    """The import that it comes through, which may be in another file."""
    missing: str | None
    """The first part of the name that today's TensorFlow lacks."""


@cache
def _missing(name: str, imported: str, module: str | None) -> str | None:
    if not is_tensorflow(name):
        return None
    symbol = TODAY.get(module) if module else None
    if symbol and symbol.kind == "namespace":
        return module
    return TODAY.missing_part(name, imported)


@query
def references(module: Module) -> list[Reference]:
    found = [*_in_imports(module), *_in_expressions(module)]
    return sorted(found, key=attrgetter("node.lineno", "node.col_offset"))


@summary
def library_names(module: Module) -> set[str]:
    return {reference.name for reference in references(module)}


@summary
def library_names_in(project: Project, group: frozenset[Path]) -> set[str]:
    return set().union(*map(library_names, project.modules_in(group)))


def _in_imports(module: Module) -> Iterator[Reference]:
    for alias in module.nodes(ast.alias):
        if any(external.via is alias for external in externals(alias)):
            package = getattr(parent(alias), "module", None)
            name = f"{package}.{alias.name}".removesuffix(".*") if package else alias.name
            yield Reference(alias, name, name, alias, _missing(name, name, package or name))


def _in_expressions(module: Module) -> Iterator[Reference]:
    names = module.imported_names
    roots = module.nodes(ast.Name) if "*" in names else chain(*map(module.reads, names))
    for root in roots:
        if type(root.ctx) is ast.Load and meanings(root):
            node, found = _whole_name(root)
            if found:
                name, imported, via = _working_one(found) if found[1:] else found[0]
                yield Reference(node, name, imported, via, _missing(name, imported, None))


def _whole_name(root: ast.Name) -> tuple[ast.Name | ast.Attribute, list[External]]:
    """Extend a name over its attributes, as far as the library's object and no further."""
    node: ast.Name | ast.Attribute = root
    while True:
        found, above = externals(node), parent(node)
        if type(above) is not ast.Attribute or type(above.ctx) is not ast.Load:
            return node, found
        for external in found:
            if _is_leaf(external.name):
                return node, found
        node = above


@cache
def _is_leaf(name: str) -> bool:
    kinds = {symbol.kind for symbol in symbols(name)}
    return bool(kinds) and kinds <= {"function", "value", "method"} and ".contrib." not in name


def _working_one(found: list[External]) -> External:
    """Of a name's several imports, the one that a fallback would end with."""
    return next((e for e in found if not _missing(e.imported, e.imported, None)), found[0])


def references_to(project: Project, *names: str, near: Near = None) -> list[Reference]:
    """Every mention of these library objects, outside import statements."""
    wanted = set(map(canonical, names))
    aliases = (a for n in names for s in symbols(n) for a in s.names + s.import_only)
    words = sorted({alias.rpartition(".")[2] for alias in [*names, *aliases]})
    modules = dict.fromkeys(m for word in words for m in project.mentioning(word, near))
    naming = (m for m in modules if not wanted.isdisjoint(map(canonical, library_names(m))))
    found = (reference for module in naming for reference in references(module))
    return [r for r in found if canonical(r.name) in wanted and not isinstance(r.node, ast.alias)]


def calls_to(project: Project, *names: str, near: Near = None) -> list[ast.Call]:
    mentions = references_to(project, *names, near=near)
    return [call for reference in mentions if (call := call_of(reference.node))]
