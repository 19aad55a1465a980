"""A `CallbackList` that a loop of your own drives must now be told that the work begins.

It starts its threads there, so without that its hooks for the end of a batch or of the work raise.
"""

from collections.abc import Iterator

from codemods.domain.keras.model_calls import calls_on
from codemods.infer.calls import Call
from codemods.project.era import era_of
from codemods.rule import Finding, Rule

rule = Rule("callback-list", __doc__)

WORKS = ("train", "test", "predict")
ENDS = ("on_batch_end", *(f"on_{work}{part}_end" for work in WORKS for part in ("", "_batch")))


@rule.on_call("keras.callbacks.CallbackList")
def never_begun(call: Call) -> Iterator[Finding]:
    ends = calls_on(call, *ENDS)
    if ends and not calls_on(call, *(f"on_{work}_begin" for work in WORKS)):
        if not era_of(call.node).is_current:
            message = "this now raises unless the work has begun; first call on_train_begin"
            yield Finding(ends[0], message)
