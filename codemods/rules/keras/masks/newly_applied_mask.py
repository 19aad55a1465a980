"""Some parts of Keras that ignored a mask now heed it.

| part | before | since |
| --- | --- | --- |
| the loss of a masked output | divided by all steps, not by those that count | 2.10 |
| `MultiHeadAttention` | attended to the padding too | 2.10 |
| `BatchNormalization` | took its statistics over the padding too | 2.12 |
| `Softmax` | ignored it | 2.4 at the latest |
| `Normalization`, `Rescaling`, `Identity` | dropped the mask | 2.16 |

Today's behaviour is the better one, but the numbers differ and rates may need tuning again.
"""

from collections.abc import Iterator

from codemods.domain.keras.masks import has_masked_output, has_masks, receives_mask
from codemods.domain.keras.standalone import is_standalone_before
from codemods.infer.calls import Call
from codemods.project.era import era_of
from codemods.rule import Finding, Rule
from codemods.syntax.tree import module_of

rule = Rule("newly-applied-mask", __doc__)

SINCE = {
    "keras.layers.Softmax": "2.0",
    "keras.layers.MultiHeadAttention": "2.10",
    "keras.layers.BatchNormalization": "2.12",
}


@rule.on_call(*SINCE)
def layer(call: Call) -> Iterator[Finding]:
    name = next(name for name in SINCE if call.calls(name))
    if era_of(call.node).before(SINCE[name]) and receives_mask(call):
        cause = (
            f"{name.rpartition('.')[2]} ignored the mask of its input, and now skips those steps"
        )
        step = "retrain, or drop the mask with a Lambda layer for the old numbers"
        yield Finding(call, f"{cause}; {step}", silent=True)


@rule.on_call(*(f"keras.layers.{name}" for name in ("Normalization", "Rescaling", "Identity")))
def handed_on(call: Call) -> Iterator[Finding]:
    if has_masks(module_of(call.node)) and era_of(call.node).is_legacy and receives_mask(call):
        cause = "this layer dropped the mask of its input, and now hands it on"
        yield Finding(call, f"{cause}; set its supports_masking to False", silent=True)


@rule.on_method("keras.Model.compile")
def loss(call: Call) -> Iterator[Finding]:
    node = call.node
    # Keras 2.2 divided by the steps that count, as today's does.
    if era_of(node).before("2.10") and not is_standalone_before(node, "2.3"):
        if has_masks(module_of(node)) and call.receiver and has_masked_output(call.receiver):
            cause = "a masked loss is now divided by the unmasked steps alone, so it is larger"
            step = "scale it by their share for the old numbers, or tune the rate again"
            yield Finding(call, f"{cause}; {step}", silent=True, training_only=True)
