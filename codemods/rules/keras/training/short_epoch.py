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
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.classes import derives_from, find_method
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name, text_of, walk

rule = Rule("short-epoch", __doc__)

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
    if constant(steps) is None or not all(may_be_longer(f, batches, steps) for f in infer(batches)):
        return
    shuffle = call.argument("shuffle")
    given: list[Text] = [batches, steps, *([keyword("shuffle", shuffle)] if shuffle else [])]
    edits = replace(batches, code("$support.EpochsOf({given})", given=given)), drop_argument(steps)
    # Before TensorFlow 2, each epoch went on from where the last one had stopped.
    fix = Fix(*edits, assumes=OLD_ORDER if era.is_tf1 else None)
    yield Finding(steps, MESSAGE, fix if not shuffle or is_pure(shuffle) else None, silent=True)


def may_be_longer(made: Value, batches: Argument, steps: Argument) -> bool:
    """Whether this is a `Sequence`, and the steps are not worked out as its length is."""
    counts = [found.node for found in infer(steps)]
    whole = (f"len({text_of(batches.node)})", f"{text_of(batches.node)}.__len__()")
    if all(ast.unparse(count) in whole or rounds_up(count) for count in counts):
        return False
    cls = project_class(made)
    if cls is None or not derives_from(cls, "keras.utils.Sequence"):
        return is_flow(made)
    length = find_method(cls, "__len__")
    return bool(length and rounds_up(length)) or all(isinstance(c, ast.Constant) for c in counts)


def rounds_up(count: ast.AST) -> bool:
    """Keras 2 rounded a fraction up too."""
    is_fraction = isinstance(count, ast.BinOp) and isinstance(count.op, ast.Div)
    return is_fraction or any(last_name(call.func) == "ceil" for call in walk(count, ast.Call))
