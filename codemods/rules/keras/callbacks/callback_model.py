"""A callback's `model` is now read-only, and it is told less about the training.

`self.model = model` becomes a call to `set_model`. Most of `self.params`, as Keras 2.2 and
TensorFlow 1 filled it in, is gone.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.logs import CALLBACK
from codemods.edits import code, replace
from codemods.infer.constants import constants
from codemods.infer.models.instances import classes_of, is_instance
from codemods.project.classes import find_method, own_ancestry
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import parent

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


@rule.on_attribute("params")
def lost_param(node: ast.Attribute) -> Iterator[Finding]:
    item = parent(node)
    if not isinstance(item, ast.Subscript) or not isinstance(item.ctx, ast.Load):
        return
    lost = [key for key in constants(item.slice) if key in LOST_PARAMS]
    if lost and is_instance(node.value, CALLBACK):
        message = f'params no longer holds "{lost[0]}", only verbose, epochs and steps'
        yield Finding(item, f"{message}; pass the value to the callback's constructor")
