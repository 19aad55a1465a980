"""The function given to `LearningRateScheduler` must now return a float, not a tensor."""

from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.callees import functions
from codemods.infer.calls import Call
from codemods.infer.models.instances import SCHEDULE, is_instance
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.values import Value, returned
from codemods.rule import Finding, Fix, Rule

rule = Rule("scheduler-result", __doc__)

MESSAGE = "LearningRateScheduler no longer takes a tensor as the rate; convert it with float"


@rule.on_call("keras.callbacks.LearningRateScheduler")
def tensor_rate(call: Call) -> Iterator[Finding]:
    schedule = call.argument("schedule")
    if schedule is None:
        return
    if is_instance(schedule, SCHEDULE):
        wrapped = code("lambda epoch: float({schedule}(epoch))", schedule=schedule)
        is_always = infer(schedule).must(lambda origin: is_instance(origin, SCHEDULE))
        yield Finding(schedule, MESSAGE, Fix(replace(schedule, wrapped)) if is_always else None)
    for frame in functions(schedule):
        for rate in (Value(result, frame) for result in returned(frame.function)):
            if may_be(rate, Kind.TENSOR):
                yield Finding(rate, MESSAGE, Fix(replace(rate, code("float({rate})", rate=rate))))
