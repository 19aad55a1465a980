"""Some options of `compile` are refused, or give other results from `fit` and `evaluate`.

| option | then | now |
| --- | --- | --- |
| `loss_weights` in an array | taken, but not as one for each output | refused |
| a metric that is named twice, also as a weighted one | one result each | one more result |
| a loss for only one of several outputs | listed after the total | not listed |
| no `loss` in a second `compile` | none | the earlier one stays |
| a loss with `reduction="none"` | logged as the mean over batches | logged as another mean |
| `weighted_metrics` in Keras 2.2 | divided by the samples | divided by the sum of the weights |

Two notes concern a short last batch. Keras 2.2 weighed a metric that gives one number for the
batch by the batch's size, and `tf.keras` 1 did not so weigh each output's loss.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import calls_on, precedes
from codemods.domain.keras.outputs import has_one_output, leaves, several_outputs
from codemods.domain.keras.standalone import is_standalone, is_standalone_before
from codemods.edits import code, replace
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.tree import last_name, walk

rule = Rule("compile-options", __doc__)

COMPILE = "keras.Model.compile"
REDUCTIONS = ("sum", "mean", "max", "reduce_sum", "reduce_mean", "reduce_max")
SHORT_BATCH = "this shows only where the last batch is short"


@rule.on_method(COMPILE)
def of_losses(call: Call) -> Iterator[Finding]:
    weights, loss, era = call.argument("loss_weights"), call.argument("loss"), era_of(call.node)
    if weights and must_be(weights, Kind.ARRAY):
        step = "make it a list, which weighs each output as the array did not"
        yield Finding(weights, f"loss_weights can no longer be an array; {step}")
    if loss is None or not era.is_legacy:
        return
    losses = leaves(loss)
    if any(map(is_unreduced, losses)):
        cause = "a loss that is not reduced is now averaged in another way for the logs"
        message = f"{cause}; reduce it, and scale the rate to match"
        yield Finding(loss, message, silent=True, training_only=True)
    if isinstance(loss.node, ast.List) and len(losses) > 1 and era.since("2.0"):
        if sum(constant(one) is not None for one in losses) == 1:
            message = "the only output with a loss no longer has its own entry; read the total"
            yield Finding(loss, message, silent=True)
    if era.is_tf1 and not is_standalone(call.node) and several_outputs(call):
        message = f"each output's loss now weighs a batch by its size; {SHORT_BATCH}"
        yield Note(loss, message, training_only=True)


@rule.on_method(COMPILE)
def without_a_loss(call: Call) -> Iterator[Finding]:
    model = call.receiver
    if model is None or call.unpacks or has_loss(call) or is_cleared(model):
        return
    earlier = (c for c in calls_on(model, "compile") if precedes(c.node, call.node))
    if any(map(has_loss, earlier)) and era_of(call.node).is_legacy:
        cause = "the loss of the earlier compile now stays in force"
        fix = Fix(replace(model, code("$support.without_loss({model})", model=model)))
        message = f"{cause}; compile a new Model of the same layers"
        yield Finding(call, message, fix, silent=True, training_only=True)


def is_cleared(model: Value) -> bool:
    return isinstance(model.node, ast.Call) and support_name(model.node.func) == "without_loss"


def has_loss(call: Call) -> bool:
    loss = call.argument("loss")
    return loss is not None and constant(loss) is not None


def is_unreduced(loss: Value) -> bool:
    made = as_call(loss)
    given = made.argument("reduction") if made else None
    return bool(given and (constant(given) == "none" or last_name(given.node) == "NONE"))


@rule.on_method(COMPILE)
def of_metrics(call: Call) -> Iterator[Finding]:
    plain, weighted = call.argument("metrics"), call.argument("weighted_metrics")
    given, model = weighted or plain, call.receiver
    if not (given and model and era_of(call.node).is_legacy):
        return
    metrics = [leaf for listed in (plain, weighted) if listed for leaf in leaves(listed)]
    spelt = all(isinstance(listed.node, ast.List) for listed in (plain, weighted) if listed)
    names = [name for name in map(constant, metrics) if isinstance(name, str)] if spelt else []
    if len(set(names)) < len(names) and has_one_output(model):
        if any(not run.argument("return_dict") for run in calls_on(model, "evaluate")):
            cause = "evaluate now repeats the result of a metric that is named twice"
            yield Finding(given, f"{cause}; pass it return_dict=True", silent=True)
    if is_standalone_before(call.node, "2.3"):
        if weighted and constant(weighted) is not None and is_given_weights(model):
            cause = "a weighted metric is now divided by the sum of the weights"
            yield Finding(weighted, f"{cause}; scale them to a mean of 1", silent=True)
        if any(map(gives_one_number, metrics)):
            cause = "a metric that gives one number for a batch now counts each batch alike"
            yield Note(given, f"{cause}; {SHORT_BATCH}")


def is_given_weights(model: Value) -> bool:
    runs = calls_on(model, "fit", "fit_generator", "evaluate", "train_on_batch")
    return any(run.argument("sample_weight", "class_weight") for run in runs)


def gives_one_number(metric: Value) -> bool:
    if not isinstance(metric.node, ast.FunctionDef):
        return False
    calls = walk(metric.node, ast.Call)
    return any(last_name(c.func) in REDUCTIONS and len([*c.args, *c.keywords]) == 1 for c in calls)
