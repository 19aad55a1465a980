"""Whether several calls share one array. Made inside, it starts empty for each of them."""

import ast

from codemods.domain.graphs.array_routes import Route
from codemods.domain.graphs.obstacles import Immovable
from codemods.domain.graphs.tensor_arrays import write_to
from codemods.infer import infer
from codemods.infer.callers import all_callers
from codemods.infer.calls import Call
from codemods.infer.values import Value
from codemods.syntax.implied import Each
from codemods.syntax.scopes import COMPREHENSIONS
from codemods.syntax.tree import ancestors, contains, function_of, last_name


def assumption(route: Route) -> str | None:
    if not _is_shared(route):
        return None
    writes = [Call(write) for write in map(write_to, route.uses) if write]
    if not writes or not all(map(_counts_from_zero, writes)):
        raise Immovable("several calls may add to it")
    return "no call relies on what an earlier call left in the array"


def _is_shared(route: Route) -> bool:
    if not route.parameters:
        return not _runs_once(route.function.body[0], route.holders[0], set())
    if len({binding for _, binding in route.reads}) < len(route.reads):
        return True
    return not all(_runs_once(read, binding, set()) for read, binding in route.reads)


def _runs_once(place: ast.AST, binding: ast.AST, seen: set[ast.AST]) -> bool:
    """Whether the place is reached at most once for each time that the binding is made."""
    function = function_of(place)
    for above in ancestors(place):
        if above is function:
            break
        is_loop = isinstance(above, (ast.For, ast.While, *COMPREHENSIONS))
        if is_loop and not contains(above, binding):
            return False
    if function is None or function is function_of(binding):
        return True
    frames, gap = all_callers(function)
    if len(frames) != 1 or gap or function in seen:
        return False
    return _runs_once(frames[0].calls[-1].node, binding, {*seen, function})


def _counts_from_zero(write: Call) -> bool:
    """Whether the index is the `i` of `for i in tf.range(n)`."""
    index = write.argument("index", position=0)
    return index is not None and infer(index).must(_is_count)


def _is_count(index: Value) -> bool:
    match index.node:
        case Each(ast.Call(func, [_] | [ast.Constant(0), _])):
            return last_name(func) == "range"
    return False
