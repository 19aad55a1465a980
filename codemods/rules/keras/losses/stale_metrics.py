"""Compiling a model again without `metrics` now keeps the metrics that it had.

Keras 2 dropped them, so `evaluate` returned one number where it now returns a list.
"""

from collections.abc import Iterator

from codemods.domain.keras.model_calls import calls_on, precedes
from codemods.domain.keras.outputs import leaves
from codemods.edits import add_argument
from codemods.infer.calls import Call
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import scope_of

rule = Rule("stale-metrics", __doc__)


@rule.on_method("keras.Model.compile")
def compiled_again(call: Call) -> Iterator[Finding]:
    names_metrics = call.argument("metrics", "weighted_metrics") or call.unpacks
    if names_metrics or call.receiver is None or not era_of(call.node).is_legacy:
        return
    earlier = (c for c in calls_on(call.receiver, "compile") if may_come_before(c, call))
    if any((metrics := other.argument("metrics")) and leaves(metrics) for other in earlier):
        message = "the metrics of the earlier compile now stay in force; pass metrics=[]"
        yield Finding(call, message, Fix(add_argument(call, "metrics", "[]")), silent=True)


def may_come_before(other: Call, call: Call) -> bool:
    return scope_of(other.node) is not scope_of(call.node) or precedes(other.node, call.node)
