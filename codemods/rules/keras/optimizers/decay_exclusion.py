"""`exclude_from_weight_decay` no longer sees the layer's name when it matches `var_names`.

A weight was `layer_normalization/gamma:0`, and is now `gamma`. So a pattern such as "norm" or
"embedding" leaves nothing out, and those weights decay.
"""

import re
from collections.abc import Iterator

from codemods.domain.keras.outputs import leaves
from codemods.infer.calls import Call
from codemods.infer.constants import constants
from codemods.project.era import era_of
from codemods.rule import Finding, Rule

rule = Rule("decay-exclusion", __doc__, training_only=True)

WEIGHT_NAME = re.compile(r"\W*(\w*kernel|bias|gamma|beta|embeddings|alpha|scale)\W*")


@rule.on_method(".exclude_from_weight_decay")
def by_layer_name(call: Call) -> Iterator[Finding]:
    names = call.argument("var_names", position=1)
    if names is None or not era_of(call.node).is_legacy:
        return
    patterns = (text for leaf in leaves(names) for text in constants(leaf) if isinstance(text, str))
    if lost := [text for text in patterns if "/" in text or not WEIGHT_NAME.fullmatch(text)]:
        cause = f"{lost[0]!r} is no longer matched against the layer's name"
        step = "pass var_list, with the variables whose .path holds it"
        yield Finding(names, f"{cause}; {step}", silent=True)
