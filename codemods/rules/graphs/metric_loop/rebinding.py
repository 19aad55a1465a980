"""Assignments like `loss, metric = helper(data, metric)`."""

import ast
from collections.abc import Iterator

from codemods.edits import Edit, code, delete, replace
from codemods.infer import infer
from codemods.infer.containers import contents
from codemods.infer.models.instances import METRIC, is_instance, is_unknown, is_within_reach
from codemods.infer.models.reach import may_reach
from codemods.infer.placement import is_pure, unused_name
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.syntax.reaching import definitions, reads_of
from codemods.syntax.tree import (
    contains,
    dotted,
    enclosing,
    function_of,
    module_of,
    position,
    scope_of,
)

METRIC_METHODS = ("update_state", "reset_state", "reset_states", "result")


def candidates(module: Module) -> Iterator[ast.Assign]:
    """The assignments in the loops and branches of functions, if a metric can be among them."""
    if is_within_reach(module, METRIC) or module.attributes("update_state"):
        for statement in module.nodes(ast.Assign):
            if function_of(statement) and enclosing(statement, ast.For, ast.While, ast.If):
                if any(_may_hold_metric(target, statement) for target in _targets(statement)):
                    yield statement


def _may_hold_metric(target: ast.expr, statement: ast.Assign) -> bool:
    """A cheap first test: it is bound again, and not by an operator or one of Keras's ops."""
    value = statement.value
    library = qualified(value.func) if isinstance(value, ast.Call) else None
    if isinstance(value, ast.BinOp) or ".ops." in (library or ""):
        return False
    bindings = scope_of(target).bindings.get(getattr(target, "id", ""), [])
    return len(bindings) > 1 or _passed_in(target, value) is not None


def metrics_bound_by(statement: ast.Assign) -> list[ast.expr]:
    """The targets that held a metric before the loop or branch, and are read again."""
    earlier = ((target, _earlier(target, statement)) for target in _targets(statement))
    return [target for target, value in earlier if value and is_metric(Value(value))]


def _earlier(target: ast.expr, statement: ast.Assign) -> ast.AST | None:
    if argument := _passed_in(target, statement.value):
        return argument
    if not isinstance(target, ast.Name) or len(scope_of(target).bindings.get(target.id, [])) < 2:
        return None
    block = enclosing(statement, ast.For, ast.While, ast.If) or statement
    rivals = (binding for read in reads_of(target) for binding in definitions(read))
    outer = next((b for b in rivals if position(b) < position(block)), None)
    # A metric that is made here is the other check's business.
    return (
        outer if outer and is_metric(Value(outer)) and not _is_made_in(statement, target) else None
    )


def _is_made_in(statement: ast.Assign, target: ast.expr) -> bool:
    places = (
        [found, *(found.frame.calls if found.frame else ())] for found in infer(Value(target))
    )
    return all(
        isinstance(way[0].node, ast.Call | ast.List | ast.Dict)
        and any(contains(statement, place.node) for place in way)
        for way in places
    )


def _targets(statement: ast.Assign) -> list[ast.expr]:
    return [part for target in statement.targets for part in getattr(target, "elts", [target])]


def _passed_in(target: ast.AST, call: ast.AST | None) -> ast.expr | None:
    if not isinstance(call, ast.Call):
        return None
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    return next((a for a in arguments if dotted(a) and dotted(a) == dotted(target)), None)


def is_updated(name: ast.expr) -> bool:
    """Whether the file calls a metric's method on something spelt like this."""
    return dotted(name) is not None and dotted(name) in _updated_names(module_of(name))


@memoized
def _updated_names(module: Module) -> set[str | None]:
    return {dotted(use.value) for name in METRIC_METHODS for use in module.attributes(name)}


def is_metric(value: Value) -> bool:
    """Whether the value is a metric, or a list, dict or named tuple of them."""
    if not may_reach(value.node, "metrics") and not module_of(value.node).attributes(
        "update_state"
    ):
        return False
    if is_instance(value, METRIC):
        return True
    if containers := list(filter(None, map(contents, infer(value)))):
        return any(is_instance(item, METRIC) for held in containers for item in held.at(None))
    unknown = [found.node for found in infer(value) if is_unknown(found)]
    names = {node.arg for node in unknown if isinstance(node, ast.arg)}
    return any(
        dotted(use.value) in names for use in module_of(value.node).attributes("update_state")
    )


def unbound(statement: ast.Assign, metrics: list[ast.expr]) -> list[Edit]:
    """The edits that leave these targets as they were before the statement."""
    if len(metrics) == len(_targets(statement)):
        if is_pure(statement.value):
            return [delete(statement)]
        return [replace(statement, code("{call}", call=statement.value))]
    is_taken = module_of(statement).reads("_") or "_" in scope_of(statement).declared
    unused = unused_name("_unused", statement) if is_taken else "_"
    return [replace(metric, unused) for metric in metrics]
