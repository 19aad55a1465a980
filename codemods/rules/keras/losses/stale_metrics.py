"""Compiling a model again without `metrics` now keeps the metrics that it had.

Keras 2 dropped them, so `evaluate` returned one number where it now returns a list.
"""

from collections.abc import Iterator

from codemods.domain.keras.model_calls import calls_on, precedes
from codemods.domain.keras.outputs import leaves
from codemods.domain.keras.settings import may_be_none
from codemods.edits import add_argument, code, comment, replace
from codemods.infer.calls import Call
from codemods.infer.models.kinds import Kind, must_be
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import scope_of

rule = Rule("stale-metrics", __doc__)


@rule.on_method("keras.Model.compile")
def compiled_again(call: Call) -> Iterator[Finding]:
    given = call.argument("metrics")
    names_metrics = not may_be_none(given) if given else call.unpacks
    if names_metrics or call.argument("weighted_metrics") or call.receiver is None:
        return
    if not era_of(call.node).is_legacy:
        return
    earlier = (c for c in calls_on(call.receiver, "compile") if may_come_before(c, call))
    lists = filter(None, (other.argument("metrics") for other in earlier))
    if any(not must_be(metric, Kind.NONE) for listed in lists for metric in leaves(listed)):
        new = code("{m} or []", m=given) if given and not must_be(given, Kind.NONE) else "[]"
        edit = replace(given, new) if given else add_argument(call, "metrics", new)
        message = "the metrics of the earlier compile now stay in force; pass metrics=[]"
        why = comment(call, "metrics=[] drops the metrics of the earlier compile.")
        yield Finding(call, message, Fix(edit, why), silent=True)


def may_come_before(other: Call, call: Call) -> bool:
    return scope_of(other.node) is not scope_of(call.node) or precedes(other.node, call.node)
