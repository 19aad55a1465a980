"""Whether code runs inside a loop or branch of the graph, which may be a caller's."""

import ast

from codemods.domain.graphs.tracing import graph_control_flow, is_traced, places_that_run
from codemods.syntax.tree import call_given, function_of, last_name


def is_in_graph_block(node: ast.AST) -> bool:
    return graph_control_flow(node) is not None or is_called_in_graph_block(node)


def is_called_in_graph_block(node: ast.AST) -> bool:
    functions = [function_of(node)]
    for function in filter(None, functions):
        places = list(filter(is_traced, places_that_run(function)))
        if any(graph_control_flow(place) or _is_given_as_block(place) for place in places):
            return True
        functions += set(map(function_of, places)).difference(functions)
    return False


def _is_given_as_block(place: ast.AST) -> bool:
    taker = None if isinstance(place, ast.Call) else call_given(place)
    return taker is not None and last_name(taker.func) in ("while_loop", "cond")
