"""Every call of `fit` now shuffles in the same way, so a loop of short fits repeats one order.

The shuffle is seeded with the number of the epoch within the call. The fix draws a new order for
each call. Calls of more than five epochs, and data that is new each time, are left alone.

`shuffle="batch"` used to shuffle the order of the batches, and now only the rows within each.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.batches import (
    end_of_epoch,
    is_on_arrays,
    is_sequence,
    own_sequence,
    shuffles,
)
from codemods.edits import code, insert_before, replace
from codemods.infer import infer
from codemods.infer.callers import callers
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant, constants
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.placement import is_pure, runs_once_per_statement, unused_name
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import contains, enclosing, function_of, walk

rule = Rule("repeated-shuffle", __doc__, training_only=True)

MESSAGE = "each of these calls now shuffles in the same way; shuffle the data before each"
ENOUGH_ORDERS = 5


@rule.on_method("keras.Model.fit")
def same_order(call: Call) -> Iterator[Finding]:
    x, shuffle, epochs = map(call.argument, ("x", "shuffle", "epochs"))
    if x is None or not era_of(call.node).is_legacy:
        return
    if shuffle and "batch" in constants(shuffle) and is_on_arrays(call):
        cause = 'shuffle="batch" now leaves the batches in their order'
        yield Finding(shuffle, f"{cause}; pass True, or a Sequence of them", silent=True)
    if shuffle and constant(shuffle) in (False, None, "batch"):
        return
    is_long = isinstance(count := constant(epochs), int) and count > ENOUGH_ORDERS
    if (is_long and not call.argument("initial_epoch")) or not is_repeated(call, x):
        return
    is_on = not shuffle or constant(shuffle) is True
    if is_on_arrays(call):
        yield Finding(call, MESSAGE, reordered(call, x) if is_on else None, silent=True)
    elif any(cls and not shuffles(end_of_epoch(cls)) for cls in map(own_sequence, infer(x))):
        fix = Fix(replace(x, code("$support.ExactEpochs({batches})", batches=x)))
        can_fix = is_on and infer(x).must(is_sequence)
        yield Finding(call, MESSAGE, fix if can_fix else None, silent=True)


def is_repeated(call: Call, x: Value) -> bool:
    """Whether a loop, here or round a call of this function, trains one model on the same data."""
    function = function_of(call.node)
    frames = callers(function) if function else []
    for place, frame in [(call.node, None), *((frame.site.node, frame) for frame in frames)]:
        loop = enclosing(place, ast.For, ast.While)
        if loop and function_of(loop) is function_of(place) and call.receiver:
            parts = (Value(part.node, frame) for part in (call.receiver, x))
            if not any(changes_in(loop, part, call) for part in parts):
                return True
    return False


def changes_in(loop: ast.AST, value: Value, fit: Call) -> bool:
    function = function_of(fit.node)
    scopes = [loop, *([function] if function and not contains(function, loop) else [])]
    for origin in infer(value):
        calls = [call.node for call in origin.frame.calls] if origin.frame else []
        if any(contains(scope, node) for scope in scopes for node in [origin.node, *calls]):
            return True
    stored = (s.value for s in walk(scopes, ast.Subscript) if isinstance(s.ctx, ast.Store))
    return ast.dump(value.node) in map(ast.dump, stored) or any(map(shuffles, scopes))


def reordered(call: Call, x: Argument) -> Fix | None:
    data = [given for name in ("x", "y", "sample_weight") if (given := call.argument(name))]
    split = None if call.argument("validation_data") else call.argument("validation_split")
    measured = [x, *([split] if split else [])]
    if call.unpacks or not (runs_once_per_statement(call.node) and all(map(is_pure, measured))):
        return None
    if any(may_be(part.each(), Kind.NUMBER) for part in data if may_be(part, Kind.SEQUENCE)):
        return None
    rows = unused_name("rows", call.node)
    draw = code(f"{rows} = $support.shuffled_rows({{given}})", given=measured)
    take = f"$support.take_rows({{part}}, {rows})"
    return Fix(insert_before(call, draw), *(replace(p, code(take, part=p)) for p in data))
