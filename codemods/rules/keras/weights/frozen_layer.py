"""Freezing a layer has other side effects than it had.

- The weight penalties of a frozen layer were part of the loss, and are now left out. The gradients
  are the same, but the reported loss is lower by a constant.
- On TensorFlow 1, a frozen `BatchNormalization` still used each batch's statistics in training. Now
  it uses its moving ones, which changes what a fine-tuned model or a GAN learns.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_keras, plain
from codemods.domain.keras.freezing import histories, is_part_of
from codemods.domain.keras.model_calls import FITTING, calls_on
from codemods.domain.keras.standalone import is_standalone
from codemods.domain.keras.wiring import parts_of
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant, constants
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Rule

rule = Rule("frozen-layer", __doc__, training_only=True)

PENALTIES = [f"{weight}_regularizer" for weight in ("kernel", "bias", "embeddings", "recurrent")]
WITHOUT_NORMALIZATION = ("VGG", "vgg")


@rule.on_call(when=is_keras)
def made_frozen(call: Call) -> Iterator[Finding]:
    flag = next((k.value for k in call.keywords if k.arg == "trainable"), None)
    if flag and era_of(flag).is_legacy and False in constants(flag):
        yield from _side_effects(call.node, [call])


@rule.on_attribute("trainable")
def set_frozen(store: ast.Attribute) -> Iterator[Finding]:
    if not isinstance(store.ctx, ast.Store) or not era_of(store).is_legacy:
        return
    frozen: list[Value] = []
    for history in histories(store):
        for index, event in enumerate(history):
            compiled = (later.subject for later in history[index:] if later.kind == "compile")
            if event.node is store and False in event.seen:
                if any(is_part_of(event.subject, model) for model in compiled):
                    frozen += parts_of(event.subject)
    layers = list(filter(None, map(as_call, frozen)))
    yield from _side_effects(store, layers)
    if any(support_name(layer.node.func) == "DebiasedBatchNormalization" for layer in layers):
        model = Value(store.value)
        if calls_on(model, *FITTING) and calls_on(model, "predict", "evaluate", "test_on_batch"):
            cause = "Keras 2.2 stopped the moving statistics here, even for a model compiled before"
            yield Finding(store, f"{cause}; check what this model predicts", silent=True)


def _side_effects(place: ast.AST, layers: list[Call]) -> Iterator[Finding]:
    if (era_of(place).is_tf1 or is_standalone(place)) and any(map(_normalizes, layers)):
        cause = "a frozen BatchNormalization now trains with its moving statistics, not the batch's"
        yield Finding(place, f"{cause}; check that training still converges", silent=True)
    penalties = (layer.argument(name) for layer in layers for name in PENALTIES)
    if any(penalty and constant(penalty) is not None for penalty in penalties):
        cause = "the loss now leaves out the penalties of frozen weights"
        step = "expect it to be lower by a constant, with the same gradients"
        yield Finding(place, f"{cause}; {step}", silent=True)


def _normalizes(layer: Call) -> bool:
    if support_name(layer.node.func):
        return False
    name = plain(layer.name or "")
    is_pretrained = name.startswith("keras.applications.") and name.split(".")[-1][0].isupper()
    has_some = is_pretrained and not any(word in name for word in WITHOUT_NORMALIZATION)
    return has_some or layer.calls("keras.layers.BatchNormalization")
