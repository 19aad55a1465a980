"""Changes made with LibCST, which is slow to import and is given one statement at a time."""

import ast
from collections.abc import Collection

import libcst

from codemods.analysis.tree import text_of


def without_names(statement: ast.Import | ast.ImportFrom, gone: Collection[ast.AST]) -> str:
    """The text of an import statement with only some of its names, laid out as before."""
    line = libcst.parse_statement(text_of(statement))
    assert isinstance(line, libcst.SimpleStatementLine)
    concrete = line.body[0]
    assert isinstance(concrete, libcst.Import | libcst.ImportFrom)
    assert not isinstance(concrete.names, libcst.ImportStar)
    pairs = zip(concrete.names, statement.names, strict=True)
    kept = [name for name, alias in pairs if alias not in gone]
    kept[-1] = kept[-1].with_changes(comma=concrete.names[-1].comma)
    return libcst.Module([]).code_for_node(concrete.with_changes(names=kept))
