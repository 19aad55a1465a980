"""Every call of `fit` now shuffles in the same way, so a loop of short fits repeats one order.

The shuffle is seeded with the number of the epoch within the call. The fix draws a new order for
each call. Calls of more than five epochs, and data that is new each time, are left alone.

Within one call, arrays now keep one order for all epochs. That matters where the loss compares the
rows of a batch with each other, as a triplet or contrastive loss does, so there the fix passes a
dataset that shuffles. Elsewhere it is a [note](small-drift.md).

`shuffle="batch"` used to shuffle the order of the batches, and now only the rows within each.
"""

import ast
import re
from collections.abc import Iterator

from codemods.domain.keras.batches import (
    end_of_epoch,
    has_several_epochs,
    is_on_arrays,
    is_sequence,
    own_sequence,
    shuffles,
)
from codemods.domain.keras.model_calls import calls_on
from codemods.domain.keras.objectives import custom_objectives
from codemods.domain.keras.outputs import leaves
from codemods.edits import code, drop_argument, insert_before, name_argument, replace
from codemods.infer import infer
from codemods.infer.callers import callers
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant, constants
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.placement import is_pure, runs_once_per_statement, unused_name
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import contains, enclosing, function_of, last_name, walk

rule = Rule("repeated-shuffle", __doc__, training_only=True)

MESSAGE = "each of these calls now shuffles in the same way; shuffle the data before each"
ENOUGH_ORDERS = 5
OVER_PAIRS = re.compile(r"(?i)triplet_?(semi_?)?hard|npairs|lifted_?struct|pairwise_dist")
NEED_ARRAYS = {"validation_split", "sample_weight", "steps_per_epoch"}
DATASET = "$tensorflow.data.Dataset.from_tensor_slices(({x}, {y})).shuffle(len({x})).batch({size})"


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


@rule.on_method("keras.Model.fit")
def same_batches(call: Call) -> Iterator[Finding]:
    model, shuffle = call.receiver, call.argument("shuffle")
    if not (model and has_several_epochs(call) and (not shuffle or constant(shuffle) is not False)):
        return
    if era_of(call.node).is_legacy and is_on_arrays(call):
        losses = filter(None, (made.argument("loss") for made in calls_on(model, "compile")))
        if any(map(compares_rows, losses)):
            cause = "every epoch now has the same batches, so the loss meets the same pairs of rows"
            step = "pass a dataset that shuffles"
            yield Finding(call, f"{cause}; {step}", as_dataset(call), silent=True)


def compares_rows(loss: Value) -> bool:
    """By a library's loss for pairs, or by the products of all rows with all."""
    own = [function for function, _ in custom_objectives(loss)]
    calls = walk(own, ast.Call)
    named = [*calls, *(leaf.node for leaf in leaves(loss))]
    names = (last_name(node.func if isinstance(node, ast.Call) else node) for node in named)
    if any(name and OVER_PAIRS.search(name) for name in names):
        return True
    return any(map(is_gram_matrix, [*calls, *walk(own, ast.BinOp)]))


def is_gram_matrix(product: ast.AST) -> bool:
    match product:
        case ast.Call(func, [_, right, *_], keywords) if last_name(func) in ("matmul", "dot"):
            return any(word.arg == "transpose_b" for word in keywords) or is_transposed(right)
        case ast.BinOp(_, ast.MatMult(), right):
            return is_transposed(right)
    return False


def is_transposed(matrix: ast.expr) -> bool:
    match matrix:
        case ast.Call(func, [_], []):
            return last_name(func) == "transpose"
    return False


def as_dataset(call: Call) -> Fix | None:
    """For one array of inputs and one of labels."""
    given = call.arguments
    x, y, size = map(given.get, ("x", "y", "batch_size"))
    if call.unpacks or not (x and y and is_pure(x)) or given.keys() & NEED_ARRAYS:
        return None
    if any(may_be(part, Kind.CONTAINER | Kind.NONE) for part in (x, y, size) if part):
        return None
    validates = "validation_data" in given  # That goes by `batch_size` too.
    if ("shuffle" in given and constant(given["shuffle"]) is not True) or (
        size and not is_pure(size)
    ):
        return None
    moved = [y, *([size] if size and not validates else [])]
    edits = [replace(x, code(DATASET, x=x, y=y, size=size or "32")), *map(drop_argument, moved)]
    later = ((name, one) for name, one in given.items() if one not in (x, *moved))
    return Fix(*edits, *(name_argument(one, name) for name, one in later if not one.keyword))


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
