"""Changes that no rewrite undoes, and that seldom matter. They are notes.

- `BatchNormalization` corrected its moving variance for the sample size: on images, and in
  Keras 2.3 always. The factor is n/(n-1) for n values in a channel.
- Standalone Keras clipped probabilities in cross-entropy, which capped each sample's loss near 16.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.constants import constant
from codemods.analysis.era import era_of
from codemods.analysis.project import Module
from codemods.analysis.references import references
from codemods.analysis.standalone import is_standalone, is_standalone_before
from codemods.analysis.tree import call_of
from codemods.api.aliases import canonical
from codemods.rule import Note, Rule

rule = Rule("small-drift", __doc__)


@rule.on_module
def moving_variance(module: Module) -> Iterator[Note]:
    if not era_of(module.tree).is_legacy or "BatchNormalization" not in module.source.text:
        return
    layer = canonical("keras.layers.BatchNormalization")
    made = [r.node for r in references(module) if canonical(r.name) == layer and call_of(r.node)]
    if made and is_standalone_before(made[0], "2.3"):
        return  # That is for `moving-statistics`.
    if made and (is_standalone(made[0]) or "2D" in module.source.text):
        cause = "the moving variance is no longer corrected for the sample size"
        yield Note(made[0], f"{cause}; this shows only with a few values to a channel")


@rule.on_module
def clipped_entropy(module: Module) -> Iterator[Note]:
    if "crossentropy" in module.source.text and is_standalone(module.tree):
        losses = (k.value for k in module.nodes(ast.keyword) if k.arg == "loss")
        if loss := next((one for one in losses if "crossentropy" in str(constant(one))), None):
            cause = "cross-entropy is no longer capped near 16"
            yield Note(loss, f"{cause}; this shows only where a prediction is sure and wrong")
