"""`fit` no longer starts a `Sequence` afresh when `steps_per_epoch` leaves some batches over.

The next epoch gets only those. So with the usual `samples // batch_size` and an image iterator,
every second epoch is a single batch, and only a warning says so.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.batches import is_flow
from codemods.edits import Text, code, drop_argument, keyword, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.instances import is_instance
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.classes import derives_from, find_method
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name, walk

rule = Rule("short-epoch", __doc__, training_only=True)

SEQUENCE = "keras.utils.Sequence"
MESSAGE = (
    "batches that steps_per_epoch leaves over now make a short epoch of their own; "
    "remove it, or give the Sequence that length"
)
OLD_ORDER = "it does not matter which batches fall into which epoch"


@rule.on_method("keras.Model.fit")
def left_over(call: Call) -> Iterator[Finding]:
    batches, steps = call.argument("x"), call.argument("steps_per_epoch")
    epochs, era = call.argument("epochs"), era_of(call.node)
    if not (batches and steps and epochs and era.is_legacy) or constant(epochs) == 1:
        return
    counts = [count for count in infer(steps) if may_leave_some(count, batches)]
    if not counts or not infer(batches).may(lambda made: may_be_longer(made, counts)):
        return
    shuffle = call.argument("shuffle")
    given: list[Text] = [batches, steps, *([keyword("shuffle", shuffle)] if shuffle else [])]
    edits = replace(batches, code("$support.EpochsOf({given})", given=given)), drop_argument(steps)
    # Before TensorFlow 2, each epoch went on from where the last one had stopped.
    fix = Fix(*edits, assumes=OLD_ORDER if era.is_tf1 else None)
    can_fix = infer(batches).must(is_sequence) and not may_be(steps, Kind.NONE)
    can_fix = can_fix and (not shuffle or is_pure(shuffle))
    yield Finding(steps, MESSAGE, fix if can_fix else None, silent=True)


def may_leave_some(count: Value, batches: Value) -> bool:
    """Whether this is a number of steps that is not worked out as the batches' length is."""
    match count.node:
        case ast.Constant(None):
            return False
        case ast.Call(ast.Name("len"), [sized]) | ast.Call(ast.Attribute(sized, "__len__")):
            return {o.node for o in infer(sized)}.isdisjoint(o.node for o in infer(batches))
    return not rounds_up(count.node)


def is_sequence(made: Value) -> bool:
    return is_flow(made) or is_instance(made, SEQUENCE)


def may_be_longer(made: Value, counts: list[Value]) -> bool:
    cls = project_class(made)
    if cls is None or not derives_from(cls, SEQUENCE):
        return is_flow(made)
    length = find_method(cls, "__len__")
    is_fixed = any(isinstance(count.node, ast.Constant) for count in counts)
    return is_fixed or bool(length and rounds_up(length))


def rounds_up(count: ast.AST) -> bool:
    """Keras 2 rounded a fraction up too."""
    is_fraction = isinstance(count, ast.BinOp) and isinstance(count.op, ast.Div)
    return is_fraction or any(last_name(call.func) == "ceil" for call in walk(count, ast.Call))
