"""Sizes that are given as in Keras 1, which standalone Keras translated up to 2.3.

`Conv2D(32, 3, 3)` had a kernel of 3 by 3, and now has strides of 3. Recurrent layers and `Conv1D`
made an input shape out of `input_length` and `input_dim`, and `Input` let `batch_shape` overrule
`shape`.
"""

import ast
from collections.abc import Iterator

from codemods.api.moves import keyword_changes
from codemods.domain.keras.standalone import has_two_shapes
from codemods.edits import add_argument, code, drop_argument, replace
from codemods.infer.calls import Argument, Call
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("keras1-shape", __doc__)

RANKS = {"Conv2D": 2, "Conv2DTranspose": 2, "SeparableConv2D": 2, "ConvLSTM2D": 2, "Conv3D": 3}
NO_SIDE = Kind.SEQUENCE | Kind.TEXT


@rule.on_call(*(f"keras.layers.{layer}" for layer in RANKS))
def kernel_by_axis(call: Call) -> Iterator[Finding]:
    sizes, era = [Argument(call, node) for node in call.node.args[1:]], era_of(call.node)
    rank = next(rank for layer, rank in RANKS.items() if call.calls(f"keras.layers.{layer}"))
    if len(sizes) != rank or not (call.name or "").startswith("keras.") or call.unpacks:
        return
    if any(may_be(size, NO_SIDE) and not may_be(size, Kind.INT) for size in sizes):
        return
    has_old_keyword = any(k.arg in keyword_changes(call.name or "") for k in call.node.keywords)
    is_sure = has_old_keyword or era.is_tf1 or (era.keras or (2, 4)) < (2, 4)
    is_square = len({ast.dump(size.node) for size in sizes}) == 1
    is_likely = era.is_legacy and not era.keras and not era.since("2.2") and is_square
    if not (is_sure or is_likely) or any(k.arg in ("padding", "strides") for k in call.keywords):
        return
    assumes = None if is_sure else "the code was written for Keras 2.3 or earlier"
    if not has_old_keyword and not all(must_be(size, Kind.INT) for size in sizes):
        assumes = assumes or "these are numbers, and no tuples"
    edits = replace(sizes[0], code("({sizes})", sizes=sizes)), *map(drop_argument, sizes[1:])
    fix = None if any(may_be(size, NO_SIDE) for size in sizes) else Fix(*edits, assumes=assumes)
    message = "these were the sides of the kernel, and the second is now the stride; pass a tuple"
    yield Finding(sizes[1], message, fix, silent=True)


@rule.on_call(*(f"keras.layers.{name}" for name in ("SimpleRNN", "GRU", "LSTM", "RNN", "Conv1D")))
def length_and_depth(call: Call) -> Iterator[Finding]:
    length, depth = call.argument("input_length"), call.argument("input_dim")
    if depth is None or call.argument("input_shape", "batch_input_shape"):
        return
    given = [argument for argument in (length, depth) if argument]
    shape = code("({length}, {depth})", length=length or "None", depth=depth)
    fix = Fix(*map(drop_argument, given), add_argument(call, "input_shape", shape))
    message = "input_dim no longer leaves room for the time axis; pass input_shape"
    yield Finding(depth, message, fix, covers=[argument.written for argument in given])


@rule.on_call("keras.Input")
def two_shapes(call: Call) -> Iterator[Finding]:
    shape, whole = call.arguments.get("shape"), call.arguments.get("batch_shape")
    if not shape or not whole or (may_be(shape, Kind.NONE) and may_be(whole, Kind.NONE)):
        return
    if may_be(shape, Kind.SEQUENCE) and may_be(whole, Kind.SEQUENCE):
        message = "Input no longer takes shape beside batch_shape, which overruled it; remove shape"
        can_fix = has_two_shapes(call) and len(call.node.args) < 2
        yield Finding(shape, message, Fix(drop_argument(shape)) if can_fix else None)
