"""Recognises the support code that `fix` has put into a project, as a module or as a cell."""

import ast

from codemods.analysis.names import meanings
from codemods.analysis.support_marks import has_support_header, is_support_module
from codemods.analysis.tree import module_of, span
from codemods.api.carried import shipped_name
from codemods.sources.notebook import Notebook


def is_support(node: ast.AST) -> bool:
    return is_support_module(module_of(node).source) or is_in_support_cell(node)


def is_in_support_cell(node: ast.AST) -> bool:
    source = module_of(node).source
    if not isinstance(source, Notebook) or isinstance(node, ast.Module):
        return False
    return has_support_header(source.cell_at(span(node)[0]).code)


def support_name(node: ast.AST) -> str | None:
    """The name in `support/` of what this refers to, if it is support code."""
    for meaning in meanings(node):
        if isinstance(meaning, ast.FunctionDef | ast.ClassDef):
            return shipped_name(meaning.name) if is_support(meaning) else None
    return None
