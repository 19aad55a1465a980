"""The kernels of `MultiHeadAttention` and `EinsumDense` start at another scale.

Glorot's and He's initializers took the leading axes of such a kernel for a convolution's window.
They now count what really goes in and out, so with 8 heads on 512 features the kernels start six
times as large. The fix names the axes that give the old scale.
"""

import re
from collections.abc import Iterator

from codemods.edits import Edit, add_argument, code, comment, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("attention-scale", __doc__, training_only=True)

SCALED = re.compile(r"(?i)(glorot|he|lecun)_?(normal|uniform)|(variance)_?(scaling)")
MESSAGE = "these kernels now start at another scale; give their initializer the old axes"


@rule.on_call("keras.layers.MultiHeadAttention", "keras.layers.EinsumDense")
def rescaled(call: Call) -> Iterator[Finding]:
    if not era_of(call.node).is_legacy:
        return
    given, rank = call.argument("kernel_initializer"), kernel_rank(call)
    if rank in (0, 1, 2) or (given and not infer(given).may(is_rescaled)):
        return
    edits = with_axes(call, given, rank) if rank else []
    why = comment(call, "These axes start the kernels at the scale that Keras 2 gave them.")
    yield Finding(given or call, MESSAGE, Fix(*edits, why) if edits else None, silent=True)


def kernel_rank(call: Call) -> int | None:
    if call.calls("keras.layers.EinsumDense"):
        kernel = re.search(r",(\w+)->", str(constant(call.argument("equation"))))
        return len(kernel[1]) if kernel else None
    shape = call.argument("output_shape")
    known = constant(shape) if shape else None
    return 3 if known is None or isinstance(known, int) or is_one_long(known) else None


def is_one_long(shape: object) -> bool:
    return isinstance(shape, tuple | list) and len(shape) == 1


def is_rescaled(origin: Value) -> bool:
    made = as_call(origin)
    if made is None:
        return bool(SCALED.fullmatch(str(constant(origin))))
    is_scaled = SCALED.fullmatch(str(made.name).rpartition(".")[2])
    return bool(is_scaled) and not made.argument("input_axes")


def with_axes(layer: Call, given: Value | None, rank: int) -> list[Edit]:
    window = list(range(rank - 2))
    axes = {"input_axes": str([*window, rank - 2]), "output_axes": str([*window, rank - 1])}
    if made := as_call(given):
        is_keras = ".compat.v1." not in str(made.name) and is_rescaled(made) and not made.unpacks
        return [add_argument(made, name, text) for name, text in axes.items()] if is_keras else []
    named = SCALED.fullmatch(str(constant(given)) if given else "glorot_uniform")
    if named is None or (given is None and layer.unpacks):
        return []
    cls = "".join(word.capitalize() for word in named.groups() if word)
    new = code(f"$keras.initializers.{cls}({{axes}})", axes=[*map("=".join, axes.items())])
    return [replace(given, new) if given else add_argument(layer, "kernel_initializer", new)]
