"""Some of the ways to augment images give other images.

| class | then | now | tfmod |
| --- | --- | --- | --- |
| `RandomFlip`, both ways | drew each flip by itself | makes both or neither | fixes it |
| `RandomCrop`, outside training | resized the image | leaves it at its full size | fixes it |
| `RandomContrast`, up to 2.8 | left the range alone | clips to 0 and 255 | fixes it |
| `RandomContrast(0.3)` | drew from 0.7 to 1.3 | draws from 1 to 1.3 | fixes it |
| `RandomContrast` | drew one factor for a batch | draws one for each image | `small-drift` |
| `ImageDataGenerator`, up to 2.8 | warped each axis as asked | exchanges the two axes | fixes it |
"""

from collections.abc import Iterator

from codemods.edits import add_argument, code, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.placement import is_pure
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule

rule = Rule("image-augmentation", __doc__)

WARPS = ("rotation_range", "width_shift_range", "height_shift_range", "shear_range", "zoom_range")


@rule.on_call("keras.layers.RandomFlip")
def flip(call: Call) -> Iterator[Finding]:
    mode = call.argument("mode")
    if is_stock(call) and (mode is None or constant(mode) not in ("horizontal", "vertical")):
        message = "RandomFlip now makes both flips or neither; use one layer for each"
        yield Finding(call, message, subclass(call, "RandomFlip"), silent=True, training_only=True)


@rule.on_call("keras.layers.RandomCrop")
def crop(call: Call) -> Iterator[Finding]:
    if is_stock(call):
        cause = "outside training, RandomCrop now leaves an image at its full size"
        step = "follow it with Resizing to the same size, with crop_to_aspect_ratio=True"
        name = "EarlyRandomCrop" if era_of(call.node).before("2.7") else "RandomCrop"
        yield Finding(call, f"{cause}; {step}", subclass(call, name), silent=True)


@rule.on_call("keras.layers.RandomContrast")
def contrast(call: Call) -> Iterator[Finding]:
    if era_of(call.node).before("2.9") and not call.argument("value_range") and not call.unpacks:
        fix = Fix(add_argument(call, "value_range", code("(-$math.inf, $math.inf)")))
        message = "RandomContrast now clips its result to 0 and 255; pass a value_range"
        yield Finding(call, message, fix, silent=True, training_only=True)


@rule.on_call("keras.layers.RandomContrast")
def one_sided(call: Call) -> Iterator[Finding]:
    factor = call.argument("factor")
    if factor and may_be(factor, Kind.NUMBER) and era_of(call.node).is_legacy:
        can_fix = must_be(factor, Kind.NUMBER) and is_pure(factor)
        fix = Fix(replace(factor, code("({by}, {by})", by=factor))) if can_fix else None
        message = "one number as the factor now only raises the contrast; pass it twice"
        yield Finding(factor, message, fix, silent=True, training_only=True)


@rule.on_call("keras.preprocessing.image.ImageDataGenerator")
def warp(call: Call) -> Iterator[Finding]:
    warps = call.unpacks or any(constant(a) != 0 for a in map(call.argument, WARPS) if a)
    if warps and is_stock(call) and era_of(call.node).before("2.9"):
        cause = "ImageDataGenerator now exchanges width and height when it warps an image"
        step = "use Keras2ImageDataGenerator from tf_legacy.py"
        fix = subclass(call, "Keras2ImageDataGenerator")
        yield Finding(call, f"{cause}; {step}", fix, silent=True, training_only=True)


def is_stock(call: Call) -> bool:
    return era_of(call.node).is_legacy and not support_name(call.node.func)


def subclass(call: Call, name: str) -> Fix | None:
    callee = call.node.func
    return Fix(replace(callee, code(f"$support.{name}"))) if qualified(callee) else None
