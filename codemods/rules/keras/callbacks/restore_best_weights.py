"""`EarlyStopping` now restores the best weights even if it did not stop the training.

In Keras 2, a run that reached its last epoch kept its last weights.
"""

from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer.callees import project_class
from codemods.infer.calls import Call
from codemods.infer.constants import may_be_true
from codemods.project.classes import own_ancestry
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.support_code.copies import is_support
from codemods.rule import Finding, Fix, Rule

rule = Rule("restore-best-weights", __doc__, training_only=True)


@rule.on_call("keras.callbacks.EarlyStopping")
def restores(call: Call) -> Iterator[Finding]:
    given, cls = call.argument("restore_best_weights"), project_class(call)
    if given is None or not may_be_true(given) or not era_of(call.node).is_legacy:
        return
    if cls and any(map(is_support, own_ancestry(cls))):
        return
    func = call.node.func
    fix = Fix(replace(func, code("$support.LegacyEarlyStopping"))) if qualified(func) else None
    message = "the best weights are now restored even if training ran to its end"
    step = "use a subclass whose on_train_end checks stopped_epoch"
    yield Finding(given, f"{message}; {step}", fix, silent=True)
