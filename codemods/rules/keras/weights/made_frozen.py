"""`trainable=False`, given when a layer is made, no longer freezes the layers inside it.

A `Bidirectional`, a `TimeDistributed`, a model or a custom layer that is made so still has its
sublayers trained, once it is part of another model.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.custom_layers import sublayers
from codemods.domain.keras.masks import applications
from codemods.domain.keras.settings import words_in
from codemods.edits import add_argument, code, insert_after
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.constants import constants
from codemods.infer.models.instances import LAYER, MODEL
from codemods.infer.placement import is_pure, unused_name
from codemods.project.classes import derives_from, own_ancestry
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import block_of, call_given, parent

rule = Rule("made-frozen", __doc__, training_only=True)

WRAPPERS = ("keras.layers.Bidirectional", "keras.layers.TimeDistributed")
CAUSE = "trainable=False no longer freezes the layers inside"
FREEZING = "for {weight} in {model}.weights:\n    {weight}.trainable = False"


@rule.on_keyword("trainable")
def not_passed_down(keyword: ast.keyword) -> Iterator[Finding]:
    call = as_call(call_given(keyword.value))
    if call is None or False not in constants(keyword.value) or not era_of(keyword).is_legacy:
        return
    if cls := project_class(call):
        if derives_from(cls, LAYER) and sublayers(cls) and not sets_flags(cls):
            yield Finding(keyword, f"{CAUSE}; set .trainable once this is made", silent=True)
    elif call.calls(*WRAPPERS):
        yield from wrapped(call, Argument(call, keyword))
    elif call.calls(MODEL, "keras.Sequential") and any(applications(call)):
        yield from nested(call, keyword)


def sets_flags(cls: ast.ClassDef) -> bool:
    return any("trainable" in words_in(made) for made in sublayers(cls)) or any(
        isinstance(node, ast.Attribute) and node.attr == "trainable"
        for owner in own_ancestry(cls)
        for node in ast.walk(owner)
    )


def wrapped(wrapper: Call, flag: Argument) -> Iterator[Finding]:
    layers = list(filter(None, map(wrapper.argument, ("layer", "backward_layer"))))
    makers = [as_call(origin) for layer in layers for origin in infer(layer)]
    if all(made and made.argument("trainable") for made in makers):
        return
    inline = [made for made in map(as_call, layers) if made and made.name and not made.unpacks]
    # Frozen, a BatchNormalization would also stop using the batch's statistics.
    is_plain = not any(made.calls("keras.layers.BatchNormalization") for made in inline)
    is_leaf = all(".layers." in str(made.name) and not made.calls(*WRAPPERS) for made in inline)
    edits = [add_argument(m, "trainable", flag) for m in inline if not m.argument("trainable")]
    can_fix = len(inline) == len(layers) and is_plain and is_leaf and is_pure(flag)
    message = f"{CAUSE}; give it to the wrapped layer too"
    yield Finding(flag, message, Fix(*edits) if can_fix else None, silent=True)


def nested(model: Call, flag: ast.keyword) -> Iterator[Finding]:
    fix = None
    match statement := parent(model.node):
        case ast.Assign([ast.Name() as name]) if constants(flag.value) == [False]:
            if is_frozen_after(statement):
                return
            loop = code(FREEZING, weight=unused_name("weight", statement), model=name.id)
            assumes = "no other model trains these layers"
            fix = (
                Fix(insert_after(statement, loop), assumes=assumes) if model.calls(MODEL) else None
            )
    yield Finding(flag, f"{CAUSE}; freeze the model's weights one by one", fix, silent=True)


def is_frozen_after(statement: ast.stmt) -> bool:
    block = block_of(statement)
    following = block[block.index(statement) + 1 :][:1]
    return any(isinstance(loop, ast.For) and "trainable" in words_in(loop) for loop in following)
