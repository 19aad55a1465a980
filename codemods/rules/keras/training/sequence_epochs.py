"""A `Sequence`'s `on_epoch_end` is now also called before `fit`, `evaluate` and each validation.

One that counts epochs, or moves on to its next share of the data, runs ahead. One that only
shuffles is left alone. Its length is now read once, so one that grows or shrinks is reported.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.batches import carried_state, is_sequence, own_sequence
from codemods.edits import Text, code, keyword, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.placement import is_pure
from codemods.project.classes import find_method
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name, walk

rule = Rule("sequence-epochs", __doc__, training_only=True)


@rule.on_method("keras.Model.fit", "keras.Model.evaluate")
def ended_early(call: Call) -> Iterator[Finding]:
    for role in ("x", "validation_data"):
        source = call.argument(role)
        if source is None or not era_of(call.node).is_legacy:
            continue
        classes = [cls for cls in map(own_sequence, infer(source)) if cls and carried_state(cls)]
        if not classes:
            continue
        if call.method == "fit" and any(map(changes_length, classes)):
            cause = "the length of a Sequence is now read only once, and this one's may change"
            yield Finding(source, f"{cause}; call fit once for each epoch", silent=True)
            continue
        trains = call.method == "fit" and role == "x"
        shuffle = call.argument("shuffle") if trains else None
        order: list[Text] = [keyword("shuffle", shuffle)] if shuffle else []
        given = [source, *(order if trains else ["shuffle=False"])]
        fix = Fix(replace(source, code("$support.ExactEpochs({given})", given=given)))
        steps = call.argument("steps_per_epoch") if trains else None
        can_fix = infer(source).must(is_sequence) and (not shuffle or is_pure(shuffle))
        can_fix = can_fix and (steps is None or constant(steps) is None or is_length(steps.node))
        cause = "on_epoch_end is now also called before the first batch"
        message = f"{cause}; let it act only after on_epoch_begin"
        yield Finding(source, message, fix if can_fix else None, silent=True)


def changes_length(cls: ast.ClassDef) -> bool:
    read = {part.attr for part in walk(find_method(cls, "__len__") or [], ast.Attribute)}
    return any(last_name(step) in read for step in carried_state(cls))


def is_length(steps: ast.AST) -> bool:
    """Any other count is for `short-epoch`, whose fix does this one's work too."""
    return isinstance(steps, ast.Call) and last_name(steps.func) == "len"
