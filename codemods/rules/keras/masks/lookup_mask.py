"""`StringLookup` and `IntegerLookup` kept index 0 for a mask up to TensorFlow 2.5.

Every index is one lower today, so it picks another row of an embedding.
"""

from collections.abc import Iterator

from codemods.edits import Quoted, add_argument
from codemods.infer.calls import Call
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("lookup-mask", __doc__)


@rule.on_call("keras.layers.StringLookup", "keras.layers.IntegerLookup")
def default_mask(call: Call) -> Iterator[Finding]:
    if era_of(call.node).before("2.6") and not call.argument("mask_token", "mask_value"):
        token = Quoted("") if call.calls("keras.layers.StringLookup") else "0"
        fix = None if call.unpacks else Fix(add_argument(call, "mask_token", token))
        message = "index 0 is no longer kept for a mask, so all indices shift; pass mask_token"
        yield Finding(call, message, fix, silent=True)
