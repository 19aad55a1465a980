"""A model that has not been built no longer takes saved weights.

A TensorFlow checkpoint used to wait, and fill each weight when the first call made it. Today
`load_weights` raises, and what `tf.train.Checkpoint` restores is lost in that call. The shape of
the input is not in the code here, so this is only reported.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.saving import Role, accesses_in
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, calls_making
from codemods.infer.models.instances import MODEL, is_instance
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import find_method, own_ancestry
from codemods.project.project import Module
from codemods.rule import Finding, Rule
from codemods.syntax.tree import call_given, dotted, parent, position, scope_of, walk

rule = Rule("unbuilt-load", __doc__)

CHECKPOINT = "tensorflow.train.Checkpoint"
BUILDS_NOTHING = ("compile", "load_weights", "trainable", "optimizer")


@rule.on_module
def loads(module: Module) -> Iterator[Finding]:
    for reader in accesses_in(module, Role.LOADS_WEIGHTS):
        yield from loaded_first(reader.model, reader.call)


@rule.on_method(".restore", ".read")
def restores(call: Call) -> Iterator[Finding]:
    made = calls_making(call.receiver, CHECKPOINT) if call.receiver else []
    for held in (argument for checkpoint in made for argument in checkpoint.written):
        if is_instance(held, MODEL):
            yield from loaded_first(held, call)


def loaded_first(model: Value | None, call: Call) -> Iterator[Finding]:
    if model and infer(model).may(lambda made: is_unbuilt(made, call)):
        cause = "this model has not been called yet, so it has no weights to load into"
        yield Finding(call, f"{cause}; call it on one batch first")


def is_unbuilt(made: Value, load: Call) -> bool:
    cls = project_class(made) if isinstance(made.node, ast.Call) else None
    if cls is None or not find_method(cls, "call") or builds_itself(cls):
        return False
    return not any(may_build(use, made.node, load.node) for use in uses(made.node))


def builds_itself(cls: ast.ClassDef) -> bool:
    initializers = filter(None, (find_method(owner, "__init__") for owner in own_ancestry(cls)))
    called = {dotted(call.func) for call in walk(initializers, ast.Call)}
    return any(name == "self" or "build" in (name or "") for name in called)


def may_build(use: ast.expr, made: ast.AST, load: ast.Call) -> bool:
    above = parent(use)
    if use is made or isinstance(above, ast.Return | ast.Assign):
        return False
    if (taker := call_given(use)) and (taker is load or Call(taker).calls(CHECKPOINT)):
        return False
    is_later = scope_of(use) is scope_of(load) and position(use) >= position(load)
    return not is_later and getattr(above, "attr", "") not in BUILDS_NOTHING
