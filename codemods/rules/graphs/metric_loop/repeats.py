"""Which expressions make a metric each time that they are traced."""

import ast

from codemods.domain.graphs.tracing import entry_at, places_that_run
from codemods.infer import infer
from codemods.infer.callers import callers
from codemods.infer.models.instances import METRIC, is_instance
from codemods.rules.graphs.metric_loop.targets import is_local, is_unpacked, parts_of
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import (
    Function,
    ancestors,
    contains,
    dotted,
    function_of,
    last_name,
    parent,
    statement_of,
    walk,
)

CONTAINERS = (ast.List, ast.Tuple, ast.Dict, ast.ListComp, ast.DictComp)
Guard = ast.If | ast.IfExp | ast.BoolOp


def made_on_every_call(constructor: ast.Call) -> list[ast.expr]:
    """The expressions that run the constructor whenever they are traced.

    A list or dict of metrics is one such expression. For a factory, each call to it is one.
    """
    return [made for made in _outermost(constructor, set()) if _is_traced_each_time(made, set())]


def _outermost(made: ast.expr, seen: set[Function]) -> list[ast.expr]:
    while isinstance(above := parent(made), CONTAINERS) and not is_unpacked(above):
        made = above
    function = function_of(made)
    if function is None or function in seen or entry_at(function):
        return [made]
    if not _is_factory(function, made):
        return [made]
    places = (frame.calls[-1].node for frame in callers(function))
    calls = (place for place in places if isinstance(place, ast.Call))
    return [found for call in calls for found in _outermost(call, {*seen, function})]


def _is_factory(function: Function, made: ast.expr) -> bool:
    """Whether all that the function does is to return the metric, or several metrics."""
    if isinstance(function, ast.Lambda):
        return function.body is made
    match function.body[bool(ast.get_docstring(function)) :]:
        case [ast.Return(value=result)]:
            return result is made and not _is_cached(function)
        case [*steps, ast.Return(ast.expr() as result)] if parent(made) in steps:
            names = {dotted(t) for step in steps for t in getattr(step, "targets", [step])}
            if None in names or names != set(map(dotted, parts_of(result))):
                return False
            return len(steps) == 1 or all(is_instance(part, METRIC) for part in parts_of(result))
    return False


def _is_traced_each_time(node: ast.AST, seen: set[Function]) -> bool:
    function = function_of(node)
    if function is None or function in seen or _runs_once(node, function):
        return False
    seen.add(function)
    if entry_at(function):
        return True
    return any(_is_traced_each_time(place, seen) for place in places_that_run(function))


def _runs_once(node: ast.AST, function: Function) -> bool:
    """Whether a cache, or a test like `if self.metric is None`, keeps later calls from the node."""
    if _is_cached(function) or getattr(function, "name", "") == "build":
        return True
    guards = (above for above in ancestors(node) if isinstance(above, Guard))
    return any(_skips_later_calls(guard) for guard in guards if contains(function, guard))


def _is_cached(function: Function) -> bool:
    decorators = getattr(function, "decorator_list", [])
    return any("cache" in (last_name(n) or "") for n in walk(decorators, ast.Name, ast.Attribute))


def _skips_later_calls(guard: Guard) -> bool:
    test = guard.values[0] if isinstance(guard, ast.BoolOp) else guard.test
    if parameter := _parameter_tested_for_none(test):
        return not any(isinstance(found.node, ast.Constant) for found in infer(parameter))
    tested = set(map(dotted, walk(test, ast.Name, ast.Attribute)))
    tested |= {f"self.{name.value!s}" for name in walk(test, ast.Constant)}  # As in `hasattr`.
    return not tested.isdisjoint(_kept_by(statement_of(guard)))


def _parameter_tested_for_none(test: ast.expr) -> ast.Name | None:
    match test:
        case (
            ast.Compare(ast.Name() as name, _, [ast.Constant(value=None)])
            | ast.UnaryOp(operand=ast.Name() as name)
            | (ast.Name() as name)
        ) if any(isinstance(binding, ast.arg) for binding in definitions(name)):
            return name
    return None


def _kept_by(statement: ast.stmt) -> set[str]:
    """What the statement assigns to that lasts beyond the call."""
    targets = walk(statement, ast.Name, ast.Attribute, ast.Subscript)
    kept = (t for t in targets if isinstance(vars(t)["ctx"], ast.Store) and not is_local(t))
    return set(filter(None, (dotted(t.value if isinstance(t, ast.Subscript) else t) for t in kept)))
