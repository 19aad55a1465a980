"""Which code TensorFlow traces into a graph, where Python objects and tensors behave otherwise."""

import ast
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from codemods.infer.callees import functions
from codemods.infer.callers import callers, may_name
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.flows import flows_to
from codemods.infer.holding import RESULT, Path
from codemods.infer.models.instances import DATASET, LAYER, METRIC, MODEL, is_instance, is_unknown
from codemods.infer.models.kinds import TENSORS, may_be
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.classes import class_of_method, derives_from
from codemods.project.mentions import instantiations, mentions
from codemods.project.names import qualified, refers_to
from codemods.project.project import Module
from codemods.project.queries import current_query, memoized, query
from codemods.project.references import calls_to
from codemods.syntax.implied import Each
from codemods.syntax.tree import (
    Function,
    ancestors,
    call_given,
    call_of,
    contains,
    enclosing,
    function_of,
    last_name,
    module_of,
    walk,
)

MAX_REACHED = 48
COMPILE = "tensorflow.function"
KERAS_STEPS = {
    "train_step": MODEL,
    "test_step": MODEL,
    "predict_step": MODEL,
    "compute_loss": MODEL,
    "call": LAYER,
    "update_state": METRIC,
}
MAPPING_METHODS = ("map", "flat_map", "interleave", "filter")
CALLS_BACK = ("while_loop", "cond", "map_fn", "scan", "foldl", "run")


class Entry(NamedTuple):
    """A function at which tracing starts."""

    function: Function
    by: Literal["tf.function", "tf.data", "Keras"]


def is_traced(node: ast.AST) -> bool:
    function = function_of(node)
    return function is not None and any(map(entry_at, _leading_to(function)))


def entries_to(node: ast.AST) -> list[Entry]:
    """The traced functions from which this code is reached."""
    function = function_of(node)
    return _entries(function) if function else []


@memoized
def _entries(function: Function) -> list[Entry]:
    return [entry for found in _leading_to(function) if (entry := entry_at(found))]


def _leading_to(function: Function) -> Iterator[Function]:
    """The function, those that run it, and so on, nearest first."""
    reached = [function]
    for inner in islice(reached, MAX_REACHED):
        yield inner
        outer = (function_of(place) for place in places_that_run(inner))
        reached += [found for found in dict.fromkeys(outer) if found and found not in reached]


def places_that_run(function: Function) -> list[ast.AST]:
    """Its calls, and the places that hand it to `tf.cond`, `strategy.run` and the like."""
    handed = (use for use, call in _given(function) if last_name(call.node.func) in CALLS_BACK)
    return [*(frame.site.node for frame in callers(function)), *handed]


def entry_at(function: Function) -> Entry | None:
    """Who traces this very function, if anyone."""
    return _entry_at(module_of(function), function)


@query
def _entry_at(module: Module, function: Function) -> Entry | None:
    takers = takers_of(function)
    if is_tf_function(function) or any(refers_to(t.node.func, COMPILE) for t in takers):
        return None if _functions_run_eagerly(module) else Entry(function, "tf.function")
    if mappings_of(function):
        return Entry(function, "tf.data")
    cls, base = class_of_method(function), KERAS_STEPS.get(getattr(function, "name", ""))
    is_step = cls and base and derives_from(cls, base)
    if is_step or any(map(_compiles_model, takers)):
        return None if models_run_eagerly(module) else Entry(function, "Keras")
    return None


def _compiles_model(call: Call) -> bool:
    return call.method == "compile" and bool(call.receiver and is_instance(call.receiver, MODEL))


@memoized
def mappings_of(function: Function) -> list[Call]:
    """The calls like `dataset.map(function)`."""
    return list(filter(_maps_dataset, takers_of(function)))


def _maps_dataset(call: Call) -> bool:
    if call.method not in MAPPING_METHODS or call.receiver is None or qualified(call.node.func):
        return False
    # A process pool's `map` is also given the items.
    if call.method == "map" and len(call.node.args) > 1 and not is_instance(call.receiver, DATASET):
        return False
    return any(map(_may_start_dataset, chain_starts(call.receiver)))


