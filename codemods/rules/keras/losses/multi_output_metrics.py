"""One flat list of metrics no longer applies to every output of a model.

Keras 3 wants an entry for each output. It raises if the lengths differ, and where they happen to
match it silently gives the first metric to the first output, the second to the second, and so on.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import assumed_model, on_model
from codemods.domain.keras.outputs import is_for_every_output, leaves, several_outputs, size
from codemods.edits import Text, code, replace
from codemods.infer.calls import Call
from codemods.infer.placement import is_pure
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
    for metrics in call.written:
        if metrics.keyword in ("metrics", "weighted_metrics"):
            if not is_for_every_output(metrics, outputs):
                continue
            may_have_state = any(isinstance(m.node, ast.Call | ast.arg) for m in leaves(metrics))
            form = "$support.metrics_per_output({m}, {n})" if may_have_state else "[{m}] * {n}"
            edit = replace(metrics, code(form, m=metrics, n=count or ""))
            yield Finding(
                metrics,
                f"{metrics.keyword} no longer applies to every output; give a list for each",
                Fix(edit, assumes=assumed_model(written)) if count else None,
                silent=size(metrics) == outputs.count,
            )
