"""Keras 3 tells a layer whether it is training only if `call` names `training`.

- `fit` runs a model whose `call` lacks the parameter in inference mode, so Dropout is off and
  BatchNormalization learns no statistics. The fix adds `training=None`.
- `**kwargs` no longer receives `training` or `mask`. The fix names the parameter.
- A default such as `training=True` no longer reaches the sublayers. The fix passes it on.
"""

import ast
from collections.abc import Iterator

from codemods.api.signature import Signature
from codemods.domain.keras.modes import AUGMENTING, has_modes, is_modal, is_named
from codemods.domain.keras.standalone import is_standalone
from codemods.domain.keras.wiring import made_by_class, parts_of
from codemods.edits import Edit, add_argument, add_parameter, code, comment, insert_before
from codemods.infer.callees import project_class
from codemods.infer.calls import Call
from codemods.infer.constants import constant, constants
from codemods.infer.models.instances import LAYER, MODEL, classes_of, is_instance, is_unknown
from codemods.infer.placement import free_names
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import derives_from, find_method, own_method, subclasses
from codemods.project.era import era_of
from codemods.project.mentions import mentions
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, dotted, module_of, own_nodes, parent, walk

rule = Rule("call-without-training", __doc__)


@rule.on_subclass(LAYER)
def training_mode(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "call")
    if method is None or not era_of(cls).is_legacy:
        return
    signature = Signature.of(method.args)
    lost = [n for n in ("training", "mask") if not signature.names(n) and _looks_up(method, n)]
    if lost and not is_standalone(cls):
        yield _lost_keywords(method, lost)
    elif signature.names("training"):
        yield from _lost_default(method, signature)
    elif derives_from(cls, MODEL) and any(map(_holds_modes, _heirs(cls))) and _may_be_fitted(cls):
        is_free = all(name.id != "training" for name in free_names(method))
        why = comment(method, "Unless call names training, fit runs the layers as in inference.")
        fix = Fix(add_parameter(method, "training=None"), why) if is_free else None
        cause = "fit now runs a model whose call has no training parameter in inference mode"
        yield Finding(method, f"{cause}; add training=None", fix, silent=True, training_only=True)


def _looks_up(method: ast.FunctionDef, key: str) -> bool:
    """Whether the method reads this key of its `**kwargs`."""
    if method.args.kwarg is None:
        return False
    return any(key in constants(_key_asked_of(use)) for use in uses(method.args.kwarg))


def _key_asked_of(options: ast.expr) -> ast.expr | None:
    match above := parent(options):
        case ast.Subscript(slice=key) | ast.Compare(left=key):
            return key
        case ast.Attribute() if (call := call_of(above)) and call.args:
            return call.args[0]
    return None


def _lost_keywords(method: ast.FunctionDef, names: list[str]) -> Finding:
    assert method.args.kwarg
    first = method.body[bool(ast.get_docstring(method))]
    edits: list[Edit] = [add_parameter(method, f"{name}=None") for name in names]
    update = ", ".join(f"{name}={name}" for name in names)
    edits.append(insert_before(first, code(f"{method.args.kwarg.arg}.update({update})")))
    is_free = not any(name.id in names for name in free_names(method))
    message = f"**kwargs no longer receives {' or '.join(names)}; name it as a parameter"
    return Finding(method, message, Fix(*edits) if is_free else None, silent=True)


def _lost_default(method: ast.FunctionDef, signature: Signature) -> Iterator[Finding]:
    default = constant(signature.defaults.get("training"))
    if not isinstance(default, bool):
        return
    for call in map(Call, own_nodes(method, ast.Call)):
        layer = Value(call.node.func)
        if len(call.written) != 1 or call.unpacks or not is_instance(layer, LAYER):
            continue
        # Augmenting layers default to training, and all others to inference.
        if any(is_modal(p) if default else is_named(p, AUGMENTING) for p in parts_of(layer)):
            cause = f"the default training={default} no longer reaches this layer"
            fix = Fix(add_argument(call, "training", "training"))
            yield Finding(call, f"{cause}; pass training=training", fix, silent=True)


def _heirs(cls: ast.ClassDef) -> list[ast.ClassDef]:
    """The class, and the subclasses that run its `call`."""
    method = own_method(cls, "call")
    return [heir for heir in [cls, *subclasses(cls)] if find_method(heir, "call") is method]


def _holds_modes(cls: ast.ClassDef) -> bool:
    """Whether the model holds a layer that acts differently in training, or an unknown one."""
    called = [Value(call.func) for call in walk(cls, ast.Call) if not qualified(call.func)]
    held = [layer for layer in called if str(dotted(layer.node)).startswith("self.")]
    given = (part for layer in held if is_unknown(layer) for part in parts_of(layer))
    if any(isinstance(p.node, ast.arg) and not project_class(p) for p in given):
        return True
    inline = [layer for layer in called if isinstance(layer.node, ast.Call)]
    layers = [*held, *inline, *map(Value, made_by_class(cls))]
    parts = (part for layer in layers for part in parts_of(layer))
    return any(map(has_modes, parts))


def _may_be_fitted(cls: ast.ClassDef) -> bool:
    """False for a block of another model, and for a model that a custom loop trains."""
    family, module = [cls, *subclasses(cls)], module_of(cls)
    if not any(call_of(mention) for member in family for mention in mentions(member)):
        return True
    files = module.project.mentioning("compile", near=module)
    compiled = (a.value for file in files for a in file.attributes("compile") if not qualified(a))
    return any(found is None or found in family for c in compiled for found in classes_of(c))
