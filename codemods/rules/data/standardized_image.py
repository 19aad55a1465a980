"""`per_image_standardization` gave an integer image back as integers, and now gives floats.

TensorFlow 1.15 and 2.4 scaled the result to the image's own type and clipped it, so `uint8` lost
every value below the mean. Where the code is known to be for those releases the fix keeps that.
Otherwise the call is reported, and a cast to `float32` before it says that today's result is meant.
"""

import ast
import re
from collections.abc import Iterator

from codemods.edits import replace
from codemods.infer.calls import Call, as_call
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import text_of

rule = Rule("standardized-image", __doc__)

DECODERS = re.compile(r"decode_(jpeg|png|gif|bmp|image|and_crop_jpeg)")
SAME_TYPE = re.compile(
    r"reshape|transpose|squeeze|expand_dims|ensure_shape|pad\w*|rot90|rgb_to_grayscale"
    r"|\w*(flip|crop)_\w+|\w+_crop|(random|adjust)_(brightness|contrast|hue|saturation)"
)
INTEGERS = re.compile(r"\bu?int\d+\b")


@rule.on_call("tensorflow.image.per_image_standardization")
def of_integers(call: Call) -> Iterator[Finding]:
    era, image = era_of(call.node), call.argument("image")
    if image is None or not era.is_legacy or era.before("1.15") or era.since("2.5"):
        return
    if any(map(makes_integers, search(image, earlier))):
        cause = "on TensorFlow 1.15 and 2.4 this gave clipped integers, and it now gives floats"
        is_known = era.since("1.15") and era.before("2.5")
        fix = Fix(replace(call.node.func, "$support.standardize_keeping_dtype"))
        step = "keep the integers" if is_known else "cast the image to float32 if those are meant"
        yield Finding(call, f"{cause}; {step}", fix if is_known else None, silent=True)


def earlier(image: Value) -> list[Value]:
    if isinstance(image.node, ast.Subscript):
        return [image.at(image.node.value)]
    call = as_call(image)
    return [*call.written[:1]] if call and SAME_TYPE.fullmatch(op_name(call)) else []


def makes_integers(image: Value) -> bool:
    if (call := as_call(image)) is None:
        return False
    if dtype := call.argument("dtype", "out_type"):
        return bool(op_name(call) and INTEGERS.search(text_of(dtype.node)))
    return bool(DECODERS.fullmatch(op_name(call)))


def op_name(call: Call) -> str:
    name = call.name or ""
    return name.rpartition(".")[2] if name.startswith("tensorflow.") else ""
