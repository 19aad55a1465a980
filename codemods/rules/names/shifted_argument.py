"""An argument given by position now lands on another parameter.

Keras 3 put new parameters in the middle of many signatures, so `Input((3,), None, "image")` now
asks for the dtype "image". The call is compared with the signatures of its own era and of today.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from codemods.api.aliases import canonical, symbols
from codemods.api.moves import current_name, keyword_changes, rows
from codemods.api.signature import Signature
from codemods.api.snapshot import TODAY
from codemods.domain.keras.standalone import is_standalone
from codemods.edits import drop_argument, name_argument
from codemods.infer.calls import Call
from codemods.infer.models.instances import classes_of
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.project.classes import find_method
from codemods.project.era import Version, era_of, version
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import dotted

rule = Rule("shifted-argument", __doc__, generic=True)

CHECKED = re.compile(r"keras\.(?!optimizers|callbacks(?!\.Lambda)|models\.(save|load)|saving)")
ATTENTION = "keras.layers.MultiHeadAttention"
WITH_OWN_RULES = ("keras.losses.Loss", "keras.metrics.Metric", "keras.Model")


@rule.on_call(when=lambda name: CHECKED.match(canonical(name)))
@rule.on_method("keras.layers.Layer.call", "keras.layers.Discretization.adapt")
def moved(call: Call) -> Iterator[Finding]:
    if not call.placed or not call.name:
        return
    today = next((s.signature for s in symbols(current_name(call.name), [TODAY])), None)
    era, old = era_of(call.node), call.signature_for(len(call.node.args))
    if today is None or old is None or era.is_current or call.calls(*WITH_OWN_RULES):
        return
    if early := early_order(call, old):
        series, order = early
        if era.keras and era.keras < series:
            old = replace(old, positional=order)
        elif era.keras == series or first_shift(call.name, old, today) < len(call.placed):
            yield _in_doubt(call, order, old.positional)
            return
    given = list(zip(old.positional, call.placed, strict=False))
    first = first_shift(call.name, old, today)
    if first >= len(given) or not (era.is_legacy or len(given) > len(today.positional)):
        return
    name, argument = given[first]
    if dotted(argument.node) == "self" and call.calls("keras.layers.Layer"):
        return
    now = today.positional[first] if first < len(today.positional) else "nothing"
    is_plain = [later.node for _, later in given] == call.node.args
    fix = Fix(*(name_argument(later, keyword) for keyword, later in given[first:]))
    message = f"this position was {name} and is now {now}; pass {name} by keyword"
    yield Finding(argument, message, fix if is_plain else None, silent=now != "nothing")


def early_order(call: Call, later: Signature) -> tuple[Version, tuple[str, ...]] | None:
    """Another order that the arguments may be in, and the series of Keras that ended it."""
    row = next((row for name, row in rows("early_orders").items() if call.calls(name)), None)
    if row is None or not is_standalone(call.node):
        return None
    series, order = version(row[0]), tuple(row[1].split())
    if (era_of(call.node).keras or series) > series:
        return None
    for node, early, late in zip(call.placed, order, later.positional, strict=False):
        if early != late:
            # A string can only be for the later parameter, such as `color_mode`.
            is_late = late in ("color_mode", "data_format") and must_be(node, Kind.TEXT)
            return None if is_late else (series, order)
    return None


def _in_doubt(call: Call, early: tuple[str, ...], late: tuple[str, ...]) -> Finding:
    node, first, then = next(t for t in zip(call.placed, early, late, strict=False) if t[1] != t[2])
    cause = f"this position was {first} in early releases of Keras 2, and {then} in later ones"
    return Finding(node, f"{cause}; pass the arguments by keyword", silent=True)


@rule.on_application(ATTENTION)
def attention_mask(node: ast.Call) -> Iterator[Finding]:
    """Three other masks now come between the key and the attention mask."""
    if len(node.args) < 4:
        return
    own = (cls for cls in classes_of(node.func) if isinstance(cls, ast.ClassDef))
    if not era_of(node).is_current and not any(find_method(cls, "call") for cls in own):
        yield from moved(Call(node, name=f"{ATTENTION}.call"))


@rule.on_call("keras.layers.Layer")
def itself_as_trainable(call: Call) -> Iterator[Finding]:
    """In `super().__init__(self)`, the layer was taken for a true `trainable`."""
    given = call.node.args
    if call.method == "__init__" and not qualified(call.node.func) and len(given) == 1:
        if dotted(given[0]) == "self":
            message = "this position is trainable, which must now be a boolean; remove the argument"
            yield Finding(given[0], message, Fix(drop_argument(call.written[0])))


@rule.on_call("keras.Model")
def ignored_by_model(call: Call) -> Iterator[Finding]:
    """A subclassed model ignored what it was given by position, as in `super().__init__(self)`."""
    if call.method != "__init__" or len(call.node.args) != 1 or qualified(call.node.func):
        return
    given = call.written[0]
    if dotted(given.node) == "self" or may_be(given, Kind.TEXT):
        message = "this position was ignored, and now raises; remove the argument"
        is_ignored = dotted(given.node) == "self" or must_be(given, Kind.TEXT)
        yield Finding(given, message, Fix(drop_argument(given)) if is_ignored else None)


def first_shift(callee: str, old: Signature, today: Signature) -> int:
    """The first position that has another meaning today. A mere change of name is none."""
    for index, name in enumerate(old.positional):
        if index >= len(today.positional):
            return len(old.positional) if today.takes_args else index
        now = today.positional[index]
        is_renamed = index == 0 and name not in today.positional and now not in old.positional
        if now not in (name, keyword_changes(callee).get(name)) and not is_renamed:
            return index
    return len(old.positional)
