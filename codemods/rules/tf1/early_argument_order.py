"""Before TensorFlow 1.0, `concat`, `split` and the cross entropies took arguments in another order.

The cross entropies took the logits first. Today that order runs, and gives another loss.
"""

import ast
from collections.abc import Iterator

from codemods.edits import name_argument, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constants
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("early-argument-order", __doc__)

CROSS_ENTROPIES = (
    "tensorflow.nn.softmax_cross_entropy_with_logits",
    "tensorflow.nn.sparse_softmax_cross_entropy_with_logits",
    "tensorflow.nn.sigmoid_cross_entropy_with_logits",
)


@rule.on_call("tensorflow.concat")
def axis_first(call: Call) -> Iterator[Finding]:
    match call.node.args:
        case [axis, values] if may_be_axis(axis, before=values):
            yield from swapped(axis, values, "concat took the axis first; pass the values first")


@rule.on_call("tensorflow.split")
def value_last(call: Call) -> Iterator[Finding]:
    match call.node.args:
        case [axis, _, value] if may_be_axis(axis, before=value):
            yield from swapped(axis, value, "split took the axis first; pass the value first")


@rule.on_call(*CROSS_ENTROPIES)
def logits_first(call: Call) -> Iterator[Finding]:
    # From 1.0 to 1.15 these refused positional arguments, so such a call is older.
    is_positional = call.node.args and not isinstance(call.node.args[0], ast.Starred)
    if is_positional and era_of(call.node).is_tf1 and (call.name or "").endswith("_with_logits"):
        given = [argument for argument in call.written if argument.keyword is None]
        edits = map(name_argument, given, ("logits", "labels"))
        fix = Fix(*edits) if len(given) <= 2 and not call.unpacks else None
        message = "the logits came first before TensorFlow 1.0, and now the labels do; name both"
        yield Finding(call.written[0], message, fix, silent=True)


def may_be_axis(first: ast.expr, before: ast.expr) -> bool:
    """Whether the first argument is a whole number at times, and the last is not."""
    if isinstance(before, ast.Constant | ast.UnaryOp) or isinstance(first, ast.List):
        return False
    return is_whole_number(first) and not is_whole_number(before)


def is_whole_number(argument: ast.expr) -> bool:
    return int in map(type, constants(argument)) or must_be(argument, Kind.INT)


def swapped(first: ast.expr, last: ast.expr, message: str) -> Iterator[Finding]:
    """A call has one order for all its callers, so those that are not seen pass an axis too."""
    cause = f"before TensorFlow 1.0, {message}"
    if all(must_be(origin, Kind.INT) for origin in infer(first).known):
        yield Finding(first, cause, Fix(replace(first, last), replace(last, first)))
    elif era_of(first).is_tf1 and may_be(last, Kind.SEQUENCE):
        yield Finding(first, cause)
