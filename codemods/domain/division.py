"""The divisions whose result may differ between Python 2 and 3."""

import ast

from codemods.infer.models.kinds import Kind, listed, may_be, operands
from codemods.infer.solver import infer, search
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.project import Module
from codemods.syntax.tree import dotted, last_name, parent


def divisions_that_may_change(module: Module) -> list[ast.BinOp | ast.AugAssign]:
    futures = (s for s in module.nodes(ast.ImportFrom) if s.module == "__future__")
    if any(alias.name == "division" for statement in futures for alias in statement.names):
        return []
    sides: dict[ast.BinOp | ast.AugAssign, list[ast.expr]] = {
        **{node: [node.left, node.right] for node in module.nodes(ast.BinOp)},
        **{node: [node.value] for node in module.nodes(ast.AugAssign)},
    }
    divisions = (node for node in sides if isinstance(node.op, ast.Div))
    return [node for node in divisions if not any(map(_is_never_whole, sides[node]))]


def _is_never_whole(operand: ast.expr) -> bool:
    return infer(operand).must(_has_fractions)


def _has_fractions(origin: Value) -> bool:
    terms = (found.node for found in search(origin, operands))
    names = (last_name(term.func) for term in terms if isinstance(term, ast.Call))
    return may_be(origin, Kind.FLOAT | Kind.TENSOR) or not listed("fractional").isdisjoint(names)


def is_a_count(division: ast.AST) -> bool:
    """Whether the result reaches `range`, which refused floats in Python 2 too."""
    takers = (parent(use) for use in uses(division))
    return any(isinstance(t, ast.Call) and dotted(t.func) == "range" for t in takers)
