"""The third parameter of `compile` was `metrics`, and is now `loss_weights`.

Later parameters moved too, as did the last ones of `fit`, `evaluate` and their kin.
Arguments that would land on another parameter today are passed by keyword.
"""

from collections.abc import Iterator

from codemods.api.snapshot import TODAY
from codemods.domain.keras.model_calls import assumed_model, on_model
from codemods.domain.keras.outputs import is_metric, leaves
from codemods.edits import name_argument
from codemods.infer.calls import Call
from codemods.infer.models.instances import MODEL
from codemods.infer.positions import hides_positions, shifted_arguments
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("compile-positions", __doc__)


@rule.on_method(".compile")
@rule.on_method(*(f"{MODEL}.{name}" for name in ("fit", "evaluate", "predict")))
@rule.on_method(f"{MODEL}.train_on_batch", f"{MODEL}.test_on_batch")
def shifted(written: Call) -> Iterator[Finding]:
    call = on_model(written) if len(written.node.args) > 2 else None
    today = TODAY.get(f"{MODEL}.{written.method}")
    if not (call and today and today.signature and is_old(call)):
        return
    if moved := shifted_arguments(call, today.signature):
        name, first = next(iter(moved.items()))
        edits = [name_argument(argument, name) for name, argument in moved.items()]
        fix = None if hides_positions(call) else Fix(*edits, assumes=assumed_model(written))
        message = f"{call.method} no longer takes {name} in this position; pass it by keyword"
        yield Finding(first, message, fix)


def is_old(call: Call) -> bool:
    """With no era to go by, a third argument of `compile` must be seen to hold metrics."""
    if era_of(call.node).is_legacy:
        return True
    metrics = call.argument("metrics")
    return metrics is not None and metrics.keyword is None and any(map(is_metric, leaves(metrics)))
