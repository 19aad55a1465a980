"""A layer's `variables` now also lists the random state of `Dropout`, `LSTM` and their kin.

That state is a pair of integers, which spoils a sum over the variables, and shifts their
positions. In Keras 2, `variables` was another name for `weights`, which the fix takes.
"""

import ast
from collections.abc import Iterator

from codemods.edits import rename
from codemods.infer import infer
from codemods.infer.models.instances import LAYER, METRIC, is_instance, is_within_reach
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of

rule = Rule("random-state", __doc__)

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
    is_inherited = isinstance(node.ctx, ast.Load) and infer(node) == (Value(node),)
    if is_inherited and is_instance(node.value, LAYER) and not is_instance(node.value, METRIC):
        new = node.attr.replace("variables", "weights")
        message = f"{node.attr} now also holds the random state of layers; use {new}"
        yield Finding(node, message, Fix(rename(node, new)), silent=True)
