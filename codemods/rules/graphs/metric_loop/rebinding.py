"""Assignments like `loss, metric = helper(data, metric)`."""

import ast
from collections.abc import Iterator

from codemods.edits import Edit, code, delete, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.models.instances import METRIC, is_instance, is_unknown, is_within_reach
from codemods.infer.placement import is_pure, unused_name
from codemods.infer.solver import sources
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.project.records import fields_of
from codemods.syntax.assignments import assigned
from codemods.syntax.implied import Each
from codemods.syntax.reaching import definitions, reads_of
from codemods.syntax.tree import (
    contains,
    dotted,
    enclosing,
    function_of,
    last_name,
    module_of,
    position,
    scope_of,
)

METRIC_METHODS = ("update_state", "reset_state", "reset_states", "result")
MAX_STEPS = 200


def candidates(module: Module) -> Iterator[ast.Assign]:
    """The assignments in the loops and branches of functions, if a metric can be among them."""
    if is_within_reach(module, METRIC) or module.attributes("update_state"):
        for statement in module.nodes(ast.Assign):
            if function_of(statement) and enclosing(statement, ast.For, ast.While, ast.If):
                yield statement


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
    return outer if outer and not _is_made_in(statement, target) else None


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
    if is_instance(value, METRIC):
        return True
    for found in infer(value):
        if any(is_instance(found.at(field), METRIC) for field in _fields(found)):
            return True
        if isinstance(found.node, ast.List | ast.Tuple | ast.ListComp):
            return is_instance(found.each(), METRIC)
    unknown = [found.node for found in infer(value) if is_unknown(found)]
    names = {node.arg for node in unknown if isinstance(node, ast.arg)}
    return any(
        dotted(use.value) in names for use in module_of(value.node).attributes("update_state")
    )


def _fields(made: Value) -> list[ast.expr]:
    """What a dict, a named tuple or a dataclass is made of."""
    match made.node:
        case ast.Dict(values=values):
            return values
        case ast.Call(func, args, keywords) if not qualified(func) and _is_record(made, func):
            return [*args, *(keyword.value for keyword in keywords)]
    return []


def _is_record(made: Value, maker: ast.expr) -> bool:
    if cls := project_class(made):
        return bool(fields_of(cls))
    factories = (getattr(f.node, "func", f.node) for f in infer(made.at(maker)))
    return any(last_name(factory) in ("dict", "namedtuple") for factory in factories)


def is_handed_back(target: ast.expr) -> bool:
    """Whether, on every path, the target gets the very object that it already holds."""
    result = assigned(target)
    trail = [Value(result)] if result else []
    for value in trail:
        if dotted(value.node) == dotted(target) and _is_read_beside(value, target):
            continue
        earlier = sources(value)
        if not earlier or len(trail) > MAX_STEPS or isinstance(value.node, Each):
            return False
        trail += [source for source in earlier if source not in trail]
    return bool(trail)


def _is_read_beside(value: Value, target: ast.expr) -> bool:
    is_read = isinstance(getattr(value.node, "ctx", None), ast.Load)
    return is_read and scope_of(value.node) is scope_of(target)


def unbound(statement: ast.Assign, metrics: list[ast.expr]) -> list[Edit]:
    """The edits that leave these targets as they were before the statement."""
    if len(metrics) == len(_targets(statement)):
        if is_pure(statement.value):
            return [delete(statement)]
        return [replace(statement, code("{call}", call=statement.value))]
    is_taken = module_of(statement).reads("_") or "_" in scope_of(statement).declared
    unused = unused_name("_unused", statement) if is_taken else "_"
    return [replace(metric, unused) for metric in metrics]
