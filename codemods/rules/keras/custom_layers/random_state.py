"""A layer's `variables` now also lists the random state of `Dropout`, `LSTM` and their kin.

That state is a pair of integers, which spoils a sum over the variables, and shifts their
positions. In Keras 2, `variables` was another name for `weights`, which the fix takes.

The state is a variable, and traced code cannot make one on each call. So `Dropout(0.1)(x)` inside
`call` raises in `fit` and `predict`, and becomes a layer with no state.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.tracing import is_traced
from codemods.domain.keras.custom_layers import is_librarys
from codemods.edits import rename, replace
from codemods.infer.calls import Call
from codemods.infer.models.instances import (
    LAYER,
    METRIC,
    is_instance,
    is_within_reach,
    must_be_instance,
)
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, module_of

rule = Rule("random-state", __doc__)

NOISES = (
    *("Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise"),
    *("SpatialDropout1D", "SpatialDropout2D", "SpatialDropout3D"),
)

RANDOM_LAYERS = [
    f"keras.layers.{name}"
    for name in (
        *("Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise", "RNN", "Attention"),
        *("AdditiveAttention", "MultiHeadAttention", "LSTMCell", "GRUCell", "SimpleRNNCell"),
        *("RandomBrightness", "RandomContrast", "RandomCrop", "RandomFlip", "RandomRotation"),
        *("RandomTranslation", "RandomZoom"),
    )
]


@rule.on_attribute("variables", "non_trainable_variables")
def listed(node: ast.Attribute) -> Iterator[Finding]:
    if not era_of(node).is_legacy or not is_within_reach(module_of(node), *RANDOM_LAYERS):
        return
    if is_librarys(node) and is_instance(node.value, LAYER) and not is_instance(node.value, METRIC):
        new = node.attr.replace("variables", "weights")
        message = f"{node.attr} now also holds the random state of layers; use {new}"
        assumes = None if must_be_instance(node.value, LAYER) else "its owner is always a layer"
        yield Finding(node, message, Fix(rename(node, new), assumes=assumes), silent=True)


@rule.on_call(*(f"keras.layers.{name}" for name in NOISES))
def made_while_tracing(call: Call) -> Iterator[Finding]:
    is_used_once = call_of(call.node) and qualified(call.node.func)
    if is_used_once and not era_of(call.node).is_current and is_traced(call.node):
        name = str(call.name).rpartition(".")[2]
        fix = (
            Fix(replace(call.node.func, "$support.StatelessDropout")) if name == "Dropout" else None
        )
        cause = f"{name} now makes a variable, which traced code cannot do on each call"
        yield Finding(call, f"{cause}; make the layer once, in __init__", fix)
