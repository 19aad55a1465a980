"""`model.trainable = True` does nothing today if the model's own flag is already True.

Keras 2 always passed the flag down, so it unfroze layers that had been frozen one by one. Now those
stay frozen, and fine-tuning leaves them as they are. The fix sets the opposite flag first.
"""

import ast
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from codemods.domain.keras.freezing import Event, histories, is_part_of, is_same
from codemods.domain.keras.standalone import is_standalone
from codemods.domain.keras.wiring import parts_of
from codemods.edits import Text, code, insert_before
from codemods.infer.calls import as_call
from codemods.infer.constants import UNKNOWN, constant, constants
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.placement import is_pure
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.assignments import assigned
from codemods.syntax.implied import Each
from codemods.syntax.tree import block_of, last_name, statement_of

rule = Rule("trainable-unchanged", __doc__, training_only=True)

FLIP = "# The flag reaches the layers only when it changes.\n{target} = {flag}"


@rule.on_attribute("trainable")
def ignored(store: ast.Attribute) -> Iterator[Finding]:
    if not isinstance(store.ctx, ast.Store) or not era_of(store).is_legacy or is_standalone(store):
        return
    if _is_beside_its_opposite(store):
        return
    for history in histories(store):
        own = ((index, event) for index, event in enumerate(history) if event.node is store)
        for index, event in ((i, replace(e, flag=flag)) for i, e in own for flag in e.seen):
            if _is_ignored(event, history[:index]):
                flip = code(FLIP, target=store, flag=_opposite(store, event))
                fix = Fix(insert_before(store, flip)) if is_pure(store) else None
                cause = f"the model's flag is already {event.flag}, so its layers now keep theirs"
                yield Finding(store, f"{cause}; set it to {not event.flag} first", fix, silent=True)
                return


def _opposite(store: ast.Attribute, event: Event) -> Text:
    """A flag in a variable may go either way, as in a helper that both freezes and thaws."""
    flag = assigned(store)
    if flag and is_pure(flag) and constant(flag) is UNKNOWN:
        return code("not {flag}", flag=flag)
    return str(not event.flag)


def _is_beside_its_opposite(store: ast.Attribute) -> bool:
    """This goes by syntax, so it holds even where the layer cannot be traced."""
    statement = statement_of(store)
    return any(_flips(*pair) for pair in pairwise(block_of(statement)) if statement in pair)


def _flips(first: ast.stmt, second: ast.stmt) -> bool:
    match first, second:
        case ast.Assign([one], earlier), ast.Assign([other], flag):
            negated = ast.dump(earlier) == ast.dump(ast.UnaryOp(ast.Not(), flag))
            differ = (constant(earlier), constant(flag)) in ((True, False), (False, True))
            return ast.dump(one) == ast.dump(other) and (negated or differ)
    return False


def _is_ignored(event: Event, earlier: list[Event]) -> bool:
    if event.extent != "whole" or not isinstance(event.flag, bool):
        return False
    model = event.subject
    if _is_taken_out(model.node):
        return False
    inner: list[Event] = []
    for other in (e for e in reversed(earlier) if e.kind == "set"):
        if other.extent == "whole" and is_same(other.subject, model):
            return other.flag == event.flag and _has_other_flag(inner, event)
        inner += [other] if is_part_of(other.subject, model) else []
    return event.flag and (_has_other_flag(inner, event) or _was_made_frozen(event))


def _is_taken_out(origin: ast.AST) -> bool:
    """What `parts_of` finds for `wrapper.forward_layer` lies round that layer, not inside it."""
    is_lookup = isinstance(origin, ast.Call) and last_name(origin.func) == "getattr"
    return is_lookup or isinstance(origin, ast.Attribute | ast.Subscript | Each)


def _has_other_flag(latest_first: list[Event], event: Event) -> bool:
    for other in latest_first:
        if other.flag != event.flag:
            return True
        if other.extent == "all layers" and is_same(other.subject, event.subject):
            return False
    return False


def _was_made_frozen(event: Event) -> bool:
    """Whether a layer inside the model was given `trainable=False`."""
    made = filter(None, map(as_call, parts_of(event.subject)[1:]))
    layers = (layer for layer in made if is_instance(layer, LAYER))
    return any(False in constants(layer.arguments.get("trainable")) for layer in layers)
