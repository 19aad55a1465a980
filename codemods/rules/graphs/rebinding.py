"""Assignments like `loss, metric = helper(data, metric)`."""

import ast
from collections.abc import Iterator

from codemods.analysis.assignments import Each, assigned
from codemods.analysis.instances import METRIC, is_instance, is_unknown
from codemods.analysis.placement import unused_name
from codemods.analysis.project import Module, memoized
from codemods.analysis.tree import dotted, function_of, module_of, scope_of, statement_of
from codemods.analysis.values import Value, origins, sources
from codemods.edits import Edit, code, replace

METRIC_METHODS = ("update_state", "reset_state", "reset_states", "result")
MAX_STEPS = 200


def candidates(module: Module) -> Iterator[ast.Assign]:
    """The assignments in functions whose call is given something that they also bind."""
    is_plausible = any(map(module.attributes, METRIC_METHODS))
    is_plausible = is_plausible or bool(module.project.mentioning("update_state", near=module))
    for statement in module.nodes(ast.Assign) if is_plausible else []:
        if isinstance(statement.value, ast.Call) and function_of(statement):
            if any(_passed_in(target, statement.value) for target in _targets(statement)):
                yield statement


def metrics_bound_by(statement: ast.Assign) -> list[ast.expr]:
    passed = ((target, _passed_in(target, statement.value)) for target in _targets(statement))
    return [target for target, argument in passed if argument and is_metric(Value(argument))]


def _targets(statement: ast.Assign) -> list[ast.expr]:
    return [part for target in statement.targets for part in getattr(target, "elts", [target])]


def _passed_in(target: ast.AST, call: ast.AST | None) -> ast.expr | None:
    arguments = [*getattr(call, "args", []), *(k.value for k in getattr(call, "keywords", []))]
    return next((a for a in arguments if dotted(a) and dotted(a) == dotted(target)), None)


def named_results(result: ast.expr) -> list[ast.expr]:
    parts = result.values if isinstance(result, ast.Dict) else getattr(result, "elts", [result])
    return [part for part in parts if dotted(part)]


def is_updated(name: ast.expr) -> bool:
    """Whether the file calls a metric's method on something spelt like this."""
    return dotted(name) in _updated_names(module_of(name))


@memoized
def _updated_names(module: Module) -> set[str | None]:
    return {dotted(use.value) for name in METRIC_METHODS for use in module.attributes(name)}


def is_metric(value: Value) -> bool:
    """Whether the value is a metric, or a list or dict of them."""
    if is_instance(value, METRIC):
        return True
    for found in origins(value):
        held = found.node.values if isinstance(found.node, ast.Dict) else []
        if any(is_instance(found.at(item), METRIC) for item in held):
            return True
        if isinstance(found.node, ast.List | ast.Tuple | ast.ListComp):
            return is_instance(found.each(), METRIC)
    unknown = [found.node for found in origins(value) if is_unknown(found)]
    names = {node.arg for node in unknown if isinstance(node, ast.arg)}
    return any(
        dotted(use.value) in names for use in module_of(value.node).attributes("update_state")
    )


def is_handed_back(target: ast.expr) -> bool:
    """Whether, on every path, the target gets the very object that the call was given."""
    statement = statement_of(target)
    assert isinstance(statement, ast.Assign)
    argument, result = _passed_in(target, statement.value), assigned(target)
    trail = [Value(result)] if result else []
    for value in trail:
        if value.node is argument:
            continue
        earlier = sources(value)
        if not earlier or len(trail) > MAX_STEPS or isinstance(value.node, Each):
            return False
        trail += [source for source in earlier if source not in trail]
    return bool(trail)


def unbound(statement: ast.Assign, metrics: list[ast.expr]) -> list[Edit]:
    """The edits that leave these targets as they were before the statement."""
    if len(metrics) == len(_targets(statement)):
        return [replace(statement, code("{call}", call=statement.value))]
    is_taken = module_of(statement).reads("_") or "_" in scope_of(statement).declared
    unused = unused_name("_unused", statement) if is_taken else "_"
    return [replace(metric, unused) for metric in metrics]
