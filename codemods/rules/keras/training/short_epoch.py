"""Batches that `steps_per_epoch` leaves over now make a short epoch of their own.

So with the usual `samples // batch_size`, every second epoch is a single batch, and only a warning
says so.

| data | the next epoch, in TensorFlow 1 | in TensorFlow 2 |
| --- | --- | --- |
| a `Sequence` or an image iterator | went on, into the next pass | started afresh |
| arrays | took all the rows at each step | went on, into the next pass |

TensorFlow 1 read its data in the same way for the `steps` of `evaluate` and `predict`, and
standalone Keras for `validation_steps`. With `steps_per_execution`, an epoch now runs over.
Data that ran out stopped the training, and now makes a short epoch. That is a note.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.datasets import steps_of
from codemods.domain.data.shapes import shape_of
from codemods.domain.keras.batches import (
    carried_state,
    has_several_epochs,
    is_flow,
    is_generator,
    is_on_arrays,
    is_sequence,
    own_sequence,
)
from codemods.domain.keras.model_calls import calls_on
from codemods.domain.keras.standalone import is_standalone
from codemods.edits import Edit, Text, code, drop_argument, keyword, name_argument, replace
from codemods.infer import infer
from codemods.infer.callees import callees
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.classes import find_method
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.tree import last_name, module_of, walk

rule = Rule("short-epoch", __doc__)

CAUSE = "batches that steps_per_epoch leaves over now make a short epoch of their own"
ENDLESS = ("repeat", "cycle", "count", "apply")
ENOUGH = "the arrays have at least steps_per_epoch batches"


@rule.on_method("keras.Model.fit")
def of_sequence(call: Call) -> Iterator[Finding]:
    batches, steps = call.argument("x"), call.argument("steps_per_epoch")
    era = era_of(call.node)
    if not (batches and steps and era.is_legacy and stops_elsewhere(call, batches, steps)):
        return
    shuffle = call.argument("shuffle")
    order: list[Text] = [keyword("shuffle", shuffle)] if shuffle else []
    if era.is_tf1:
        edits = [replace(batches, code("$support.endless({given})", given=[batches, *order]))]
    else:
        counts = any(cls and carried_state(cls) for cls in map(own_sequence, infer(batches)))
        new = f"$support.{'ExactEpochs' if counts else 'EpochsOf'}({{given}})"
        edits = [replace(batches, code(new, given=[batches, steps, *order])), drop_argument(steps)]
    can_fix = infer(batches).must(is_sequence) and not may_be(steps, Kind.NONE)
    fix = Fix(*edits) if can_fix and (not shuffle or is_pure(shuffle)) else None
    yield in_training(steps, f"{CAUSE}; remove it, or give the Sequence that length", fix)


@rule.on_method("keras.Model.fit")
def of_validation(call: Call) -> Iterator[Finding]:
    batches, steps = call.argument("validation_data"), call.argument("validation_steps")
    if batches and steps and is_standalone(call.node) and stops_elsewhere(call, batches, steps):
        cause = "each validation now starts at the first batch, not where the last one stopped"
        message = f"{cause}; remove validation_steps to take them all"
        yield in_training(steps, message, going_round(batches, steps))


@rule.on_method("keras.Model.evaluate", "keras.Model.predict")
def past_the_end(call: Call) -> Iterator[Finding]:
    batches, steps = call.argument("x"), call.argument("steps")
    if not (batches and steps and era_of(call.node).is_tf1 and infer(batches).may(is_sequence)):
        return
    if any(may_leave_some(count, batches) and not rounds_down(count) for count in infer(steps)):
        message = "steps past the end of a Sequence no longer start it again; repeat its batches"
        yield Finding(steps, message, going_round(batches, steps), silent=True)


def going_round(batches: Value, steps: Value) -> Fix | None:
    fix = Fix(replace(batches, code("$support.endless({old}, shuffle=False)", old=batches)))
    return fix if infer(batches).must(is_sequence) and not may_be(steps, Kind.NONE) else None


@rule.on_method("keras.Model.fit")
def of_arrays(call: Call) -> Iterator[Finding]:
    x, steps, size = map(call.argument, ("x", "steps_per_epoch", "batch_size"))
    era = era_of(call.node)
    if not (x and steps and era.is_legacy and is_on_arrays(call)) or constant(steps) is None:
        return
    if era.is_tf1:
        if (size or constant(steps) != 1) and not may_be(x, Kind.TENSOR):
            cause = "each of these steps took all the rows, and now takes a batch of them"
            fix = Fix(*edits) if (edits := endless_batches(call, x, steps, sized=False)) else None
            yield in_training(steps, f"{cause}; repeat the rows that many times", fix)
    elif size and constant(size) is not None and has_several_epochs(call):
        spare = spare_batches(x, steps, size)
        if spare != 0 and not all(rounds_up(count.node) for count in infer(steps)):
            has_enough = infer(steps).must(rounds_down) if spare is None else spare > 0
            edits = endless_batches(call, x, steps, sized=True)
            can_fix = edits and (has_enough or spare is None)
            fix = Fix(*edits, assumes=None if has_enough else ENOUGH) if can_fix else None
            message = f"{CAUSE}; remove it, or pass a repeated dataset"
            yield in_training(steps, message, fix)


def spare_batches(x: Value, steps: Value, size: Value) -> int | None:
    shape = shape_of(x)
    match shape[0].number if shape else None, constant(steps), constant(size):
        case int(rows), int(count), int(each) if each > 0:
            return -(-rows // each) - count
    return None


@rule.on_method("keras.Model.fit", "keras.Model.evaluate", "keras.Model.predict")
def of_whole_arrays(call: Call) -> Iterator[Finding]:
    """Where each step took all the rows, the mean loss was that of one pass."""
    steps = call.argument("validation_steps", "steps")
    if steps is None or constant(steps) is None or not era_of(call.node).is_tf1:
        return
    data = call.argument("validation_data" if call.method == "fit" else "x")
    is_arrays = may_be(data, Kind.SEQUENCE) if data and call.method == "fit" else is_on_arrays(call)
    if not (data and is_arrays) or may_be(data, Kind.TENSOR):
        return
    if call.method == "predict" and constant(steps) != 1:
        message = "each of these steps predicted all the rows, and now a batch; tile the result"
        yield Finding(steps, message, silent=True)
    elif call.argument("batch_size"):
        fix = Fix(drop_argument(steps)) if steps.keyword and is_pure(steps) else None
        message = "each of these steps took all the rows, and now takes a batch; remove the count"
        yield Finding(steps, message, fix, silent=True, training_only=call.method == "fit")


@rule.on_method("keras.Model.fit")
def run_out(call: Call) -> Iterator[Finding]:
    data, steps = call.argument("x"), call.argument("steps_per_epoch")
    if not (data and steps and has_several_epochs(call) and era_of(call.node).is_legacy):
        return
    if may_run_out(call, data) and any(may_leave_some(count, data) for count in infer(steps)):
        cause = "data that runs out used to stop the training, and now makes a short epoch"
        yield Note(steps, f"{cause}; repeat it, or remove steps_per_epoch", training_only=True)


def may_run_out(call: Call, data: Value) -> bool:
    if is_on_arrays(call):  # Their batch size was then rounded up.
        return not call.argument("batch_size") and not era_of(call.node).is_tf1
    if infer(data).must(is_generator):
        makers = [f.function for made in infer(data) if as_call(made) for f in callees(made)]
        called = {last_name(found.func) for found in walk(makers, ast.Call)}
        return bool(makers) and not walk(makers, ast.While) and called.isdisjoint(ENDLESS)
    return {step for step, _ in steps_of(data)}.isdisjoint([None, "from_generator", *ENDLESS])


@rule.on_method("keras.Model.fit")
def run_over(call: Call) -> Iterator[Finding]:
    steps, model = call.argument("steps_per_epoch"), call.receiver
    if not (steps and model and is_in_code("steps_per_execution", module_of(call.node))):
        return
    groups = (compiled.argument("steps_per_execution") for compiled in calls_on(model, "compile"))
    for group in filter(None, groups):
        count, each = constant(steps), constant(group)
        is_even = isinstance(count, int) and isinstance(each, int) and count % (each or 1) == 0
        if era_of(call.node).is_legacy and not (is_even or count is None or each in (None, 1)):
            cause = "an epoch now runs on to a multiple of steps_per_execution"
            yield in_training(steps, f"{cause}; choose one that divides this")


def in_training(steps: Value, message: str, fix: Fix | None = None) -> Finding:
    return Finding(steps, message, fix, silent=True, training_only=True)


def endless_batches(call: Call, x: Argument, steps: Value, sized: bool) -> list[Edit]:
    given = call.arguments
    moved = [name for name in ("y", "sample_weight", "batch_size", "shuffle") if name in given]
    # Validation goes by `batch_size`, and `fit` warns of a stream unless `shuffle` is off.
    kept = {"shuffle", *(["batch_size"] if "validation_data" in given else [])}
    if call.unpacks or "validation_split" in given or may_be(steps, Kind.NONE):
        return []
    if not all(is_pure(given[name]) for name in kept.intersection(moved)):
        return []
    passed = [name for name in moved if sized or name != "batch_size"]
    parts = [given[name] if name == "y" else keyword(name, given[name]) for name in passed]
    edits = [replace(x, code("$support.EndlessBatches({parts})", parts=[x, *parts]))]
    for name, argument in given.items():
        if name in moved and name not in kept:
            edits.append(drop_argument(argument))
        elif name != "x" and argument.keyword is None:
            edits.append(name_argument(argument, name))
    return edits


def stops_elsewhere(call: Call, batches: Value, steps: Value) -> bool:
    """Whether the steps may not be the length of a `Sequence`."""
    if not has_several_epochs(call):
        return False
    counts = [count for count in infer(steps) if may_leave_some(count, batches)]
    return bool(counts) and infer(batches).may(lambda made: may_be_longer(made, counts))


def may_leave_some(count: Value, batches: Value) -> bool:
    """Whether this is a number of steps that is not worked out as the batches' length is."""
    match count.node:
        case ast.Constant(None):
            return False
        case ast.Call(ast.Name("len"), [sized]) | ast.Call(ast.Attribute(sized, "__len__")):
            return {o.node for o in infer(sized)}.isdisjoint(o.node for o in infer(batches))
    return not rounds_up(count.node)


def may_be_longer(made: Value, counts: list[Value]) -> bool:
    cls = own_sequence(made)
    if cls is None:
        return is_flow(made)
    length = find_method(cls, "__len__")
    is_fixed = any(isinstance(count.node, ast.Constant) for count in counts)
    return is_fixed or bool(length and rounds_up(length))


def rounds_up(count: ast.AST) -> bool:
    """Keras 2 rounded a fraction up too."""
    is_fraction = isinstance(count, ast.BinOp) and isinstance(count.op, ast.Div)
    return is_fraction or any(last_name(call.func) == "ceil" for call in walk(count, ast.Call))


def rounds_down(count: Value) -> bool:
    match count.node:
        case ast.BinOp(op=ast.FloorDiv()) | ast.Call(ast.Name("int"), [ast.BinOp(op=ast.Div())]):
            return True
    return False
