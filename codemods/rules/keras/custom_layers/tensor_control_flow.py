"""Keras no longer runs AutoGraph on a layer's `call`, a loss or a metric.

An `if`, `while` or `for` that hangs on a tensor then raises, when the model is built or trained,
as do `len` and `float` of a tensor. The fix converts the function as Keras 2 did. `@tf.function`
would do so too, but it makes a graph of its own, from which a layer cannot add a loss.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.control_flow import needs_autograph
from codemods.domain.graphs.tracing import is_tf_function, models_run_eagerly
from codemods.domain.keras.custom_layers import is_dynamic
from codemods.domain.keras.model_calls import FITTING, on_model
from codemods.domain.keras.outputs import leaves
from codemods.edits import code, replace
from codemods.infer.callees import functions
from codemods.infer.calls import Call
from codemods.infer.models.instances import LAYER, LOSS, METRIC
from codemods.infer.values import Value
from codemods.project.classes import own_method
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code, mentions
from codemods.project.names import qualified
from codemods.project.support_code.copies import is_support, support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import Function, call_of, module_of, walk

rule = Rule("tensor-control-flow", __doc__)

TRACE_A_LAYER = (*FITTING, "predict", "evaluate", "Input", "input_shape", "function")
MAX_HELPERS = 12


@rule.on_subclass(LAYER, METRIC, LOSS)
def method(cls: ast.ClassDef) -> Iterator[Finding]:
    entry, home = own_method(cls, "call") or own_method(cls, "update_state"), module_of(cls)
    if entry is None or is_dynamic(cls):
        return
    is_traced = any(is_in_code(word, home) for word in TRACE_A_LAYER)
    if is_traced or not any(map(call_of, mentions(cls))):
        yield from unconverted(entry, entry)


@rule.on_method(".compile")
def objective(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    if call is None:
        return
    given = map(call.argument, ("loss", "metrics", "weighted_metrics"))
    for leaf in (leaf for argument in given if argument for leaf in leaves(argument)):
        for entry in functions_in(leaf):
            yield from unconverted(entry, written.node)


def unconverted(entry: Function, place: ast.AST) -> Iterator[Finding]:
    if era_of(entry).is_current or not is_plain(entry) or models_run_eagerly(module_of(place)):
        return
    way = [entry]
    for function in way:
        if cause := next(needs_autograph(function, way), None):
            message = "Keras no longer turns Python on a tensor into graph operations"
            step = "use tf.cond, tf.while_loop, tf.shape or tf.cast"
            is_here = module_of(cause) is module_of(place)
            yield Finding(cause if is_here else place, f"{message}; {step}", converted(entry))
            return
        callees = (call.func for call in walk(function, ast.Call) if not qualified(call.func))
        helpers = (f for callee in callees for f in functions_in(Value(callee)) if f not in way)
        way += list(filter(is_plain, dict.fromkeys(helpers)))[: MAX_HELPERS - len(way)]


def functions_in(value: Value) -> list[Function]:
    return [frame.function for frame in functions(value)]


def is_plain(function: Function) -> bool:
    """Whether no decorator converts it."""
    decorators = walk(getattr(function, "decorator_list", []), ast.Name, ast.Attribute)
    is_converted = is_tf_function(function) or "with_autograph" in map(support_name, decorators)
    return not is_converted and not is_support(function)


def converted(function: Function) -> Fix | None:
    if isinstance(function, ast.Lambda):
        return None
    if function.decorator_list:
        last = function.decorator_list[-1]
        return Fix(replace(last, code("{last}\n@$support.with_autograph", last=last)))
    return Fix(replace(function, code("@$support.with_autograph\n{function}", function=function)))
