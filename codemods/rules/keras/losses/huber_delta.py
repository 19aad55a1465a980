"""`Huber` now refuses a `delta` that is not a Python float, such as `delta=1`."""

import ast
from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.rule import Finding, Fix, Rule

rule = Rule("huber-delta", __doc__)

NO_FLOAT = Kind.INT | Kind.ARRAY | Kind.TENSOR


@rule.on_call("keras.losses.Huber")
def no_float(call: Call) -> Iterator[Finding]:
    delta = call.argument("delta")
    if delta is None or not may_be(delta, NO_FLOAT | Kind.VARIABLE):
        return
    match delta.node:
        case ast.Constant(int(number)):
            fix: Fix | None = Fix(replace(delta, repr(float(number))))
        case _ if may_be(delta, Kind.VARIABLE):
            fix = None
        case _:
            doubt = None if must_be(delta, NO_FLOAT | Kind.FLOAT) else "delta never changes"
            fix = Fix(replace(delta, code("float({delta})", delta=delta)), assumes=doubt)
    step = "convert it, or call keras.losses.huber in a loss of your own"
    yield Finding(delta, f"delta must now be a float; {step}", fix)
