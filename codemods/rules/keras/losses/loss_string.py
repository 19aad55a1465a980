"""Some of the strings that named a loss or metric in `compile` are no longer known.

A metric is wrapped so that it is still logged under the old string.
"""

import ast
from collections.abc import Iterator

from codemods.api.moves import rows
from codemods.domain.keras.model_calls import assumed_model, on_model
from codemods.domain.keras.outputs import leaves
from codemods.edits import Quoted, Text, code, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constants
from codemods.infer.values import Value
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import contains

rule = Rule("loss-string", __doc__)

METRIC = "$keras.metrics.MeanMetricWrapper($keras.losses.get({new}), name={old})"


@rule.on_method(".compile")
def unknown_string(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    if call is None:
        return
    for role in ("loss", "metrics", "weighted_metrics"):
        if given := call.argument(role):
            yield from lost_names(given, role == "loss", assumed_model(written))


@rule.on_call("keras.losses.get")
def looked_up(call: Call) -> Iterator[Finding]:
    if given := call.arguments.get("identifier"):
        yield from lost_names(given, is_loss=True, assumes=None)


def lost_names(given: Value, is_loss: bool, assumes: str | None) -> Iterator[Finding]:
    table = rows("loss_strings") | ({} if is_loss else rows("metric_strings"))
    for node, old in ((leaf.node, name) for leaf in leaves(given) for name in constants(leaf)):
        if old not in table:
            continue
        cause, new = f'"{old}" no longer names a loss or metric', table[old]
        if not new:
            yield Finding(node, f"{cause}; pass the function of keras.losses that it meant")
            continue
        text: Text = Quoted(new) if is_loss else code(METRIC, new=Quoted(new), old=node)
        # A string that comes from elsewhere may also be compared, or used as a key.
        can_fix = isinstance(node, ast.Constant) and contains(given.node, node)
        fix = Fix(replace(node, text), assumes=assumes) if can_fix else None
        yield Finding(node, f"{cause}; use keras.losses.{new}", fix)
