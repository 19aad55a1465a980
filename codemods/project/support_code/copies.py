"""Recognises the support code that `fix` has put into a project, as a module or as a cell."""

import ast
from typing import cast

from codemods.api.carried import shipped_name
from codemods.project.names import meanings
from codemods.project.project import Module
from codemods.project.queries import summary
from codemods.project.support_code.marks import has_support_header, is_support_module
from codemods.sources.notebook import Notebook
from codemods.syntax.tree import module_of, span


@summary
def is_support_file(module: Module) -> bool:
    return is_support_module(module.source)


def is_support(node: ast.AST) -> bool:
    return is_support_file(module_of(node)) or is_in_support_cell(node)


def is_in_support_cell(node: ast.AST) -> bool:
    module = module_of(node)
    if not isinstance(module.file, Notebook) or isinstance(node, ast.Module):
        return False
    return has_support_header(cast(Notebook, module.source).cell_at(span(node)[0]).code)


def support_name(node: ast.AST) -> str | None:
    """The name in `support/` of what this refers to, if it is support code."""
    for meaning in meanings(node):
        if isinstance(meaning, ast.FunctionDef | ast.ClassDef):
            return shipped_name(meaning.name) if is_support(meaning) else None
    return None
