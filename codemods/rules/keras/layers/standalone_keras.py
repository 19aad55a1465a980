"""Standalone Keras, up to 2.3, computed some things differently from `tf.keras` and from today's.

| what | then | now | tfmod |
| --- | --- | --- | --- |
| activity penalty | summed over the batch | divided by the batch size | fixes it |
| bilinear `UpSampling2D`, `K.resize_images` | from pixel corners | from pixel centres | fixes it |
| Glorot's or He's scale for n values | for a fan of √n | for a fan of n | reports it |
| samples of weight zero, up to 2.2 | left out of the mean | counted | reports it |
"""

import ast
import re
from collections.abc import Iterator

from codemods.domain.keras.standalone import imports_tf_keras, is_standalone, is_standalone_before
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant, constants
from codemods.infer.containers import contents
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.tree import last_name, module_of, walk

rule = Rule("standalone-keras", __doc__)

AVERAGED = "an activity penalty is now divided by the batch size; multiply it by that"
CENTRED = (
    "bilinear upsampling now starts from the centres of pixels, not their corners; "
    "use compat.v1.image.resize_bilinear"
)
SCALED = re.compile(r"(?i)\b(glorot|he|lecun)_?(normal|uniform)|VarianceScaling")
MAKE_ZEROS = ("zeros", "zeros_like", "pad_sequences")


@rule.on_call(when=lambda name: name.startswith("keras.layers."))
def activity_penalty(call: Call) -> Iterator[Finding]:
    if not is_standalone(call.node):
        return
    penalty = call.argument("activity_regularizer")
    if call.calls("keras.layers.ActivityRegularization"):
        yield Finding(call, AVERAGED, silent=True, training_only=True)
    elif penalty and infer(penalty).may(_is_averaged):
        fix = Fix(replace(penalty, code("$support.SummedOverBatch({penalty})", penalty=penalty)))
        yield Finding(penalty, AVERAGED, fix, silent=True, training_only=True)


def _is_averaged(penalty: Value) -> bool:
    call = as_call(penalty)
    is_summed = call and support_name(call.node.func) == "SummedOverBatch"
    return not is_summed and constant(penalty) is not None


@rule.on_call("keras.layers.UpSampling2D")
def bilinear(call: Call) -> Iterator[Finding]:
    callee, interpolation = call.node.func, call.argument("interpolation")
    if is_standalone(callee) and qualified(callee) and interpolation:
        if constants(interpolation) != ["nearest"]:
            fix = Fix(replace(callee, code("$support.UpSampling2D")))
            yield Finding(call, CENTRED, fix, silent=True)


@rule.on_call("keras.backend.resize_images")
def resized(call: Call) -> Iterator[Finding]:
    interpolation = call.argument("interpolation")
    if interpolation and is_standalone(call.node) and constants(interpolation) != ["nearest"]:
        names = ("x", "height_factor", "width_factor", "data_format")
        given = {name: found for name in names if (found := call.argument(name))}
        layer = "$support.UpSampling2D(({height_factor}, {width_factor}), {data_format}, {how})"
        new = code(f"{layer}({{x}})", how=interpolation, **given)
        fix = Fix(replace(call, new)) if len(given) == len(names) else None
        # Moved to `tf.keras`, the call would no longer show that it was for standalone Keras.
        yield Finding(call, CENTRED, fix, covers=[call.node.func], silent=True)


@rule.on_method("keras.Model.fit", "keras.Model.evaluate", "keras.Model.train_on_batch")
def zero_weights(call: Call) -> Iterator[Finding]:
    era, weights = era_of(call.node), call.argument("sample_weight", "class_weight")
    if weights is None or era.is_current or constant(weights) is None:
        return
    has_zero = infer(weights).may(_shows_zero)
    cause = "samples of weight zero were left out of the mean loss, and now count"
    step = "divide the weights by the share that is not zero"
    if is_standalone_before(call.node, "2.3"):
        kind = Finding if has_zero else Note
        yield kind(weights, f"{cause}; {step}", silent=True, training_only=True)
    elif has_zero and era.is_legacy and not era.since("2.0") and not era.keras:
        if not imports_tf_keras(module_of(call.node)):
            yield Note(weights, f"up to Keras 2.2, {cause}; if this was written for it, {step}")


@rule.on_method("keras.layers.Layer.add_weight")
def vector_weight(call: Call) -> Iterator[Finding]:
    if is_standalone(call.node) and (initializer := call.argument("initializer")):
        yield from _scaled_vector(call.argument("shape"), initializer)


@rule.on_application("keras.initializers.VarianceScaling")
def vector_drawn(node: ast.Call) -> Iterator[Finding]:
    if is_standalone(node):
        yield from _scaled_vector(Call(node).argument("shape", position=0), Value(node.func))


def _scaled_vector(shape: Value | None, initializer: Value) -> Iterator[Finding]:
    if not any(isinstance(sizes, tuple) and len(sizes) == 1 for sizes in constants(shape)):
        return
    made = filter(None, map(as_call, infer(initializer)))
    names = [n for call in made for n in [call.name, *constants(next(iter(call.placed), None))]]
    if any(SCALED.search(str(name)) for name in names + constants(initializer)):
        cause = "a vector of n now starts smaller, by the fourth root of n"
        step = "pass VarianceScaling with its scale multiplied by the root of n"
        yield Finding(shape or initializer, f"{cause}; {step}", silent=True, training_only=True)


def _shows_zero(weights: Value, depth: int = 4) -> bool:
    makers = (last_name(call.func) for call in walk(weights.node, ast.Call))
    if any(name in MAKE_ZEROS for name in makers) or walk(weights.node, ast.Compare):
        return True
    parts = (found for part in _parts(weights) for found in infer(part))
    return 0 in constants(weights) or (depth > 0 and any(_shows_zero(p, depth - 1) for p in parts))


def _parts(weights: Value) -> list[Value]:
    """What a list or dict holds, or what an array is a copy of."""
    if held := contents(weights):
        return [entry.value for entry in held.entries]
    call = as_call(weights)
    if call and call.receiver and call.method == "astype":
        return [call.receiver]
    return [*call.written[:1]] if call and call.calls("numpy.array", "numpy.asarray") else []
