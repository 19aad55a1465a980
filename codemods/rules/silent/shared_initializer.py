"""An initializer object now draws the same numbers each time that it is used, even without a seed.

Layers that share one start with equal weights. Up to TensorFlow 2.9 each got its own. The fix
shares the initializer's config, from which each layer makes an initializer for itself.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.constants import constant
from codemods.analysis.era import era_of
from codemods.analysis.tree import enclosing, parent
from codemods.analysis.uses import final_uses
from codemods.api.aliases import KERAS, V1
from codemods.edits import code, replace
from codemods.rule import Finding, Fix, Note, Rule

rule = Rule("shared-initializer", __doc__)

RANDOM = (
    *("RandomNormal", "RandomUniform", "TruncatedNormal", "VarianceScaling", "Orthogonal"),
    *(family + kind for family in ("Glorot", "He", "Lecun") for kind in ("Normal", "Uniform")),
)


@rule.on_call(*(f"keras.initializers.{name}" for name in RANDOM))
def shared(call: Call) -> Iterator[Finding]:
    seed = call.argument("seed")
    if not era_of(call.node).before("2.10") or (seed and constant(seed) is not None):
        return
    if not KERAS.match(name := call.name or "") or name.startswith(V1):
        return
    uses, loop = final_uses(call.node), enclosing(call.node, ast.For)
    if len(uses) < 2 and all(enclosing(use, ast.For) is loop for use in uses):
        return
    message = "an initializer now repeats its values, so weights start out equal; make one for each"
    if all(goes_to_keras(parent(use)) for use in uses):
        fix = Fix(replace(call, code("$keras.initializers.serialize({made})", made=call)))
        yield Finding(call, message, fix, silent=True)
    elif isinstance(parent(call.node), ast.Assign):
        yield Note(call, message)


def goes_to_keras(taker: ast.AST | None) -> bool:
    call = parent(taker) if isinstance(taker, ast.keyword) else None
    return isinstance(call, ast.Call) and "keras.layers." in str(Call(call).name)
