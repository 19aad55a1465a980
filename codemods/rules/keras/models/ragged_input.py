"""Recurrent layers, `TimeDistributed`, `Dense` and losses no longer take ragged tensors.

The model is built without complaint, and raises on its first batch. Pad the batch with
`to_tensor()` and mask the padding, as `Embedding(mask_zero=True)` does if no word has the number 0.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.masks import applications
from codemods.domain.keras.wiring import stacked
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constants
from codemods.infer.models.instances import LOSS, is_instance
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.rule import Finding, Rule
from codemods.syntax.tree import call_given, module_of

rule = Rule("ragged-input", __doc__)

SOURCES = ("keras.Input", "keras.layers.InputLayer", "keras.layers.TextVectorization")
KEEPING = (
    *("keras.layers.Embedding", "keras.layers.Dropout"),
    *("keras.layers.Activation", "keras.layers.LayerNormalization"),
)
REFUSING = [f"keras.layers.{n}" for n in ("RNN", "Bidirectional", "TimeDistributed", "Dense")]
MESSAGE = "this layer no longer takes ragged tensors; pad with to_tensor(), and mask the padding"


@rule.on_call("keras.Sequential")
def in_a_stack(model: Call) -> Iterator[Finding]:
    if not is_in_code("ragged", module_of(model.node)):
        return
    is_ragged = False
    for layer in stacked(model):
        if is_ragged and is_instance(layer, *REFUSING):
            yield Finding(layer, MESSAGE)
        is_ragged = is_source(layer) or (is_ragged and is_instance(layer, *KEEPING))


@rule.on_call(*SOURCES)
def in_a_graph(source: Call) -> Iterator[Finding]:
    if not is_source(source):
        return
    applied = [call.node for call in applications(source)]
    tensors: list[ast.Call] = [source.node] if source.calls("keras.Input") else applied
    for tensor in tensors:
        for call in filter(None, map(call_given, uses(tensor))):
            if is_instance(call.func, *REFUSING):
                yield Finding(call, MESSAGE)
            elif is_instance(call.func, *KEEPING) and call not in tensors:
                tensors.append(call)


@rule.on_application(LOSS)
def in_a_loss(node: ast.Call) -> Iterator[Finding]:
    makers = (as_call(origin) for given in node.args for origin in infer(given))
    if any(made and ".ragged" in str(made.name).lower() for made in makers):
        if not era_of(node).is_current:
            yield Finding(node, "a loss no longer takes ragged tensors; pass their flat_values")


def is_source(value: Value) -> bool:
    call = as_call(value)
    is_ragged = call and call.calls(*SOURCES) and any(constants(call.argument("ragged")))
    return bool(is_ragged) and not era_of(value.node).is_current
