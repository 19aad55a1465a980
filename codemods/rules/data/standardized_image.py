"""`per_image_standardization` gave an integer image back as integers, and now gives floats.

TensorFlow 1.15 and 2.4 scaled the result to the image's own type and clipped it, so `uint8` lost
every value below the mean. Where the code is known to be for those releases the fix keeps that.
Otherwise the call is reported, and a cast to `float32` before it says that today's result is meant.
"""

from collections.abc import Iterator

from codemods.domain.data.dtypes import may_be_integer_image
from codemods.edits import replace
from codemods.infer.calls import Call
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("standardized-image", __doc__)


@rule.on_call("tensorflow.image.per_image_standardization")
def of_integers(call: Call) -> Iterator[Finding]:
    era, image = era_of(call.node), call.argument("image")
    if image is None or not era.is_legacy or era.before("1.15") or era.since("2.5"):
        return
    if may_be_integer_image(image):
        cause = "on TensorFlow 1.15 and 2.4 this gave clipped integers, and it now gives floats"
        is_known = era.since("1.15") and era.before("2.5")
        fix = Fix(replace(call.node.func, "$support.standardize_keeping_dtype"))
        other = "convert the result with convert_image_dtype" if is_known else "pass --from"
        step = f"cast the image to float32 to accept those, or {other} to keep the old numbers"
        yield Finding(call, f"{cause}; {step}", fix if is_known else None, silent=True)
