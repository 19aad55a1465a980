"""`model.trainable = True` does nothing today if the model's own flag is already True.

Keras 2 always passed the flag down, so it unfroze layers that had been frozen one by one. Now those
stay frozen, and fine-tuning leaves them as they are. The fix sets the opposite flag first.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.constants import constant
from codemods.analysis.era import era_of
from codemods.analysis.freezing import Event, histories, is_part_of, is_same
from codemods.analysis.instances import LAYER, is_instance
from codemods.analysis.placement import is_pure
from codemods.analysis.standalone import is_standalone
from codemods.analysis.wiring import parts_of
from codemods.edits import code, insert_before
from codemods.rule import Finding, Fix, Rule

rule = Rule("trainable-unchanged", __doc__)


@rule.on_attribute("trainable")
def ignored(store: ast.Attribute) -> Iterator[Finding]:
    if not isinstance(store.ctx, ast.Store) or not era_of(store).is_legacy or is_standalone(store):
        return
    for history in histories(store):
        for index, event in enumerate(history):
            if event.node is store and _is_ignored(event, history[:index]):
                flip = code(f"{{target}} = {not event.flag}", target=store)
                fix = Fix(insert_before(store, flip)) if is_pure(store) else None
                cause = f"the model's flag is already {event.flag}, so its layers now keep theirs"
                yield Finding(store, f"{cause}; set it to {not event.flag} first", fix, silent=True)
                return


def _is_ignored(event: Event, earlier: list[Event]) -> bool:
    if event.extent != "whole" or not isinstance(event.flag, bool):
        return False
    model = event.subject
    inner: list[Event] = []
    for other in (e for e in reversed(earlier) if e.kind == "set"):
        if other.extent == "whole" and is_same(other.subject, model):
            return other.flag == event.flag and _has_other_flag(inner, event)
        inner += [other] if is_part_of(other.subject, model) else []
    return event.flag and (_has_other_flag(inner, event) or _was_made_frozen(event))


def _has_other_flag(latest_first: list[Event], event: Event) -> bool:
    for other in latest_first:
        if other.flag != event.flag:
            return True
        if other.extent == "all layers" and is_same(other.subject, event.subject):
            return False
    return False


def _was_made_frozen(event: Event) -> bool:
    """Whether a layer inside the model was given `trainable=False`."""
    return any(
        keyword.arg == "trainable" and constant(part.at(keyword.value)) is False
        for part in parts_of(event.subject)[1:]
        for keyword in getattr(part.node, "keywords", [])
        if is_instance(part, LAYER)
    )
