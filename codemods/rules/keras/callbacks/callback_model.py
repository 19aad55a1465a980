"""A callback's `model` is now read-only, and it is told less about the training.

`self.model = model` becomes a call to `set_model`. Most of `self.params`, as Keras 2.2 and
TensorFlow 1 filled it in, is gone. Its logs hold Python's floats, which have no `item`.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.logs import CALLBACK, is_hook, is_logs
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constants
from codemods.infer.models.instances import classes_of, is_instance
from codemods.infer.values import Value
from codemods.project.classes import find_method, own_ancestry
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import function_of, parent, walk

rule = Rule("callback-model", __doc__)

LOST_PARAMS = ("batch_size", "samples", "metrics", "do_validation", "nb_epoch", "nb_sample")


@rule.on_attribute("model")
def assigned(node: ast.Attribute) -> Iterator[Finding]:
    if not isinstance(node.ctx, ast.Store) or not is_instance(node.value, CALLBACK):
        return
    classes = [cls for cls in classes_of(node.value) if isinstance(cls, ast.ClassDef)]
    if any("model" in inner_scope(base).bindings for cls in classes for base in own_ancestry(cls)):
        return
    # An override of `set_model` may do more, which plain assignment never set off.
    is_overridden = any(find_method(cls, "set_model") for cls in classes)
    form = "$keras.callbacks.Callback.set_model({owner}, {model})"
    form = form if is_overridden else "{owner}.set_model({model})"
    fix = None
    match statement := parent(node):
        case ast.Assign([_], value) | ast.AnnAssign(value=ast.expr() as value):
            fix = Fix(replace(statement, code(form, owner=node.value, model=value)))
    yield Finding(node, "a callback's model is now read-only; call set_model", fix)


@rule.on_method(".item")
def numpy_number(call: Call) -> Iterator[Finding]:
    number = call.receiver
    if number and is_hook(function_of(call.node)) and infer(number).may(is_logged):
        if era_of(call.node).is_legacy:
            fix = Fix(replace(call, code("float({number})", number=number)))
            yield Finding(call, "logs now hold Python's floats; use float instead of item", fix)


def is_logged(number: Value) -> bool:
    return any(is_logs(Value(name)) for name in walk(number.node, ast.Name) if name.id == "logs")


@rule.on_attribute("params")
def lost_param(node: ast.Attribute) -> Iterator[Finding]:
    item = parent(node)
    if not isinstance(item, ast.Subscript) or not isinstance(item.ctx, ast.Load):
        return
    lost = [key for key in constants(item.slice) if key in LOST_PARAMS]
    if lost and is_instance(node.value, CALLBACK):
        message = f'params no longer holds "{lost[0]}", only verbose, epochs and steps'
        yield Finding(item, f"{message}; pass the value to the callback's constructor")
