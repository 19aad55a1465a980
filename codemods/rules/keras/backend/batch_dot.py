"""`K.batch_dot` took all but the last two axes for the batch, and now takes only the first.

That was so up to Keras 2.2.4, and in the `tf.keras` of TensorFlow 1. With up to three axes the two
agree. With more, as in capsule layers and attention with several heads, today's result has extra
axes. The fix calls a function that multiplies as before.
"""

import ast
from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constant, constants
from codemods.infer.containers import held_by
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.tree import enclosing, last_name, module_of, walk

rule = Rule("batch-dot", __doc__)

CAUSE = "batch_dot now takes only the first axis for the batch, not all but the last two"
SHAPING = ("permute_dimensions", "transpose", "reshape", "tile")


@rule.on_call("keras.backend.batch_dot")
def batch_dot(call: Call) -> Iterator[Finding]:
    era = era_of(call.node)
    if not era.is_legacy or era.since("2.0") or (era.keras or (2, 2)) > (2, 2):
        return
    # Whoever sums over axis 1 of both does not take it for part of the batch.
    if constant(call.argument("axes", position=2)) in (1, (1, 1)):
        return
    if shows_four_axes(enclosing(call.node, ast.FunctionDef) or module_of(call.node).tree):
        is_certain = era.keras or era.before("1.14")
        assumes = None if is_certain else "Keras was 2.2.4 or earlier, or that of TensorFlow 1"
        fix = Fix(replace(call.node.func, code("$support.batch_dot")), assumes=assumes)
        yield Finding(call, f"{CAUSE}; multiply as tf.matmul does", fix, silent=True)
    elif era.is_tf1 and 1 not in axes_of(call):
        yield Note(call, f"{CAUSE}; use tf.matmul if a tensor here has more than three axes")


def axes_of(call: Call) -> list[int]:
    given = call.argument("axes", position=2)
    if given is None:
        return []
    return [axis for axis in constants(given) + constants(given.each()) if isinstance(axis, int)]


def shows_four_axes(place: ast.AST) -> bool:
    """With three axes the old function does no harm, so any sign of a fourth nearby is enough."""
    for node in walk(place, ast.Call):
        name, lists = last_name(node.func), [*node.args, *(k.value for k in node.keywords)]
        if name == "batch_dot" and max(axes_of(Call(node)), default=0) > 2:
            return True
        shapes = filter(None, map(held_by, map(Value, lists)))
        if name in SHAPING and any(len(shape.sure) > 3 for shape in shapes):
            return True
    return False
