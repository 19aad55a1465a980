"""`load_weights` raises on a model that has not been built.

A TensorFlow checkpoint used to wait, and fill each weight when the first call made it. The shape of
the input is not in the code here, so this is only reported.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.classes import find_method, own_ancestry
from codemods.analysis.origins import origin, project_class
from codemods.analysis.saving import access_at
from codemods.analysis.tree import dotted, parent, position, scope_of, walk
from codemods.analysis.uses import uses
from codemods.rule import Finding, Rule

rule = Rule("unbuilt-load", __doc__)

BUILDS_NOTHING = ("compile", "load_weights", "trainable", "optimizer")


@rule.on_method(".load_weights")
def loaded_first(call: Call) -> Iterator[Finding]:
    made = origin(call.receiver) if call.receiver and access_at(call.node) else None
    cls = project_class(made) if made and isinstance(made.node, ast.Call) else None
    if made is None or cls is None or not find_method(cls, "call") or builds_itself(cls):
        return
    if not any(may_build(use, made.node, call.node) for use in uses(made.node)):
        cause = "this model has not been called yet, so it has no weights to load into"
        yield Finding(call, f"{cause}; call it on one batch first")


def builds_itself(cls: ast.ClassDef) -> bool:
    initializers = filter(None, (find_method(owner, "__init__") for owner in own_ancestry(cls)))
    called = {dotted(call.func) for call in walk(initializers, ast.Call)}
    return any(name == "self" or "build" in (name or "") for name in called)


def may_build(use: ast.expr, made: ast.AST, load: ast.Call) -> bool:
    above = parent(use)
    if use is made or isinstance(above, ast.Return | ast.Assign):
        return False
    is_later = scope_of(use) is scope_of(load) and position(use) >= position(load)
    return not is_later and getattr(above, "attr", "") not in BUILDS_NOTHING
