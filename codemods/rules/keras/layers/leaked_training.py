"""The `training` that one layer is given now holds for all the layers that run after it.

After `base(x, training=False)`, as in transfer learning, the head's `Dropout` is off in `fit` and
its `BatchNormalization` learns no statistics. After `Dropout(0.5)(x, training=True)`, the later
layers are in training even in `predict`. In Keras 2 the value held for that layer alone, and the
fix has it so again.

`training=None` meant that a layer follows its model. Now it means inference, for the layers that
follow too. The fix drops it.
"""

import ast
from collections.abc import Iterable, Iterator

from codemods.domain.keras.masks import applications
from codemods.domain.keras.model_calls import calls_named
from codemods.domain.keras.modes import has_modes
from codemods.domain.keras.wiring import made_by_class, parts_of
from codemods.edits import code, comment, drop_argument, replace
from codemods.infer.callees import functions
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant, constants
from codemods.infer.models.instances import LAYER, MODEL, is_instance, is_unknown, must_be_instance
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.values import Value, signature_of
from codemods.project.classes import derives_from, find_method
from codemods.project.era import era_of
from codemods.project.mentions import instantiations, is_in_code
from codemods.project.names import qualified
from codemods.project.references import calls_to
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import (
    call_given,
    contains,
    dotted,
    enclosing,
    function_of,
    last_name,
    module_of,
    parent,
    position,
    walk,
)

rule = Rule("leaked-training", __doc__)

LEAKED = (
    "this training now also holds for the layers that run later; "
    "pass them theirs, or wrap this layer in Apart from tf_legacy.py"
)
TURNED_OFF = "training=None now turns training off, here and in the later layers; leave it out"
WHY = "Keras 3 would hand this `training` on to the layers that follow."
BY_NAME = "no code or file finds this layer by its name or its place in the model"
Host = ast.ClassDef | ast.Call


@rule.on_keyword("training")
def pinned(keyword: ast.keyword) -> Iterator[Finding]:
    node, flag = call_given(keyword.value), keyword.value
    if node is None or qualified(node.func) or not era_of(node).is_legacy or _is_forwarded(flag):
        return
    maker = node.func.func if isinstance(node.func, ast.Call) else None
    if maker and support_name(maker) in ("Apart", "apart"):
        return
    host = _host_of(node)
    if not (host or any(map(is_symbolic, node.args[:1]))) or not _may_be_layer(node.func):
        return  # Outside any layer's call, nothing follows.
    if None in constants(flag) and not (host and dotted(flag) == "training"):
        if any(map(has_modes, parts_of(Value(node.func)))) or any(_later_layers(node, host)):
            is_always = constant(flag) is None
            fix = Fix(drop_argument(Argument(Call(node), keyword))) if is_always else None
            yield Finding(keyword, TURNED_OFF, fix, silent=True, training_only=True)
    elif any(_later_layers(node, host)):
        fix, is_off = _kept_apart(node, host), constant(flag) is False
        yield Finding(keyword, LEAKED, fix, silent=True, training_only=is_off)


def _kept_apart(node: ast.Call, host: Host | None) -> Fix | None:
    if host:
        return Fix(replace(node.func, code("$support.apart({layer})", layer=node.func)))
    if len(node.args) != 1 or len(node.keywords) != 1 or not must_be_instance(node.func, LAYER):
        return None
    home = module_of(node)
    lookups = [call.node.func for call in calls_named(home, "get_layer")]
    lookups += [a for a in home.attributes("layers") if isinstance(parent(a), ast.Subscript)]
    owners = {dotted(getattr(lookup, "value", lookup)) for lookup in lookups}
    is_named = bool(owners - {dotted(node.func) or ""}) or is_in_code("by_name", home)
    edit = replace(node.func, code("$support.Apart({layer})", layer=node.func))
    return Fix(edit, comment(node, WHY), assumes=BY_NAME if is_named else None)


def _is_forwarded(flag: ast.expr) -> bool:
    """Whether it is the value that the later layers would get anyway."""
    if not isinstance(flag, ast.Name):
        return any(text.value == "training" for text in walk(flag, ast.Constant))
    method, cls = function_of(flag), enclosing(flag, ast.ClassDef)
    if not (method and cls and flag.id == "training" and derives_from(cls, LAYER)):
        return False
    # A default of True comes from no caller, so the layers after this one never had it.
    default = signature_of(method).defaults.get("training")
    return all(isinstance(b, ast.arg) for b in definitions(flag)) and constant(default) is not True


def _host_of(node: ast.Call) -> Host | None:
    """The class whose `call` runs this, itself or through a method, or the `Lambda` that does."""
    function, cls = function_of(node), enclosing(node, ast.ClassDef)
    if isinstance(function, ast.Lambda):
        taker = call_given(function)
        return taker if taker and last_name(taker.func) == "Lambda" else None
    method = find_method(cls, "call") if cls and derives_from(cls, LAYER) else None
    helpers = {a.attr for a in walk(method or [], ast.Attribute) if dotted(a.value) == "self"}
    return cls if method and getattr(function, "name", None) in {"call", *helpers} else None


def _may_be_layer(callee: ast.expr) -> bool:
    is_held = str(dotted(callee)).startswith("self.") and dotted(callee) != "self.call"
    is_open = is_held and is_unknown(callee) and not functions(Value(callee))
    return is_open or is_instance(callee, LAYER)


def _later_layers(node: ast.Call, host: Host | None) -> Iterator[Value]:
    """The layers that depend on `training`, are not given it, and may run after this call."""
    if isinstance(host, ast.ClassDef):
        yield from _later_in(host, node)
    home = module_of(node)
    wholes = [*map(Value, calls_to(home.project, MODEL, "keras.Sequential", near=home))]
    for source in instantiations(host) if isinstance(host, ast.ClassDef) else [host or node]:
        inside = {part.node for part in parts_of(Value(source))}
        holders = (parts for parts in map(parts_of, wholes) if any(p.node is source for p in parts))
        others = [part for parts in holders for part in parts]
        outer = enclosing(source, ast.ClassDef) if host else None
        others += map(Value, made_by_class(outer)) if outer and derives_from(outer, LAYER) else []
        yield from _left_to_the_context(part for part in others if part.node not in inside)


def _later_in(cls: ast.ClassDef, node: ast.Call) -> Iterator[Value]:
    """A method's own `training` held for all its layers, so handing that on changes nothing."""
    if any(k.arg == "training" == dotted(k.value) for k in node.keywords):
        return
    own, method = function_of(node), find_method(cls, "call")
    for later in walk(dict.fromkeys(filter(None, [own, method])), ast.Call):
        is_after = position(later) > position(node) and not contains(node, later)
        is_told = any(k.arg == "training" for k in later.keywords) or qualified(later.func)
        if not is_told and (is_after or contains(later, node) or function_of(later) is not own):
            yield from filter(has_modes, parts_of(Value(later.func)))


def _left_to_the_context(layers: Iterable[Value]) -> Iterator[Value]:
    for layer in filter(has_modes, layers):
        calls = list(applications(Call(layer.node))) if isinstance(layer.node, ast.Call) else []
        if not calls or not all(call.argument("training") for call in calls):
            yield layer
