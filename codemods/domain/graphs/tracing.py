"""Which code TensorFlow traces into a graph, where Python objects and tensors behave otherwise."""

import ast
from typing import Literal, NamedTuple

from codemods.infer import infer
from codemods.infer.callers import callers
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.instances import DATASET, LAYER, METRIC, MODEL, is_instance, is_unknown
from codemods.infer.models.kinds import (
    Kind,
    may_be,
)
from codemods.infer.solver import search
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import class_of_method, derives_from
from codemods.project.mentions import mentions
from codemods.project.names import qualified, refers_to
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.project.references import calls_to
from codemods.syntax.implied import Each
from codemods.syntax.tree import (
    Function,
    ancestors,
    call_of,
    contains,
    enclosing,
    function_of,
    last_name,
    module_of,
    parent,
    walk,
)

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
    return bool(entries_to(node))


def entries_to(node: ast.AST) -> list[Entry]:
    """The traced functions from which this code is reached."""
    function = function_of(node)
    return _entries(function) if function else []


@memoized
def _entries(function: Function) -> list[Entry]:
    reached = [function]
    for inner in reached:
        outer = (function_of(place) for place in places_that_run(inner))
        reached += [found for found in dict.fromkeys(outer) if found and found not in reached]
    return [entry for found in reached if (entry := entry_at(found))]


def places_that_run(function: Function) -> list[ast.AST]:
    """Its calls, and the places that hand it to `tf.cond`, `strategy.run` and the like."""
    handed = (use for use in _as_value(function) if last_name(_taker(use).func) in CALLS_BACK)
    return [*(frame.site.node for frame in callers(function)), *handed]


@memoized
def entry_at(function: Function) -> Entry | None:
    """Who traces this very function, if anyone."""
    takers = [Call(_taker(use)) for use in _as_value(function)]
    module = module_of(function)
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
    found = []
    for use in _as_value(function):
        call = Call(_taker(use))
        if call.method in MAPPING_METHODS and call.receiver and not qualified(call.node.func):
            # A process pool's `map` is also given the items.
            is_pool = call.method == "map" and len(call.node.args) > 1
            if is_instance(call.receiver, DATASET) or not is_pool:
                found += [call] if _may_be_dataset(call.receiver) else []
    return found


def _may_be_dataset(value: Value) -> bool:
    """A chain of methods that starts at a dataset, or at a value of which nothing is known."""

    def receiver(found: Value) -> list[Value]:
        call = as_call(found)
        return [call.receiver] if call and call.receiver and not qualified(call.node.func) else []

    starts = [found for found in search(value, receiver) if not receiver(found)]
    names = [qualified(getattr(start.node, "func", start.node)) or "" for start in starts]
    return any(name.startswith("tensorflow") for name in names) or any(
        is_instance(start, DATASET) or is_unknown(start) for start in starts
    )


@memoized
def _as_value(function: Function) -> list[ast.expr]:
    """The arguments of calls that are this function, a partial of it or a list that holds it."""
    named: list[ast.expr] = [function] if isinstance(function, ast.Lambda) else []
    named += [m for m in mentions(function) if not call_of(m) and _may_be(m, function)]
    # Only a function that is stored or passed on is worth following any further.
    named += uses(function) if named and not isinstance(function, ast.Lambda) else []
    if getattr(function, "name", "") == "__call__" and (cls := class_of_method(function)):
        named += [use for made in map(call_of, mentions(cls)) if made for use in uses(made)]
    found = []
    for node in dict.fromkeys(named):
        above = parent(node)
        if isinstance(above, ast.Call) and qualified(above.func) == "functools.partial":
            targets = getattr(parent(above), "targets", [])
            found += [above, *(read for target in targets for read in mentions(target))]
        else:
            found += uses(above) if isinstance(above, ast.List) else [node]
    return [n for n in found if isinstance(parent(n), ast.Call | ast.keyword) and not call_of(n)]


def _may_be(mention: ast.expr, function: Function) -> bool:
    return any(found.node is function for found in infer(mention))


def _taker(argument: ast.expr) -> ast.Call:
    return enclosing(argument, ast.Call) or ast.Call(ast.Constant(None), [], [])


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
        elif isinstance(above, ast.While | ast.If) and may_be(
            Value(above.test), Kind.TENSOR | Kind.VARIABLE
        ):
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
                if any(
                    may_be(found.at(argument), Kind.TENSOR | Kind.VARIABLE) for argument in args
                ):
                    return True
            case ast.Call(func=ast.Name() | ast.Attribute(attr="items" | "values" | "keys")) if (
                not qualified(found.node.func)
            ):
                continue
            case ast.Call() | ast.arg() | ast.Attribute() | ast.Subscript() | Each():
                return True
    return False
