"""Recognises the cell of support code that `fix` puts into a notebook."""

import ast

from codemods.analysis.tree import module_of, span
from codemods.sources.notebook import Notebook
from codemods.support import is_support_module


def is_support_code(node: ast.AST) -> bool:
    source = module_of(node).source
    if not isinstance(source, Notebook) or isinstance(node, ast.Module):
        return False
    return is_support_module(source.cell_at(span(node)[0]).code)