def _may_start_dataset(start: Value) -> bool:
    name = qualified(getattr(start.node, "func", start.node)) or ""
    return name.startswith("tensorflow") or is_instance(start, DATASET) or is_unknown(start)


def chain_starts(value: Value, stop_at: Collection[str] = ()) -> list[Value]:
    """The `source` of `source.map(f).batch(8)`, or a call to one of the methods to stop at."""

    def receiver(found: Value) -> list[Value]:
        call = as_call(found)
        is_link = call and call.method not in stop_at and not qualified(call.node.func)
        return [call.receiver] if call and call.receiver and is_link else []

    return [found for found in search(value, receiver) if not receiver(found)]


def takers_of(function: Function) -> list[Call]:
    """The calls that are given this function."""
    return [call for _, call in _given(function)]


def _given(function: Function) -> list[tuple[ast.expr, Call]]:
    """The arguments that may be this function, or hold it among a model's losses or metrics."""
    return [(use, Call(call)) for use, call in _as_argument(module_of(function), function)]


@query
def _as_argument(_: Module, function: Function) -> list[tuple[ast.expr, ast.Call]]:
    current_query().hops = 1

    def visit(node: ast.expr, path: Path) -> tuple[()] | None:
        if not path and all(frame.function is not function for frame in functions(Value(node))):
            return None
        call = call_given(node)
        if call and RESULT not in path and (not path or Call(call).method == "compile"):
            found.append((node, call))
        return ()

    handles: list[ast.expr] = [function] if isinstance(function, ast.Lambda) else []
    named = (mention for mention in mentions(function) if not call_of(mention))
    handles += [mention for mention in named if may_name(mention, function)]
    if getattr(function, "name", "") == "__call__" and (cls := class_of_method(function)):
        handles += instantiations(cls)
    found: list[tuple[ast.expr, ast.Call]] = []
    flows_to(*handles, visit=visit)
    return found


def is_tf_function(function: Function) -> bool:
    decorators = getattr(function, "decorator_list", [])
    return any(refers_to(node, COMPILE) for node in walk(decorators, ast.Name, ast.Attribute))


@memoized
def _functions_run_eagerly(module: Module) -> bool:
    switches = calls_to(module.project, "tensorflow.config.run_functions_eagerly", near=module)
    return bool(switches) and all(
        constant(Call(call).argument("run_eagerly", position=0)) is True
        and not enclosing(call, ast.If)
        for call in switches
    )


@memoized
def models_run_eagerly(module: Module) -> bool:
    modules = module.project.mentioning("run_eagerly", near=module)
    options = (k for m in modules for k in m.nodes(ast.keyword) if k.arg == "run_eagerly")
    return any(constant(option.value) is True for option in options)


def graph_control_flow(node: ast.AST) -> ast.For | ast.While | ast.If | None:
    """The innermost loop or branch round the node that becomes part of the graph when traced."""
    function = function_of(node)
    for above in ancestors(node):
        if above is function:
            break
        if isinstance(above, ast.For) and not contains(above.iter, node):
            if _iterates_in_graph(Value(above.iter)):
                return above
        elif isinstance(above, ast.While | ast.If) and may_be(above.test, TENSORS):
            return above
    return None


def _iterates_in_graph(items: Value) -> bool:
    def wrapped(found: Value) -> list[Value]:
        match found.node:
            case ast.Call(func=ast.Name("enumerate" | "zip"), args=args):
                return [found.at(argument) for argument in args]
        return []

    for found in search(items, wrapped):
        match found.node:
            case ast.Call(func=ast.Name("range"), args=args):
                if any(may_be(found.at(argument), TENSORS) for argument in args):
                    return True
            case ast.Call(func=ast.Name() | ast.Attribute(attr="items" | "values" | "keys")) if (
                not qualified(found.node.func)
            ):
                continue
            case ast.Call() | ast.arg() | ast.Attribute() | ast.Subscript() | Each():
                return True
    return False


def is_in_graph_block(node: ast.AST) -> bool:
    """Whether code runs inside a loop or branch of the graph, which may be a caller's."""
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
