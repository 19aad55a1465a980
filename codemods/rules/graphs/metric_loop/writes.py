"""Writes to a `TensorArray`, and what becomes of their results."""

import ast

from codemods.domain.graphs.tensor_arrays import WRITES
from codemods.domain.graphs.tracing import entry_at, graph_control_flow
from codemods.infer.callers import callers
from codemods.infer.values import returned
from codemods.syntax.assignments import assigned
from codemods.syntax.reaching import definitions, reads_of
from codemods.syntax.tree import call_of, dotted, function_of, parent, scope_of, walk


def array_of(write: ast.expr) -> ast.expr:
    """The `array` of `array.write(0, a).write(1, b)`."""
    match write:
        case ast.Call(func=ast.Attribute(value=inner, attr=method)) if method in WRITES:
            return array_of(inner)
    return write


def is_marked_used(write: ast.Call) -> bool:
    return getattr(parent(write), "attr", None) == "mark_used"


def dropping(write: ast.Call) -> ast.stmt | None:
    """The statement, if it does nothing with the write's result."""
    whole = call_of(parent(write) or write) if is_marked_used(write) else write
    match statement := parent(whole or write):
        case ast.Expr():
            return statement
        case ast.Assign(targets=[ast.Name("_") as target]) if not reads_of(target):
            return statement
    return None


def can_be_rebound(array: ast.expr) -> bool:
    """Whether everything that reads the array later would see an assignment to this expression."""
    if isinstance(array, ast.Name):
        bindings = definitions(array)
        is_local = all(scope_of(binding) is scope_of(array) for binding in bindings)
        return is_local and all(_is_sole_holder(binding, array) for binding in bindings)
    if dotted(array):
        return dotted(array) in scope_of(array).bindings
    match array:
        case ast.Subscript(value=ast.Name() as holder, slice=index):
            is_followed = isinstance(index, ast.Constant) or not graph_control_flow(array)
            made = [assigned(binding) for binding in definitions(holder)]
            is_own = all(isinstance(m, ast.List | ast.ListComp | ast.Dict) for m in made)
            return is_followed and is_own and not walk(index, ast.Call)
    return False


def _is_sole_holder(binding: ast.AST, array: ast.Name) -> bool:
    if isinstance(binding, ast.arg):
        return _reaches_the_caller(array)
    is_copied = any(isinstance(parent(read), ast.Assign) for read in reads_of(binding))
    value = assigned(binding)
    made = value.value if isinstance(value, ast.Subscript) else value
    return (
        isinstance(made, ast.Call | ast.Tuple | ast.ListComp | ast.GeneratorExp) and not is_copied
    )


def _reaches_the_caller(array: ast.Name) -> bool:
    """A helper that is given the array must return it, and its callers must take it."""
    function = function_of(array)
    if function is None or entry_at(function):
        return True
    results = [getattr(result, "elts", [result]) for result in returned(function)]
    is_returned = results and all(array.id in map(dotted, group) for group in results)
    calls = (frame.calls[-1].node for frame in callers(function))
    return bool(is_returned) and not any(isinstance(parent(call), ast.Expr) for call in calls)
