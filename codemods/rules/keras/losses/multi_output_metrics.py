"""One flat list of metrics no longer applies to every output of a model.

Keras 3 wants an entry for each output. It raises if the lengths differ, and where they happen to
match it silently gives the first metric to the first output, the second to the second, and so on.
"""

from collections.abc import Iterator

from codemods.domain.keras.model_calls import assumed_model, on_model
from codemods.domain.keras.outputs import (
    is_flat_list,
    is_for_every_output,
    leaves,
    several_outputs,
    size,
)
from codemods.edits import Text, code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.rule import Finding, Fix, Rule

rule = Rule("multi-output-metrics", __doc__)


@rule.on_method(".compile")
def flat_metrics(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    outputs = several_outputs(call) if call else None
    if not (call and outputs and call.receiver):
        return
    count: Text | None = str(outputs.count) if outputs.count else None
    if count is None and outputs.is_functional and is_pure(call.receiver):
        count = code("len({model}.outputs)", model=call.receiver)
    for metrics in filter(None, map(call.argument, ("metrics", "weighted_metrics"))):
        if not metrics.keyword or not is_for_every_output(metrics, outputs):
            continue
        is_shareable = all(map(is_stateless, leaves(metrics)))
        form = "[{m}] * {n}" if is_shareable else "$support.metrics_per_output({m}, {n})"
        fix = None
        if count and infer(metrics).must(is_flat_list):
            edit = replace(metrics, code(form, m=metrics, n=count))
            fix = Fix(edit, assumes=assumed_model(written))
        message = f"{metrics.keyword} no longer applies to every output; give a list for each"
        yield Finding(metrics, message, fix, silent=size(metrics) == outputs.count)


def is_stateless(metric: Value) -> bool:
    return must_be(metric, Kind.TEXT | Kind.FUNCTION)
