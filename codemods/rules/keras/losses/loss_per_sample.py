"""`add_loss` with a value for each sample is now summed, where `fit` logged its mean.

From TensorFlow 2.2 on, such a loss had to be the only one. Training followed its sum, as it does
today, so the fix restores just the log.

Earlier versions added the other losses to each of its values, and today the sum outweighs them by
the batch size. There the fix takes the mean. That divides all gradients by the batch size, which
Adam and RMSprop all but ignore; with SGD, the rate has to grow by as much.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_class, is_tensorflow
from codemods.domain.keras.custom_layers import layer_method
from codemods.domain.keras.model_calls import FITTING, calls_named
from codemods.domain.keras.objectives import terms_of
from codemods.edits import code, replace
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constants
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of

rule = Rule("loss-per-sample", __doc__, training_only=True)

REDUCTIONS = ("sum", "mean", "reduce_sum", "reduce_mean")


@rule.on_method("keras.layers.Layer.add_loss")
def summed(call: Call) -> Iterator[Finding]:
    loss, home = call.argument("losses", "loss", position=0), module_of(call.node)
    if loss is None or not era_of(call.node).is_legacy:
        return
    if support_name(getattr(loss.node, "func", loss.node)):
        return
    if not any(map(is_per_sample, terms_of(loss))) or not any(
        calls_named(home, m) for m in FITTING
    ):
        return
    if era_of(call.node).since("2.2"):
        fix = Fix(replace(loss, code("$support.logged_as_mean({loss})", loss=loss)))
        message = (
            "a loss for each sample is now logged as its sum; divide the log by the batch size"
        )
        yield Finding(loss, message, fix, silent=True)
        return
    mean = replace(loss, code("$keras.ops.mean({loss})", loss=loss))
    fix = Fix(mean, assumes="the optimizer ignores the gradients' scale")
    step = "pass the mean, and with SGD multiply the rate by the batch size"
    message = f"a loss for each sample is now summed; {step}"
    has_sgd = is_in_code("SGD", home) or is_in_code("sgd", home)
    yield Finding(loss, message, None if has_sgd else fix, silent=True)


def is_per_sample(value: Value) -> bool:
    call = as_call(value)
    if call is None or not call.name or not is_tensorflow(call.name) or is_class(call.name):
        return False
    module, _, name = call.name.rpartition(".")
    if name in REDUCTIONS:
        return any(axis in (1, -1) for axis in constants(call.argument("axis")))
    if name in ("square", "abs") and call.written:
        return any(_is_input(term.node) for term in terms_of(call.written[0]))
    is_loss_function = module.endswith(("keras.losses", "keras.metrics")) and name.islower()
    return is_loss_function or name in ("ctc_batch_cost", "sampled_softmax_loss", "nce_loss")


def _is_input(node: ast.AST) -> bool:
    method = layer_method(node, "call")
    return method is not None and node in method.args.args[1:2]
