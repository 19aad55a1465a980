"""Where a value goes: the reverse of `origins`."""

import ast
from collections.abc import Callable, Iterator

from codemods.infer.callees import constructors, entered
from codemods.infer.callers import callers, handles
from codemods.infer.flows import MAX_STEPS, flows_to
from codemods.infer.records import record_fields
from codemods.infer.solver import infer
from codemods.infer.values import Reason, Value
from codemods.project.queries import memoized
from codemods.syntax.tree import (
    call_given,
    function_of,
    is_implied,
    module_of,
    parent,
    position,
)


@memoized
def uses(source: ast.AST) -> list[ast.expr]:
    """Every expression that may evaluate to this origin, be it a call, a function or a literal."""
    return uses_where(source, bool)


def uses_where(
    source: ast.AST, test: Callable[[ast.expr], object], steps: int = MAX_STEPS
) -> list[ast.expr]:
    """The uses that pass a cheap test. The others are spared the proof that they are uses."""
    found = _nearest_first(source, test, steps)
    return sorted(found, key=lambda node: (module_of(node).path, position(node)))


def _nearest_first(
    source: ast.AST, test: Callable[[ast.expr], object] = bool, steps: int = MAX_STEPS
) -> Iterator[ast.expr]:
    if isinstance(source, ast.FunctionDef) and source.name not in ("__init__", "__call__"):
        called = (f.site.node.func for f in callers(source) if isinstance(f.site.node, ast.Call))
        named = filter(test, dict.fromkeys([*called, *handles(source)]))
        return (use for use in named if not is_implied(use))
    reached = filter(test, flows_to(source, steps=steps).places)
    places = (place for place in reached if not is_implied(place) or place is source)
    return (place for place in places if infer(place).may(lambda found: found.node is source))


def final_uses(source: ast.AST) -> list[ast.expr]:
    """The uses that do something with the value, rather than hand it on within the project."""
    return [use for use in uses(source) if not _is_handed_on(use)]


def is_only_used(source: ast.AST, allowed: Callable[[ast.expr], bool]) -> bool:
    """Whether all the final uses pass a test. The search stops at the first that does not."""
    if flows_to(source).gap is Reason.BUDGET:
        return False
    return all(allowed(use) or _is_handed_on(use) for use in _nearest_first(source))


def _is_handed_on(use: ast.expr) -> bool:
    above = parent(use)
    if isinstance(above, ast.Assign):
        return all(isinstance(target, ast.Name | ast.Attribute) for target in above.targets)
    if isinstance(above, ast.Return | ast.Lambda):
        function = function_of(use)
        return bool(function and callers(function))
    if call := call_given(use):
        return bool(entered(Value(call)) or constructors(Value(call)) or record_fields(Value(call)))
    return isinstance(above, ast.IfExp) and above.test is not use
