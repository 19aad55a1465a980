"""Values that can be worked out without running the program."""

import ast
import operator
from collections.abc import Callable
from enum import Enum
from itertools import pairwise
from typing import Any

from codemods.analysis.assignments import later_additions
from codemods.analysis.facts import memoized
from codemods.analysis.origins import origins
from codemods.analysis.tree import ancestors
from codemods.analysis.values import Value

MAX_DEPTH = 12
EVALUATED = (ast.Constant, ast.Tuple, ast.List, ast.BinOp, ast.UnaryOp)
ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
}


class Unknown(Enum):
    UNKNOWN = "unknown"


UNKNOWN = Unknown.UNKNOWN


def constant(value: Value | ast.AST | None) -> Any:
    """The one value that an expression always has, or UNKNOWN.

    Lists come back as tuples, and their items may be UNKNOWN each.
    """
    return UNKNOWN if value is None else _constant(value, 0)


def is_skipped(value: Value) -> bool:
    """Whether the value lies in a branch that the call which leads to it does not take."""
    path = [value.node, *ancestors(value.node)] if value.frame else []
    for below, above in pairwise(path):
        if isinstance(above, ast.If | ast.IfExp) and below is not above.test:
            is_first = below in above.body if isinstance(above.body, list) else below is above.body
            if _outcome(value.at(above.test)) is (not is_first):
                return True
    return False


def _outcome(test: Value) -> bool | None:
    match test.node:
        case ast.Compare(left, [ast.Is() | ast.IsNot() | ast.Eq() | ast.NotEq() as op], [right]):
            sides = constant(test.at(left)), constant(test.at(right))
            is_known = "UNKNOWN" not in repr(sides)
            return (sides[0] == sides[1]) == isinstance(op, ast.Is | ast.Eq) if is_known else None
    return None if (known := constant(test)) is UNKNOWN else bool(known)


@memoized
def _constant(value: Value | ast.AST, depth: int) -> Any:
    found = origins(value)
    if depth > MAX_DEPTH or not all(isinstance(one.node, EVALUATED) for one in found):
        return UNKNOWN
    results = (_evaluate(one, depth + 1) for one in found)
    first = next(results)
    return first if first is UNKNOWN or all(repr(r) == repr(first) for r in results) else UNKNOWN


def _evaluate(value: Value, depth: int) -> Any:
    def part(node: ast.AST) -> Any:
        return _constant(value.at(node), depth)

    match value.node:
        case ast.Constant(value=literal):
            return literal
        case ast.Tuple(elts=items) | ast.List(elts=items) if not later_additions(value.node):
            groups = [part(i.value) if isinstance(i, ast.Starred) else (part(i),) for i in items]
            return sum(groups, ()) if all(isinstance(g, tuple) for g in groups) else UNKNOWN
        case ast.BinOp(left=left, op=op, right=right):
            return UNKNOWN if part(left) is UNKNOWN else _apply(op, part(left), part(right))
        case ast.UnaryOp(op=op, operand=operand):
            return _apply(op, part(operand))
    return UNKNOWN


def _apply(op: ast.AST, *operands: Any) -> Any:
    is_huge = isinstance(op, ast.Mult) and any(isinstance(o, str | bytes | tuple) for o in operands)
    is_huge = is_huge and any(isinstance(o, int) and o > 1000 for o in operands)
    if UNKNOWN in operands or type(op) not in ARITHMETIC or is_huge:
        return UNKNOWN
    try:
        return ARITHMETIC[type(op)](*operands)
    except (TypeError, ArithmeticError):
        return UNKNOWN
