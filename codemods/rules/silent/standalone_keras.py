"""Standalone Keras, up to 2.3, computed some things differently from `tf.keras` and from today's.

| what | then | now | tfmod |
| --- | --- | --- | --- |
| activity penalty | summed over the batch | divided by the batch size | fixes it |
| bilinear `UpSampling2D` | from pixel corners | from pixel centres | fixes it |
| samples of weight zero, up to 2.2 | left out of the mean | counted | reports it |
"""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call, as_call
from codemods.analysis.constants import constant
from codemods.analysis.names import qualified
from codemods.analysis.standalone import is_standalone, is_standalone_before
from codemods.analysis.tree import last_name, walk
from codemods.analysis.values import Value, origins
from codemods.edits import code, replace
from codemods.rule import Finding, Fix, Note, Rule

rule = Rule("standalone-keras", __doc__)

AVERAGED = "an activity penalty is now divided by the batch size; multiply it by that"
MAKE_ZEROS = ("zeros", "zeros_like", "pad_sequences")


@rule.on_call()
def activity_penalty(call: Call) -> Iterator[Finding]:
    if not str(call.name).startswith("keras.layers.") or not is_standalone(call.node):
        return
    penalty = call.argument("activity_regularizer")
    if call.calls("keras.layers.ActivityRegularization"):
        yield Finding(call, AVERAGED, silent=True)
    elif penalty and constant(penalty) is not None and not _is_summed(penalty):
        fix = Fix(replace(penalty, code("$support.SummedOverBatch({penalty})", penalty=penalty)))
        yield Finding(penalty, AVERAGED, fix, silent=True)


def _is_summed(penalty: Value) -> bool:
    calls = filter(None, map(as_call, origins(penalty)))
    return any(last_name(call.node.func) == "SummedOverBatch" for call in calls)


@rule.on_call("keras.layers.UpSampling2D")
def bilinear(call: Call) -> Iterator[Finding]:
    callee, interpolation = call.node.func, call.argument("interpolation")
    if is_standalone(callee) and qualified(callee) and interpolation:
        if constant(interpolation) != "nearest":
            cause = "bilinear upsampling now starts from the centres of pixels, not their corners"
            fix = Fix(replace(callee, code("$support.UpSampling2D")))
            yield Finding(call, f"{cause}; use compat.v1.image.resize_bilinear", fix, silent=True)


@rule.on_method("keras.Model.fit", "keras.Model.evaluate", "keras.Model.train_on_batch")
def zero_weights(call: Call) -> Iterator[Finding]:
    weights = call.argument("sample_weight", "class_weight")
    if weights and is_standalone_before(call.node, "2.3") and constant(weights) is not None:
        kind = Finding if any(_shows_zero(found.node) for found in origins(weights)) else Note
        cause = "samples of weight zero were left out of the mean loss, and now count"
        yield kind(
            weights, f"{cause}; divide the weights by the share that is not zero", silent=True
        )


def _shows_zero(weights: ast.AST) -> bool:
    lists = [node.values for node in walk(weights, ast.Dict)]
    lists += [node.elts for node in walk(weights, ast.List)]
    has_zero = any(constant(item) == 0 for items in lists for item in items)
    makes_zeros = any(last_name(call.func) in MAKE_ZEROS for call in walk(weights, ast.Call))
    return has_zero or makes_zeros or bool(walk(weights, ast.Compare))
