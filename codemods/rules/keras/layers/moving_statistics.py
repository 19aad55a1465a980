"""Up to Keras 2.2, `BatchNormalization` corrected its moving statistics for their start.

After one step they were that batch's own. Now they creep from 0 and 1 for some hundred steps, so a
model that has trained briefly predicts and validates quite differently. A frozen layer also used
each batch's statistics in training. Where the project trains, the fix uses a subclass that
does both.
"""

from collections.abc import Iterator

from codemods.domain.keras.model_calls import FITTING, calls_named
from codemods.domain.keras.standalone import is_standalone_before
from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of

rule = Rule("moving-statistics", __doc__, training_only=True)


@rule.on_call("keras.layers.BatchNormalization")
def debiased(call: Call) -> Iterator[Finding]:
    callee, era = call.node.func, era_of(call.node)
    if not str(qualified(callee)).startswith("keras.") or not is_standalone_before(callee, "2.3"):
        return
    if any(calls_named(module_of(callee), method) for method in FITTING):
        assumes = None if era.keras or era.before("1.14") else "Keras was before 2.3"
        fix = Fix(replace(callee, code("$support.DebiasedBatchNormalization")), assumes=assumes)
        cause = "the moving statistics now take hundreds of steps to forget their start"
        yield Finding(call, f"{cause}; use a subclass that corrects for it", fix, silent=True)
