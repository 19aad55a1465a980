"""`LossScaleOptimizer` now has `scale_loss`, and `apply_gradients` undoes the scaling itself."""

import ast
from collections.abc import Iterator

from codemods.edits import rename, replace
from codemods.infer.callees import functions
from codemods.infer.calls import Call, as_call
from codemods.infer.uses import final_uses
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name, parent

rule = Rule("loss-scaling", __doc__)

SCALE, UNSCALE = "get_scaled_loss", "get_unscaled_gradients"


@rule.on_method(f".{SCALE}")
def scaled(call: Call) -> Iterator[Finding]:
    if isinstance(method := call.node.func, ast.Attribute) and not functions(call.at(method)):
        yield Finding(
            method, f"{SCALE} is gone; call scale_loss", Fix(rename(method, "scale_loss"))
        )


@rule.on_method(f".{UNSCALE}")
def unscaled(call: Call) -> Iterator[Finding]:
    if len(call.written) == 1 and not functions(call.at(call.node.func)):
        is_direct = all(map(is_applied, final_uses(call.node)))
        fix = Fix(replace(call, call.written[0])) if is_direct else None
        step = "hand apply_gradients the scaled gradients, and let the optimizer do any clipping"
        yield Finding(call.node.func, f"{UNSCALE} is gone; {step}", fix)


def is_applied(gradients: ast.expr) -> bool:
    """Whether they go straight into `apply_gradients(zip(gradients, weights))`."""
    pairs = as_call(parent(gradients))
    if pairs is None or last_name(pairs.node.func) != "zip":
        return False
    takers = (as_call(parent(use)) for use in final_uses(pairs.node))
    return all(taker and taker.method == "apply_gradients" for taker in takers)
