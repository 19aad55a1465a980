"""A layer or model changes state that Keras now guards.

Some names, such as `path`, have become read-only. A built layer is locked
against new weights and sublayers. And a model's `_layers` is no longer what it computes with.
A `Sequential` does not train layers that are made in an overridden `__call__`.
"""

import ast
import re
from collections.abc import Iterator

from codemods.domain.keras.custom_layers import layer_method
from codemods.infer.calls import Call
from codemods.infer.models.instances import LAYER, MODEL, classes_of, is_instance, is_unknown
from codemods.project.classes import derives_from, own_ancestry, own_method
from codemods.project.era import era_of
from codemods.project.mentions import mentions
from codemods.project.names import qualified
from codemods.rule import Finding, Rule
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import call_of, dotted, last_name, parent, walk

rule = Rule("layer-internals", __doc__)

READ_ONLY = ("path", "input_dtype")
CHANGE_A_LIST = ("append", "clear", "extend", "insert", "pop", "remove")


@rule.on_attribute(*READ_ONLY)
def read_only(node: ast.Attribute) -> Iterator[Finding]:
    if not isinstance(node.ctx, ast.Store):
        return
    for cls in filter(None, classes_of(node.value)):
        own = own_ancestry(cls) if isinstance(cls, ast.ClassDef) else []
        if derives_from(cls, LAYER) and not any(node.attr in inner_scope(c).bindings for c in own):
            yield Finding(
                node, f"a layer's {node.attr} is read-only today; give the attribute another name"
            )
            return


@rule.on_attribute("inputs", "outputs")
def rewired(node: ast.Attribute) -> Iterator[Finding]:
    if isinstance(node.ctx, ast.Store) and dotted(node.value) != "self":
        is_own = any(isinstance(cls, ast.ClassDef) for cls in classes_of(node.value))
        if not is_own and is_instance(node.value, MODEL):
            cause = f"a model's {node.attr} are read-only today"
            yield Finding(node, f"{cause}; build a new keras.Model from the tensors you want")


@rule.on_subclass(LAYER)
def made_in_call(cls: ast.ClassDef) -> Iterator[Finding]:
    for node in walk(cls, ast.Assign):
        is_kept = (dotted(node.targets[0]) or "").startswith("self.")
        if not is_kept or not isinstance(node.value, ast.Call) or not layer_method(node, "call"):
            continue
        if last_name(node.value.func) == "add_weight" or is_instance(Call(node.value), LAYER):
            cause = "a layer can no longer gain weights or sublayers once it is built"
            yield Finding(node, f"{cause}; make this one in build or __init__")


@rule.on_attribute("_layers")
def layer_list(node: ast.Attribute) -> Iterator[Finding]:
    above = parent(node)
    is_edited = isinstance(above, ast.Attribute) and above.attr in CHANGE_A_LIST
    is_edited |= isinstance(above, ast.Subscript) and not isinstance(above.ctx, ast.Load)
    if not (is_edited or isinstance(node.ctx, ast.Store)) or dotted(node.value) == "self":
        return
    is_guess = "model" in (dotted(node.value) or "") and is_unknown(node.value)
    if is_guess or is_instance(node.value, MODEL):
        cause = "a model's private _layers is no longer what it computes with or lists"
        yield Finding(
            node, f"{cause}; build a new keras.Model from the tensors you want", silent=True
        )


@rule.on_subclass(LAYER)
def wires_in_call_operator(cls: ast.ClassDef) -> Iterator[Finding]:
    """A `Sequential` trains the layers in its list, not those that one of them wires in."""
    method = own_method(cls, "__call__")
    if method is None or era_of(cls).is_current:
        return
    names = (qualified(call.func) or "" for call in walk(method, ast.Call))
    takers = (parent(parent(use) or use) for use in mentions(cls) if call_of(use))
    is_stacked = any(
        isinstance(taker, ast.List) or last_name(getattr(taker, "func", cls)) == "add"
        for taker in takers
    )
    if is_stacked and any(re.search(r"keras\.layers\.[A-Z]", name) for name in names):
        cause = "a Sequential no longer trains the layers that __call__ makes"
        yield Finding(method, f"{cause}; make them in build and use them in call", silent=True)
