"""Losses and `loss_weights` must now match each other and the outputs, entry for entry.

Keras 2 repeated a single loss, looked weights up by output name, gave 1 to an output without a
weight and skipped one without a loss. Keras 3 raises for most of these. Given a list of losses and
a dict of weights, it silently pairs them in the alphabetical order of the dict's keys.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import assumed_model, on_model
from codemods.domain.keras.outputs import Outputs, is_metric, several_outputs, size
from codemods.edits import Edit, Text, code, replace
from codemods.infer import infer
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.placement import is_pure, unused_name
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("multi-output-loss", __doc__)


@rule.on_method(".compile")
def unmatched(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    outputs = several_outputs(call) if call else None
    if not (call and outputs and (loss := call.argument("loss"))):
        return
    if not outputs.is_dict and is_short_dict(loss, outputs.count):
        message = "a dict of losses must now name every output; give None to the others"
        yield Finding(loss, f"{message}, and pass the targets as a list")
    weights = call.argument("loss_weights")
    if weights is None or not may_be(weights, Kind.CONTAINER):
        return
    by_name, doubt = may_be(weights, Kind.DICT), assumed_model(written)
    reorders = by_name and not outputs.is_dict and not outputs.is_alphabetical
    incomplete = is_short_dict(weights, outputs.count)
    listed = [in_output_order(call, weights, outputs)] if reorders or incomplete else []
    edits = list(filter(None, listed))
    fix = Fix(*edits, assumes=doubt) if all(listed) else None
    if infer(loss).may(is_metric):
        count: Text = str(outputs.count or "") or code("len({w})", w=weights)
        repeat = replace(loss, code("[{loss}] * {count}", loss=loss, count=count))
        is_counted = outputs.count or (is_pure(weights) and must_be(weights, Kind.CONTAINER))
        can_fix = fix and is_counted and infer(loss).must(is_metric)
        fix = Fix(repeat, *edits, assumes=doubt) if can_fix else None
        yield Finding(
            loss, "loss_weights now needs a loss for each output; pass a list of them", fix
        )
    elif incomplete:
        yield Finding(weights, "loss_weights must now cover every output; give the others 1", fix)
    elif reorders and may_be(loss, Kind.SEQUENCE) and era_of(call.node).is_legacy:
        message = "a dict of weights is now paired with a list of losses in alphabetical order"
        message += "; list them in the outputs' order"
        yield Finding(weights, message, fix, silent=True, training_only=True)


def is_short_dict(given: Argument, count: int | None) -> bool:
    lengths = (size(origin) for origin in infer(given) if must_be(origin, Kind.DICT))
    return any(count and length is not None and length < count for length in lengths)


def in_output_order(call: Call, weights: Argument, outputs: Outputs) -> Edit | None:
    if outputs.is_dict or not must_be(weights, Kind.DICT):
        return None
    if not (call.receiver and is_pure(call.receiver) and is_pure(weights)):
        return None
    if isinstance(weights.node, ast.Dict) and outputs.names:
        pairs = zip(weights.node.keys, weights.node.values, strict=True)
        given = {constant(key): weight for key, weight in pairs}
        if given.keys() <= set(outputs.names):
            ordered: list[Text] = [given.get(name, "1.0") for name in outputs.names]
            return replace(weights, code("[{ordered}]", ordered=ordered))
    if not outputs.is_functional:
        return None
    form = "[{weights}.get({name}, 1.0) for {name} in {model}.output_names]"
    name = unused_name("output_name", call.node)
    return replace(weights, code(form, weights=weights, name=name, model=call.receiver))
