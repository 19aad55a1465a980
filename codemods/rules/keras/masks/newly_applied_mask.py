"""Some parts of Keras that ignored a mask now heed it.

| part | before | since |
| --- | --- | --- |
| the loss of a masked output | divided by all steps, not by those that count | 2.10 |
| a loss that is called on a masked tensor | counted the masked steps too | 2.10 |
| `MultiHeadAttention` | attended to the padding too | 2.10 |
| `BatchNormalization` | took its statistics over the padding too | 2.12, or 2.16 on four axes |
| `Softmax` | ignored it | 2.4 at the latest |
| a metric that is called in a loop of your own | counted the masked steps too | 2.16 |
| `Normalization`, `Rescaling`, `Identity` | dropped the mask | 2.16 |

Today's behaviour is the better one, but the numbers differ and rates may need tuning again.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.masks import (
    applications,
    has_masked_output,
    has_masks,
    mask_of,
    receives_mask,
)
from codemods.domain.keras.standalone import is_standalone_before
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constants
from codemods.infer.models.instances import LOSS
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.references import calls_to
from codemods.rule import Finding, Rule
from codemods.syntax.tree import module_of

rule = Rule("newly-applied-mask", __doc__)

AVERAGING = "keras.metrics.MeanMetricWrapper"
INPUT = "keras.Input"
SINCE = {
    "keras.layers.Softmax": "2.0",
    "keras.layers.MultiHeadAttention": "2.10",
    "keras.layers.BatchNormalization": "2.12",
}


@rule.on_call(*SINCE)
def layer(call: Call) -> Iterator[Finding]:
    name = next(name for name in SINCE if call.calls(name))
    if era_of(call.node).before(SINCE[name]) and (receives_mask(call) or has_masked_source(call)):
        cause = (
            f"{name.rpartition('.')[2]} ignored the mask of its input, and now skips those steps"
        )
        step = "retrain, or drop the mask with a Lambda layer for the old numbers"
        yield Finding(call, f"{cause}; {step}", silent=True)


@rule.on_call("keras.layers.BatchNormalization")
def on_images(call: Call) -> Iterator[Finding]:
    """On four axes it took the fused path, which knew no mask."""
    home = module_of(call.node)
    if era_of(home).is_legacy and not era_of(home).before("2.12") and receives_mask(call):
        shapes = (Call(node).argument("shape") for node in calls_to(home.project, INPUT, near=home))
        ranks = {
            len(seen) for shape in shapes for seen in constants(shape) if isinstance(seen, tuple)
        }
        if ranks == {3} and not is_in_code("TimeDistributed", home):
            cause = "on four axes BatchNormalization ignored the mask, and now skips those places"
            yield Finding(call, f"{cause}; retrain, or drop the mask before it", silent=True)


def has_masked_source(attention: Call) -> bool:
    others = (given for one in applications(attention) for given in one.written[1:])
    return has_masks(module_of(attention.node)) and any(map(mask_of, others))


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


@rule.on_application(LOSS)
def loss_called(node: ast.Call) -> Iterator[Finding]:
    # Code that picks the reduction mostly applies the same mask itself.
    made = filter(None, map(as_call, infer(node.func)))
    if not any(loss.argument("reduction") for loss in made):
        yield from on_masked_steps(Call(node), "loss", "2.10")


@rule.on_application(AVERAGING)
def metric_called(node: ast.Call) -> Iterator[Finding]:
    yield from on_masked_steps(Call(node), "metric", "2.16")


@rule.on_method(f"{AVERAGING}.update_state")
def metric_updated(call: Call) -> Iterator[Finding]:
    yield from on_masked_steps(call, "metric", "2.16")


def on_masked_steps(call: Call, kind: str, since: str) -> Iterator[Finding]:
    scores, node = call.argument("y_pred", position=1), call.node
    if scores and has_masks(module_of(node)) and era_of(node).before(since) and mask_of(scores):
        cause = f"this {kind} counted the masked steps of its predictions, and now skips them"
        step = "pass tf.identity of them for the old numbers"
        yield Finding(scores, f"{cause}; {step}", silent=True, training_only=True)
