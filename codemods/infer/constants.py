"""Values that can be worked out without running the program."""

import ast
import operator
from collections.abc import Callable, Iterable
from enum import Enum
from itertools import islice, pairwise, product
from typing import Any, NoReturn

from codemods.infer.containers import contents
from codemods.infer.models.python import builtin
from codemods.infer.solver import infer
from codemods.infer.values import Unknown, Value
from codemods.project.queries import memoized
from codemods.syntax.tree import ancestors

MAX_DEPTH, MAX_CONSTANTS, MAX_SIZE = 12, 16, 1000
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
}
CONVERSIONS: dict[str | None, Callable[..., Any]] = {
    "int": int,
    "float": float,
    "str": str,
    "bool": bool,
}
TEXT_METHODS = (
    "lower",
    "upper",
    "casefold",
    "strip",
    "lstrip",
    "rstrip",
    "removeprefix",
    "removesuffix",
)


class Undetermined(Enum):
    UNKNOWN = "unknown"

    def __bool__(self) -> NoReturn:
        raise TypeError("an unknown value is neither true nor false")


UNKNOWN = Undetermined.UNKNOWN


def constant(value: Value | ast.AST | None) -> Any:
    """The one value that an expression always has, or UNKNOWN: what a safe fix can rest on.

    Lists come back as tuples, and their items may be UNKNOWN each.
    """
    found = _asked(value)
    return found[0] if len(found) == 1 else UNKNOWN


def constants(value: Value | ast.AST | None) -> list[Any]:
    """The values that an expression is seen to have at times: what a finding can rest on."""
    return [found for found in _asked(value) if found is not UNKNOWN]


def may_be_true(value: Value | ast.AST | None) -> bool:
    """Whether a switch is seen to be on at times, or nothing of it is seen at all."""
    seen = constants(value)
    return value is not None and (any(seen) or not seen)


def is_whole(known: Any) -> bool:
    """Whether no part of a constant is UNKNOWN."""
    return all(map(is_whole, known)) if isinstance(known, tuple) else known is not UNKNOWN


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
            is_equal = sides[0] == sides[1]
            return is_equal == isinstance(op, ast.Is | ast.Eq) if is_whole(sides) else None
    return None if (known := constant(test)) is UNKNOWN else bool(known)


def _asked(value: Value | ast.AST | None) -> list[Any]:
    return [UNKNOWN] if value is None else _of_origins(infer(value), 0)


def _of_origins(origins: Iterable[Value], depth: int) -> list[Any]:
    found = (
        known
        for o in origins
        for known in ([UNKNOWN] if isinstance(o, Unknown) else _evaluated(o, depth))
    )
    distinct = list({repr(known): known for known in found}.values())  # True is not 1 here.
    return distinct if len(distinct) <= MAX_CONSTANTS else [*distinct[:MAX_CONSTANTS], UNKNOWN]


@memoized
def _evaluated(origin: Value, depth: int) -> list[Any]:
    def applied(function: Callable[..., Any], *parts: ast.AST) -> list[Any]:
        operands = []
        for part in parts:
            operands.append(_of_origins(infer(origin.at(part)), depth + 1))
            if operands[-1] == [UNKNOWN]:
                return [UNKNOWN]
        return [_apply(function, *given) for given in islice(product(*operands), MAX_SIZE)]

    match origin.node:
        case ast.Constant(literal):
            return [literal]
        case _ if depth > MAX_DEPTH:
            return [UNKNOWN]
        case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
            return applied(OPERATORS[type(op)], operand)
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            return applied(OPERATORS[type(op)], left, right)
        case ast.Call(func, [given], []) if builtin(func) in CONVERSIONS:
            return applied(CONVERSIONS[builtin(func)], given)
        case ast.Call(ast.Attribute(text, method), given, []) if method in TEXT_METHODS:
            return applied(getattr(str, method), text, *given)
        case ast.JoinedStr(pieces):
            return applied(lambda *texts: "".join(texts), *pieces)
        case ast.FormattedValue(inner, -1, None):
            return applied(lambda known: UNKNOWN if isinstance(known, tuple) else str(known), inner)
        case ast.List() | ast.Tuple() | ast.Subscript(slice=ast.Slice()) | ast.Call(ast.Name()):
            return [_items(origin, depth)]
    return [UNKNOWN]


def _items(origin: Value, depth: int) -> Any:
    held = contents(origin)
    if held is None or held.kind not in (list, tuple) or held.length is None:
        return UNKNOWN
    places: list[list[Value]] = [[] for _ in range(held.length)]
    for entry in held.entries:
        for place in places if entry.key is None else [places[int(entry.key)]]:
            place += infer(entry.value)
    options = (_of_origins(place, depth + 1) for place in places)
    return tuple(found[0] if len(found) == 1 else UNKNOWN for found in options)


def _apply(function: Callable[..., Any], *operands: Any) -> Any:
    if UNKNOWN in operands or (function is str and isinstance(operands[0], tuple)):
        return UNKNOWN
    sizes = [len(o) if isinstance(o, str | bytes | tuple) else None for o in operands]
    repeats = function is operator.mul and any(size is not None for size in sizes)
    if any(size and size > MAX_SIZE for size in sizes) or (
        repeats and any(type(o) is int and o > MAX_SIZE for o in operands)
    ):
        return UNKNOWN
    try:
        return function(*operands)
    except (TypeError, ValueError, ArithmeticError):
        return UNKNOWN
