"""A layer's vocabulary is no longer among its weights.

The old recipe that pickles `get_weights()` of a `TextVectorization` now stores an empty list, and
after `set_weights` every word is unknown. Nothing raises.
"""

from collections.abc import Iterator

from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.models.instances import is_instance
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Rule

rule = Rule("vocabulary-weights", __doc__)

LAYERS = [f"keras.layers.{name}" for name in ("TextVectorization", "StringLookup", "IntegerLookup")]


@rule.on_method(".get_weights", ".set_weights")
def carried(call: Call) -> Iterator[Finding]:
    layer = call.receiver
    if layer is None or era_of(call.node).is_current:
        return
    makers = (qualified(getattr(found.node, "func", found.node)) or "" for found in infer(layer))
    if is_instance(layer, *LAYERS) or any(m.endswith("Vectorization.from_config") for m in makers):
        new = str(call.method).replace("weights", "vocabulary")
        message = f"the weights no longer hold the vocabulary; use {new}"
        yield Finding(call, message, silent=True)
