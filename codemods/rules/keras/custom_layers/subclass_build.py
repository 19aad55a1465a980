"""`build(shape)` on a subclassed model no longer runs `call`, so it makes no weights.

Nor does `Sequential.from_config` build its model, which then refuses to be called on a batch.

A layer with sublayers and no `build` now has its `call` traced once before the first real one, so
what that counts, collects or keeps for later is off.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.custom_layers import sublayers
from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.models.instances import LAYER, classes_of
from codemods.infer.models.kinds import Kind, may_be
from codemods.project.classes import derives_from, find_method, own_method
from codemods.project.era import era_of
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_given, dotted, enclosing, function_of, parent, walk

rule = Rule("subclass-build", __doc__)


@rule.on_method("keras.Model.build")
def default_build(call: Call) -> Iterator[Finding]:
    model, shape = call.receiver, call.argument("input_shape")
    if model is None or shape is None or era_of(call.node).is_current:
        return
    classes = [cls for cls in classes_of(model) if isinstance(cls, ast.ClassDef)]
    if not any(needs_a_call(cls) for cls in classes):
        return
    is_several = may_be(shape, Kind.DICT) or may_be(shape.item(0), Kind.SEQUENCE)
    new = code("{model}($keras.Input(batch_shape={shape}))", model=model, shape=shape)
    message = "build no longer makes the weights of a subclassed model; call it on a keras.Input"
    yield Finding(call, message, None if is_several else Fix(replace(call, new)), silent=True)


def needs_a_call(cls: ast.ClassDef) -> bool:
    is_wired = derives_from(cls, "keras.Sequential") or not find_method(cls, "call")
    own = find_method(cls, "build")
    reaches_default = own is None or any(n.id == "super" for n in walk(own, ast.Name))
    return not is_wired and reaches_default and bool(sublayers(cls))


@rule.on_call("keras.Sequential.from_config")
def from_config(call: Call) -> Iterator[Finding]:
    taker = call_given(call.node)
    if era_of(call.node).is_legacy and not (taker and support_name(taker.func)):
        fix = Fix(replace(call, code("$support.built({model})", model=call)))
        yield Finding(call, "from_config no longer builds a Sequential; call its build", fix)


@rule.on_subclass(LAYER)
def traced_first(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "call")
    changes = list(filter(_adds_up, walk(method, ast.Attribute))) if method else []
    if changes and era_of(cls).is_legacy and not find_method(cls, "build") and sublayers(cls):
        if not may_be(changes[0], Kind.VARIABLE):
            cause = "call is now traced once more, to build the sublayers, and this change stays"
            yield Finding(
                changes[0], f"{cause}; give the class a build that does nothing", silent=True
            )


def _adds_up(member: ast.Attribute) -> bool:
    """Whether it is state that outlasts a call: a count, a list, or a flag for the first."""
    if dotted(member.value) != "self":
        return False
    above, method = parent(member), function_of(member)
    stores = [a for a in walk(method or [], ast.Attribute) if isinstance(a.ctx, ast.Store)]
    if member in stores:
        test = [branch.test] if (branch := enclosing(member, ast.If)) else []
        is_flag = any(read.attr == member.attr for read in walk(test, ast.Attribute))
        return is_flag or (isinstance(above, ast.AugAssign) and may_be(above.value, Kind.NUMBER))
    is_fresh = any(store.attr == member.attr for store in stores)
    return getattr(above, "attr", None) == "append" and not is_fresh
