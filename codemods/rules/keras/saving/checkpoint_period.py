"""`ModelCheckpoint` lost `period`, the number of epochs between saves.

`save_freq` is no substitute: it counts batches, and acts before the validation results are in. A
period of 1 is dropped, and any other goes to a small subclass that counts epochs.
"""

from collections.abc import Iterator

from codemods.domain.keras.saving import CHECKPOINT
from codemods.edits import code, drop_argument, name_argument, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule

rule = Rule("checkpoint-period", __doc__)


@rule.on_call(CHECKPOINT)
def period(call: Call) -> Iterator[Finding]:
    argument = call.argument("period")
    if argument is None:
        return
    cause = "ModelCheckpoint no longer takes period"
    if constant(argument) == 1:
        yield Finding(argument, f"{cause}; drop it", Fix(drop_argument(argument)))
    elif qualified(call.node.func):
        edits = [replace(call.node.func, code("$support.PeriodicCheckpoint"))]
        if not argument.keyword:
            edits.append(name_argument(argument, "period"))
        yield Finding(argument, f"{cause}; use a subclass that counts epochs", Fix(*edits))
    else:
        yield Finding(argument, f"{cause}; count epochs in on_epoch_end, and call super's then")
