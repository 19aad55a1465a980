"""`evaluate` and `train_on_batch` now list the metrics of several outputs alphabetically.

Keras 2 listed them output by output, so code that unpacks or indexes the list gets other values.
The losses of outputs in a dict came in the order of their keys, and now come as they were written.
`metrics_names` no longer tells the order: it holds `compile_metrics` in place of the metrics,
as does `metrics`. Two outputs of one layer, as in a CycleGAN, now share a name, and both report
the loss of the last.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import FITTING, calls_on, is_untraced, on_model, precedes
from codemods.domain.keras.outputs import (
    has_one_output,
    is_keras2_compile,
    items,
    leaves,
    several_outputs,
)
from codemods.domain.keras.saving import LOAD_MODEL
from codemods.edits import add_argument, code, comment, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.constants import constant, constants
from codemods.infer.models.instances import LAYER, MODEL, is_instance
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.placement import is_pure
from codemods.infer.uses import final_uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import parent, text_of

rule = Rule("metrics-order", __doc__)

EVALUATING = ("evaluate", "evaluate_generator", "train_on_batch", "test_on_batch")


@rule.on_method(*(f"{MODEL}.{method}" for method in EVALUATING))
def results(call: Call) -> Iterator[Finding]:
    model, as_dict = call.receiver, call.argument("return_dict")
    gives_list = as_dict is None or not all(constants(as_dict))
    if model is None or not gives_list or not any(map(reorders, compiles(model))):
        return
    if all(map(ignores_metrics, final_uses(call.node))):
        return
    wrapped = code(
        "$support.results_in_order({model}, {call})", model=text_of(model.node), call=call
    )
    fix = Fix(add_argument(call, "return_dict", "True"), replace(call, wrapped))
    message = "the metrics of several outputs now come in alphabetical order"
    can_fix = is_pure(model) and not (as_dict or call.unpacks)
    yield Finding(call, f"{message}; pass return_dict=True", fix if can_fix else None, silent=True)


@rule.on_call(MODEL)
def shared_name(call: Call) -> Iterator[Finding]:
    outputs = call.argument("outputs") if era_of(call.node).is_legacy else None
    if outputs is None:
        return
    again = [item for listed in infer(outputs) for item in repeats_in(listed)]
    if again and any(calls_on(call, *FITTING, *EVALUATING)):
        edits = (replace(item, code("$keras.layers.Identity()({x})", x=item)) for item in again)
        why = comment(again[0], "Identity gives the output a name, and a loss, of its own.")
        cause = "two outputs of one layer now share a name, and are logged as one"
        yield Finding(again[0], f"{cause}; pass it through Identity", Fix(*edits, why), silent=True)


def repeats_in(outputs: Value) -> list[Value]:
    """The outputs in a list that come from the same layer as an earlier one."""
    listed = items(outputs) if must_be(outputs, Kind.SEQUENCE) else []
    layers = list(map(layer_of, listed))
    return [item for at, item in enumerate(listed) if layers[at] and layers[at] in layers[:at]]


def layer_of(tensor: Value) -> Value | None:
    applied = as_call(infer(tensor).only)
    layer = infer(applied.at(applied.node.func)).only if applied else None
    return layer if layer and is_instance(layer, LAYER) else None


@rule.on_attribute("metrics_names")
def names(node: ast.Attribute) -> Iterator[Finding]:
    if getattr(parent(node), "attr", None) == "append":
        return  # It names an item of metrics_tensors, which add-loss handles.
    model = Value(node.value)
    is_model = is_instance(model, MODEL)
    if not isinstance(node.ctx, ast.Load) or not (is_model or is_untraced(model)):
        return
    found = compiles(model)
    is_old = era_of(node).is_legacy or any(map(is_keras2_compile, found))
    if not is_old or (found and not any(map(metrics_of, found))):
        return
    has_run = any(precedes(c.node, node) for c in calls_on(model, *FITTING, *EVALUATING))
    is_plain = has_run and has_one_output(model)
    form = "list({model}.get_metrics_result())" if is_plain else "$support.metrics_names({model})"
    doubt = None if is_model else "metrics_names is read from a Keras model"
    message = 'metrics_names now holds "compile_metrics" in place of the compiled metrics'
    fix = Fix(replace(node, code(form, model=model)), assumes=doubt)
    yield Finding(node, f"{message}; take the keys of get_metrics_result()", fix, silent=True)


@rule.on_attribute("metrics")
def picked(node: ast.Attribute) -> Iterator[Finding]:
    pick = parent(node)
    if isinstance(pick, ast.Subscript) and pick.value is node and constant(pick.slice) != 0:
        model = Value(node.value)
        has_some = any(map(metrics_of, compiles(model))) or calls_making(model, LOAD_MODEL)
        if era_of(node).is_legacy and has_some:
            cause = "the compiled metrics now stand in this list as one, named compile_metrics"
            step = "keep the metric in a variable, or look in that one's own metrics"
            yield Finding(pick, f"{cause}; {step}", silent=True)


def compiles(model: Value) -> list[Call]:
    return list(filter(None, map(on_model, calls_on(model, "compile"))))


def metrics_of(call: Call) -> list[Value]:
    given = filter(None, map(call.argument, ("metrics", "weighted_metrics")))
    return [leaf for metrics in given for leaf in leaves(metrics) if constant(leaf) is not None]


def reorders(call: Call) -> bool:
    outputs, metrics, given = several_outputs(call), metrics_of(call), call.argument("metrics")
    if outputs is None or not is_keras2_compile(call):
        return False
    if outputs.has_unsorted_keys or not metrics:
        return outputs.has_unsorted_keys
    is_one_each = len(metrics) == 1
    is_one_in_all = is_one_each and given and must_be(given, Kind.DICT)
    return not (is_one_in_all or (is_one_each and outputs.is_alphabetical))


def ignores_metrics(use: ast.expr) -> bool:
    match parent(use):
        case ast.Expr() | ast.Subscript(slice=ast.Constant(0)):
            return True
    return False
