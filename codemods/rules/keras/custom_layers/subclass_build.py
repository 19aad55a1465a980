"""`build(shape)` on a subclassed model no longer runs `call`, so it makes no weights.

Nor does `Sequential.from_config` build its model, which then refuses to be called on a batch.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.custom_layers import sublayers
from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.models.instances import classes_of
from codemods.infer.models.kinds import Kind, may_be
from codemods.project.classes import derives_from, find_method
from codemods.project.era import era_of
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_given, walk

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
