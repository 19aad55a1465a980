"""One metric can stand in for all only if none is still held when the next is made."""

import ast

from codemods.domain.graphs.tracing import entry_at
from codemods.infer.callers import callers
from codemods.infer.uses import uses
from codemods.rules.graphs.metric_loop.targets import is_local
from codemods.syntax.tree import (
    call_of,
    contains,
    dotted,
    enclosing,
    function_of,
    last_name,
    parent,
    position,
    statement_of,
)


def escapes(made: ast.expr, constructor: ast.Call) -> bool:
    statement = statement_of(constructor)
    later = (
        u for u in uses(constructor) if not (isinstance(u, ast.Call) and contains(statement, u))
    )
    return any(_is_kept(use, made, constructor) for use in later)


def _is_kept(use: ast.expr, made: ast.expr, constructor: ast.Call) -> bool:
    above, is_beside = parent(use), function_of(use) is function_of(made)
    match above:
        case ast.Assign(targets):
            is_copied = is_beside and dotted(use) is not None
            return is_copied or (use is not made and not all(map(is_local, targets)))
        case ast.Call(func):
            return last_name(func) in ("append", "insert", "add")
        case ast.Tuple() | ast.List() | ast.Dict():
            above = parent(above)
    is_returned = isinstance(above, ast.Return) and is_beside and made is constructor
    return is_returned and not _has_one_taker(constructor)


def _has_one_taker(constructor: ast.Call) -> bool:
    """Whether a metric that is returned goes to one caller, which only asks it for results."""
    function = function_of(constructor)
    if function is None or entry_at(function) or len(callers(function)) != 1:
        return False
    call = callers(function)[0].calls[-1].node
    place = enclosing(call, ast.For, ast.While) or function_of(call)
    outside = (use for use in uses(constructor) if function_of(use) is not function)
    return all(
        place and contains(place, use) and position(use) > position(call) and _is_only_asked(use)
        for use in outside
    )


def _is_only_asked(metric: ast.expr) -> bool:
    return isinstance(parent(metric), ast.Attribute) or call_of(metric) is not None
