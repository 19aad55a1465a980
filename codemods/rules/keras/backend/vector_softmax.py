"""`K.softmax` now refuses a vector. `tf.nn.softmax` computes the same for every rank."""

from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constants
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("vector-softmax", __doc__)

DROP_AXES = ("keras.backend.squeeze", "keras.backend.flatten", "tensorflow.squeeze")
RESHAPE = ("keras.backend.reshape", "tensorflow.reshape")
MAKE_ARRAYS = ("keras.backend.constant", "keras.backend.variable", "tensorflow.constant")


@rule.on_call("keras.backend.softmax")
def on_vector(call: Call) -> Iterator[Finding]:
    scores = call.argument("x")
    if scores and not era_of(call.node).since("2.15") and infer(scores).may(may_be_vector):
        given = [scores, *filter(None, [call.argument("axis")])]
        fix = Fix(replace(call, code("$tensorflow.nn.softmax({given})", given=given)))
        yield Finding(
            call, "K.softmax now refuses a vector, which this may be; use tf.nn.softmax", fix
        )


def may_be_vector(value: Value) -> bool:
    made = as_call(value)
    if made and made.calls(*RESHAPE):
        shapes = constants(made.argument("shape"))
        return any(isinstance(shape, tuple) and len(shape) == 1 for shape in shapes)
    if made and made.calls(*MAKE_ARRAYS):
        items = made.argument("value")
        return bool(items and may_be(items, Kind.SEQUENCE) and may_be(items.each(), Kind.NUMBER))
    return made is not None and made.calls(*DROP_AXES)
