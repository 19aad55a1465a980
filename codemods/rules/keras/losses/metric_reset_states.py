"""`Metric.reset_states` is now `reset_state`.

A call raises. An override is silently never called, and the metric's variables are zeroed instead.
"""

import ast
from collections.abc import Iterator

from codemods.edits import rename
from codemods.infer import infer
from codemods.infer.models.instances import LAYER, METRIC, classes_of, is_instance
from codemods.project.classes import Ancestor, derives_from, own_ancestry, own_method
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.implied import Each
from codemods.syntax.tree import dotted, enclosing, module_of

rule = Rule("metric-reset-states", __doc__)


@rule.on_subclass(METRIC)
def override(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "reset_states")
    if method and not own_method(cls, "reset_state"):
        message = "reset_states is never called today; name it reset_state"
        yield Finding(method, message, Fix(rename(method, "reset_state")), silent=True)


@rule.on_attribute("reset_states")
def use(node: ast.Attribute) -> Iterator[Finding]:
    is_super = isinstance(node.value, ast.Call) and dotted(node.value.func) == "super"
    classes = [enclosing(node, ast.ClassDef)] if is_super else list(classes_of(node.value))
    is_metric = any(cls and derives_from(cls, METRIC) for cls in classes) or is_listed(node.value)
    if classes == [None] and (name := dotted(node.value)):
        is_metric |= any(
            dotted(a.value) == name for a in module_of(node).attributes("update_state")
        )
    if is_metric and (is_super or not any(map(has_both, classes))):
        message = "a metric no longer has reset_states; call reset_state"
        yield Finding(node, message, Fix(rename(node, "reset_state")))


def has_both(cls: Ancestor | None) -> bool:
    """A class that serves both versions keeps its old method."""
    owners = own_ancestry(cls) if isinstance(cls, ast.ClassDef) else []
    return any(own_method(o, "reset_states") and own_method(o, "reset_state") for o in owners)


def is_listed(metric: ast.expr) -> bool:
    """Whether it is one of a model's `metrics`."""
    for found in infer(metric):
        match found.node:
            case Each(ast.Attribute(model, "metrics")) | ast.Subscript(
                ast.Attribute(model, "metrics")
            ) if is_instance(found.at(model), LAYER):
                return True
    return False
