"""The base class `Layer` passed its input through, and now raises. `Identity` does that job."""

import ast
from collections.abc import Iterator

from codemods.domain.keras.sequential import sequential_of
from codemods.edits import replace
from codemods.infer.calls import Call
from codemods.infer.indirect import IndirectCall
from codemods.infer.models.instances import LAYER
from codemods.infer.uses import uses
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of

rule = Rule("plain-layer", __doc__)


@rule.on_call(LAYER)
def applied(call: Call) -> Iterator[Finding]:
    is_itself = isinstance(call, IndirectCall) or qualified(call.node.func)
    if is_itself and not era_of(call.node).is_current:
        if any(map(is_applied, uses(call.node))):
            fix = Fix(replace(call.node.func, "$keras.layers.Identity"))
            yield Finding(call, "Layer no longer passes its input through; use Identity", fix)


def is_applied(layer: ast.expr) -> bool:
    return bool(call_of(layer) or sequential_of(layer))
