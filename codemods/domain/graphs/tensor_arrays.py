"""Where a `TensorArray` was made, and where it goes. Each write returns the array anew."""

import ast

from codemods.domain.graphs.tracing import places_that_run
from codemods.infer.calls import Call, as_call
from codemods.infer.solver import search
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import self_parameter
from codemods.syntax.tree import call_of, enclosing, function_of, module_of, parent

WRITES = ("write", "unstack", "scatter", "split")


def constructors_of(array: Value) -> list[Call]:
    """The `tf.TensorArray(...)` calls that may have made this array."""
    module = module_of(array.node)
    if not module.project.mentioning("TensorArray", near=module):
        return []
    calls = map(as_call, search(array, _before_write))
    return [call for call in calls if call and call.calls("tensorflow.TensorArray")]


def _before_write(array: Value) -> list[Value]:
    if isinstance(array.node, ast.arg):
        return _loop_variables(array.node)
    call = as_call(array)
    return [call.receiver] if call and call.receiver and call.method in WRITES else []


def _loop_variables(parameter: ast.arg) -> list[Value]:
    """What `tf.while_loop` first gives to this parameter of its body."""
    body = function_of(parameter)
    if body is None or parameter not in body.args.args:
        return []
    takers = (as_call(enclosing(place, ast.Call)) for place in places_that_run(body))
    starts = (c.argument("loop_vars") for c in takers if c and c.calls("tensorflow.while_loop"))
    place = body.args.args.index(parameter) - bool(self_parameter(body))
    return [start.item(place) for start in starts if start]


def uses_across_writes(constructor: ast.Call) -> list[ast.expr]:
    """The expressions that may be this array, before or after any write."""
    found = dict.fromkeys(uses(constructor))
    pending = list(found)
    while pending:
        if write := write_to(pending.pop()):
            fresh = [use for use in uses(write) if use not in found]
            found |= dict.fromkeys(fresh)
            pending += fresh
    return list(found)


def write_to(array: ast.expr) -> ast.Call | None:
    """The call, if the expression is the `array` of `array.write(...)`."""
    method = parent(array)
    return call_of(method) if isinstance(method, ast.Attribute) and method.attr in WRITES else None
