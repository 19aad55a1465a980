"""The function given to `LearningRateScheduler` must now return a float, not a tensor."""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.instances import is_instance
from codemods.analysis.names import qualified
from codemods.analysis.optimizers import SCHEDULE
from codemods.analysis.origins import functions, search
from codemods.analysis.scalars import operands
from codemods.analysis.values import Value, returned
from codemods.api.aliases import is_tensorflow
from codemods.edits import code, replace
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
        yield Finding(schedule, MESSAGE, Fix(replace(schedule, wrapped)))
    for frame in functions(schedule):
        for rate in (Value(result, frame) for result in returned(frame.function)):
            if any(map(is_tensor, search(rate, operands))):
                yield Finding(rate, MESSAGE, Fix(replace(rate, code("float({rate})", rate=rate))))


def is_tensor(value: Value) -> bool:
    if not isinstance(value.node, ast.Call):
        return False
    name = qualified(value.node.func) or ""
    is_op = is_tensorflow(name) and not name.endswith((".get_value", ".eval", ".epsilon"))
    return is_op or is_instance(value.at(value.node.func), SCHEDULE)
