"""How each file names and imports its support code."""

import ast
from dataclasses import replace
from pathlib import Path

from codemods.project.project import Module
from codemods.project.support_code.imports import home_of, is_either_way
from codemods.project.support_code.library import library
from codemods.rewrite.spelling import Spelling, new_import
from codemods.syntax.scopes import bound_name
from codemods.syntax.tree import parent


def spell_support(name: str, module: Module) -> tuple[Spelling, Path]:
    """How a file refers to a piece of support code, and the module that must hold it.

    Classes are imported by name. Functions have plain names like `dense`, so they keep the prefix.
    """
    home = home_of(module)
    first, _, rest = name.partition(".")
    if first not in library():
        raise LookupError(f"there is no support code named {first}")
    by_name = full_support_name("", module), first
    is_free = first not in module.identifiers or _import_of(by_name, module)
    is_by_name = first[0].isupper() and is_free and not home.either_way
    wanted, text = (by_name, rest) if is_by_name else ((home.package, home.path.stem), name)
    if alias := _import_of(wanted, module):
        return Spelling(".".join(filter(None, [bound_name(alias), text])), alias), home.path
    needs = replace(new_import(*wanted, module), either_way=home.either_way)
    return Spelling(".".join(filter(None, [needs.alias, text])), needs=needs), home.path


def _import_of(wanted: tuple[str, str], module: Module) -> ast.alias | None:
    for alias in module.nodes(ast.alias):
        statement = parent(alias)
        source = "." * getattr(statement, "level", 0) + (getattr(statement, "module", "") or "")
        is_at_top = parent(statement or alias) is module.tree
        if (source, alias.name) == wanted and (is_at_top or is_either_way(alias)):
            return alias
    return None


def full_support_name(name: str, module: Module) -> str:
    """The dotted name by which a file imports a piece of support code, or with none the module."""
    path, package, _ = home_of(module)
    return f"{package}{'.' if package.strip('.') else ''}{path.stem}.{name}".removesuffix(".")
