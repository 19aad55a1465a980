"""Recurrent layers and `TimeDistributed` no longer hand their mask on.

The first layer after `Masking` or `Embedding(mask_zero=True)` still skips the padding. A second
recurrent layer, a pooling layer or the loss now takes it for data. The fix uses subclasses of the
same names that pass the mask on.
"""

from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.classes import find_method
from codemods.analysis.era import era_of
from codemods.analysis.masks import RECURRENT, receives_mask, returns_sequences
from codemods.analysis.names import qualified
from codemods.analysis.values import project_class
from codemods.edits import code, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("dropped-mask", __doc__)

TIME_DISTRIBUTED = "keras.layers.TimeDistributed"


@rule.on_call(*RECURRENT, "keras.layers.Bidirectional", TIME_DISTRIBUTED)
def masked_sequence(call: Call) -> Iterator[Finding]:
    name, callee = str(call.name).rpartition(".")[2], call.node.func
    if not era_of(callee).is_legacy or _passes_mask(call):
        return
    if (call.calls(TIME_DISTRIBUTED) or returns_sequences(call)) and receives_mask(call):
        fix = Fix(replace(callee, code(f"$support.{name}"))) if qualified(callee) else None
        cause = f"{name} now drops the mask, so what follows takes padding for data"
        yield Finding(call, f"{cause}; turn on its supports_masking", fix, silent=True)


def _passes_mask(layer: Call) -> bool:
    cls = project_class(layer)
    return bool(cls and find_method(cls, "supports_masking"))
