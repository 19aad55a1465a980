"""`Input(tensor=...)` no longer feeds a model from one of TensorFlow's tensors.

Old models took noise, constants or the batches of a queue that way, and were given no data for it.
"""

from collections.abc import Iterator

from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.values import Value
from codemods.rule import Finding, Rule

rule = Rule("input-tensor", __doc__)


@rule.on_call("keras.Input", "keras.layers.InputLayer")
def fed(call: Call) -> Iterator[Finding]:
    tensor = call.argument("tensor", "input_tensor")
    if tensor and infer(tensor).may(is_real):
        step = "make the tensor inside a layer's call, or pass it to the model as data"
        yield Finding(tensor, f"an Input no longer takes a tensor of TensorFlow's; {step}")


def is_real(origin: Value) -> bool:
    is_made = as_call(origin) or may_be(origin, Kind.TENSOR | Kind.VARIABLE)
    return bool(is_made) and not is_symbolic(origin)
