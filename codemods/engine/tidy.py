"""Removes the imports and aliases that fixes have left unused."""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.relocation import is_exported
from codemods.edits import Edit, delete
from codemods.project.names import aliased, externals
from codemods.project.project import Module
from codemods.project.queries import query
from codemods.syntax.scopes import bound_name
from codemods.syntax.tree import parent, scope_of


@query
def leftovers(module: Module, once_read: frozenset[str]) -> list[Edit]:
    """Only what was in use before counts: imports that the author left unused are not ours."""
    unused = {name for name in once_read if not module.reads(name)}
    return [*_imports(module, unused), *_aliases(module, unused)]


def _imports(module: Module, unused: set[str]) -> Iterator[Edit]:
    for alias in module.nodes(ast.alias):
        is_optional = isinstance(parent(parent(alias) or alias), ast.Try | ast.ExceptHandler)
        if bound_name(alias) in unused and externals(alias) and not is_optional:
            yield from [] if is_exported(alias) else [delete(alias)]


def _aliases(module: Module, unused: set[str]) -> Iterator[Edit]:
    for statement in module.nodes(ast.Assign):
        target, *others = statement.targets
        if others or not isinstance(target, ast.Name) or target.id not in unused:
            continue
        is_attribute = isinstance(scope_of(target).node, ast.ClassDef)
        if aliased(target) and externals(statement.value) and not is_attribute:
            yield from [] if is_exported(target) else [delete(statement)]
