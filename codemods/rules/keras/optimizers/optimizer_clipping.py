"""`clipnorm` now bounds each gradient by itself, and cannot be combined with `clipvalue`.

Up to Keras 2.3 it bounded the norm of all the gradients together, as `global_clipnorm` does.
"""

from collections.abc import Iterator

from codemods.domain.keras.optimizers import BUILT_IN, Optimizer
from codemods.edits import name_argument
from codemods.infer.calls import Call
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.rule import Finding, Fix, Rule

rule = Rule("optimizer-clipping", __doc__, training_only=True)


@rule.on_call(*BUILT_IN)
def clipping(call: Call) -> Iterator[Finding]:
    optimizer, norm = Optimizer.made_by(call), call.argument("clipnorm", "global_clipnorm")
    if norm is None or not optimizer.is_set(str(norm.keyword)):
        return
    # Code that hands on both of its own optional arguments sets at most one of them.
    value = call.argument("clipvalue")
    pairs = [(norm, value), (value, norm)] if value else []
    if any(must_be(one, Kind.NUMBER) and may_be(other, Kind.NUMBER) for one, other in pairs):
        message = f"{norm.keyword} and clipvalue can no longer be combined"
        yield Finding(norm, f"{message}; keep one, or clip in an override of apply_gradients")
    elif optimizer.clips_globally:
        fix = Fix(name_argument(norm, "global_clipnorm"), assumes=optimizer.doubt)
        message = "clipnorm now bounds each gradient by itself; pass global_clipnorm"
        yield Finding(norm, message, fix, silent=True)
