"""A static shape holds a float, such as `height / 2`, which TensorFlow 1 took if it was whole."""

from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.containers import held_by
from codemods.infer.models.kinds import Kind, may_be
from codemods.rule import Finding, Fix, Rule

rule = Rule("float-size", __doc__)


@rule.on_call(
    *("tensorflow.placeholder", "tensorflow.placeholder_with_default", "tensorflow.get_variable"),
    *("tensorflow.TensorShape", "tensorflow.TensorSpec", "keras.Input"),
)
@rule.on_method(".set_shape", "keras.layers.Layer.add_weight")
def static_shape(call: Call) -> Iterator[Finding]:
    shape = call.argument("shape", "dims", position=0 if call.method == "set_shape" else None)
    held = held_by(shape) if shape else None
    if held is None:
        return
    for size in dict.fromkeys(entry.value.node for entry in held.entries):
        if may_be(size, Kind.FLOAT):
            # A size that is not seen may be None, which `int` refuses.
            is_number = infer(size).must(lambda origin: may_be(origin, Kind.NUMBER))
            fix = Fix(replace(size, code("int({size})", size=size))) if is_number else None
            yield Finding(size, "a shape no longer takes a float as a size; pass an int", fix)
