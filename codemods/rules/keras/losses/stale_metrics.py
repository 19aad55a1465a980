"""Compiling a model again without `metrics` now keeps the metrics that it had.

Keras 2 dropped them, so `evaluate` returned one number where it now returns a list.

The metrics that an inner model keeps are no longer logged, nor reset between epochs.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import calls_named, calls_on, precedes
from codemods.domain.keras.outputs import leaves
from codemods.domain.keras.settings import may_be_none
from codemods.domain.keras.wiring import parts_of
from codemods.edits import add_argument, code, comment, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call
from codemods.infer.models.instances import METRIC, MODEL, is_instance, is_within_reach
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.values import Value
from codemods.project.classes import find_method, own_method
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import dotted, last_name, module_of, scope_of, walk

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


@rule.on_subclass(MODEL)
def of_an_inner_model(cls: ast.ClassDef) -> Iterator[Finding]:
    home, method = module_of(cls), own_method(cls, "call")
    if not (method and is_within_reach(home, METRIC) and era_of(home).is_legacy):
        return
    calls = [call for call in walk(method, ast.Call) if str(dotted(call.func)).startswith("self.")]
    updates = [
        c for c in calls if last_name(c.func) == "update_state" or is_instance(c.func, METRIC)
    ]
    models = (call.receiver for call in calls_named(home, "compile")) if updates else ()
    if any(model and holds(model, cls) for model in models):
        cause = "the metrics of a model inside another are no longer logged or reset"
        yield Finding(updates[0], f"{cause}; derive {cls.name} from Layer", silent=True)


def holds(model: Value, inner: ast.ClassDef) -> bool:
    """An outer class with `metrics` of its own may list the inner one's."""
    outer = set(filter(None, map(project_class, infer(model))))
    is_listed = inner in outer or any(find_method(cls, "metrics") for cls in outer)
    return not is_listed and inner in map(project_class, parts_of(model))
