"""`EarlyStopping` stops at another epoch.

Up to TensorFlow 2.4, only a value that beat the `baseline` counted as progress. Now training also
goes on for as long as the value improves on its own best. From 2.5 to 2.11, the default `patience`
of 0 stopped training by its second epoch, however well it went. That is only reported, as is
a negative `min_delta`, whose sign `ReduceLROnPlateau` and standalone Keras used to heed.
"""

from collections.abc import Iterator

from codemods.domain.keras.standalone import is_standalone
from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constant, constants
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule

rule = Rule("stopping-epoch", __doc__, training_only=True)

STOPPING = "keras.callbacks.EarlyStopping"


@rule.on_call(STOPPING)
def with_baseline(call: Call) -> Iterator[Finding]:
    baseline, func = call.argument("baseline"), call.node.func
    if baseline is None or constant(baseline) is None or not era_of(func).before("2.5"):
        return
    if support_name(func) != "BaselineEarlyStopping":
        fix = Fix(replace(func, code("$support.BaselineEarlyStopping")))
        can_fix = qualified(func) or support_name(func) == "LegacyEarlyStopping"
        cause = "training now goes on while the value improves, even short of the baseline"
        step = "use a subclass that starts best at the baseline"
        yield Finding(baseline, f"{cause}; {step}", fix if can_fix else None, silent=True)


@rule.on_call(STOPPING, "keras.callbacks.ReduceLROnPlateau")
def negative_margin(call: Call) -> Iterator[Finding]:
    margin = call.argument("min_delta")
    if margin and any(isinstance(n, int | float) and n < 0 for n in constants(margin)):
        if is_standalone(call.node) if call.calls(STOPPING) else era_of(call.node).is_legacy:
            cause = "a negative min_delta let a slightly worse value pass, and is now made positive"
            yield Finding(margin, f"{cause}; pass 0, and more patience", silent=True)


@rule.on_call(STOPPING)
def without_patience(call: Call) -> Iterator[Finding]:
    patience, era = call.argument("patience"), era_of(call.node)
    has_none = 0 in constants(patience) if patience else not call.unpacks
    if has_none and era.since("2.5") and era.before("2.12"):
        cause = (
            "a patience of 0 stopped training by the second epoch, and now waits for a worse one"
        )
        yield Finding(patience or call, f"{cause}; pass patience=1 to agree with that", silent=True)
