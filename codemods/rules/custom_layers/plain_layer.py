"""The base class `Layer` passed its input through, and now raises. `Identity` does that job."""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.era import era_of
from codemods.analysis.instances import LAYER
from codemods.analysis.names import qualified
from codemods.analysis.sequential import sequential_of
from codemods.analysis.tree import call_of
from codemods.analysis.uses import uses
from codemods.edits import replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("plain-layer", __doc__)


@rule.on_call(LAYER)
def applied(call: Call) -> Iterator[Finding]:
    if qualified(call.node.func) and not era_of(call.node).is_current:
        if any(map(is_applied, uses(call.node))):
            fix = Fix(replace(call.node.func, "$keras.layers.Identity"))
            yield Finding(call, "Layer no longer passes its input through; use Identity", fix)


def is_applied(layer: ast.expr) -> bool:
    return bool(call_of(layer) or sequential_of(layer))
