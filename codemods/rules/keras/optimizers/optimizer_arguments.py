"""Optimizers no longer take `lr=`, `epsilon=None`, an integer rate, or the old argument order.

The optimizers of TensorFlow 2.11 to 2.15 ignored `lr=` and trained at their default rate. For code
written for those, the fix keeps that rate and leaves a comment.
"""

import ast
from collections.abc import Iterator

from codemods.api.snapshot import TODAY
from codemods.domain.keras.optimizers import BUILT_IN, Generation, Optimizer
from codemods.domain.keras.settings import may_be_none
from codemods.edits import Edit, code, drop_argument, insert_before, name_argument, replace
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant, constants
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.positions import hides_positions, shifted_arguments
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import text_of

rule = Rule("optimizer-arguments", __doc__)

REMARK = "# lr={rate} had no effect on TensorFlow 2.11 to 2.15. Pass learning_rate to apply it."
Change = tuple[Argument, str, list[Edit]]


@rule.on_call(*BUILT_IN)
def arguments(call: Call) -> Iterator[Finding]:
    optimizer = Optimizer.made_by(call)
    changes = [*rate_changes(call, optimizer), *other_changes(call, optimizer)]
    # One fix for them all, since together they decide what is left of the argument list.
    fix = Fix(*(edit for *_, edits in changes for edit in edits))
    for argument, message, edits in changes:
        yield Finding(argument, message, fix if edits else None)


def rate_changes(call: Call, optimizer: Optimizer) -> Iterator[Change]:
    old, new = call.argument("lr"), call.argument("learning_rate")
    if old and old.keyword and optimizer.generation is Generation.THIRD:
        remark = insert_before(call, code(REMARK, rate=" ".join(text_of(old.node).split())))
        cause = "lr is gone, and TensorFlow 2.11 to 2.15 ignored it"
        step = "remove it to keep the numbers, or pass learning_rate to apply it"
        yield old, f"{cause}; {step}", [drop_argument(old), remark]
        return
    if old and old.keyword and new:
        yield old, "lr is gone, and it overrode learning_rate; pass only learning_rate", []
    elif old and old.keyword:
        yield old, "lr is gone; pass learning_rate", [name_argument(old, "learning_rate")]
    if rate := old or new:
        message = "the learning rate must now be a float, a schedule or a function"
        if int in map(type, constants(rate)):
            is_literal = isinstance(rate.node, ast.Constant)
            as_float = f"{constant(rate)}.0" if is_literal else code("float({rate})", rate=rate)
            edits = [replace(rate, as_float)] if must_be(rate, Kind.NUMBER) else []
            yield rate, f"{message}; make it a float", edits
        elif may_be(rate, Kind.TF_VARIABLE):
            step = "pass its value, and assign to optimizer.learning_rate from then on"
            yield rate, f"{message}; {step}", []


def other_changes(call: Call, optimizer: Optimizer) -> Iterator[Change]:
    today = TODAY.get(f"keras.optimizers.{optimizer.kind}")
    signature = today.signature if today and optimizer.era.is_legacy else None
    moved = shifted_arguments(call, signature) if signature and not hides_positions(call) else {}
    for name, argument in call.arguments.items():
        if name == "decay" and optimizer.era.is_legacy and not optimizer.is_set(name):
            message = "decay is gone, and here it did nothing; remove it"
            yield argument, message, [drop_argument(argument)]
        elif name == "epsilon" and may_be_none(argument):
            yield argument, "epsilon can no longer be None; use 1e-7", [default_epsilon(argument)]
        elif name in moved:
            message = f"{optimizer.kind} no longer takes {name} in this position"
            yield argument, f"{message}; pass it by keyword", [name_argument(argument, name)]


def default_epsilon(argument: Argument) -> Edit:
    if not isinstance(argument.node, ast.Constant):
        return replace(argument, code("{epsilon} or 1e-7", epsilon=argument))
    return drop_argument(argument) if argument.keyword else replace(argument, "1e-7")
