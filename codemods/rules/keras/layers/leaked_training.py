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

from codemods.domain.keras.custom_layers import layer_method
from codemods.domain.keras.masks import applications
from codemods.domain.keras.modes import has_modes
from codemods.domain.keras.wiring import made_by_class, parts_of
from codemods.edits import code, comment, drop_argument, replace
from codemods.infer.callees import functions
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import UNKNOWN, constant, constants
from codemods.infer.models.instances import LAYER, MODEL, is_instance, is_unknown
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.values import Value
from codemods.project.classes import class_of_method, derives_from
from codemods.project.era import era_of
from codemods.project.mentions import instantiations, is_in_code
from codemods.project.names import qualified
from codemods.project.references import calls_to
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import (
    call_given,
    contains,
    dotted,
    enclosing,
    module_of,
    own_nodes,
    position,
    walk,
)

rule = Rule("leaked-training", __doc__)

CAUSE = "this training now also holds for the layers that run later"
WHY = "Keras 3 would hand this `training` on to the layers that follow."
BY_NAME = "no code or file finds this layer by its name in the model"


@rule.on_keyword("training")
def pinned(keyword: ast.keyword) -> Iterator[Finding]:
    node = call_given(keyword.value)
    if node is None or qualified(node.func) or _is_forwarded(keyword.value):
        return
    maker = node.func.func if isinstance(node.func, ast.Call) else None
    if not era_of(node).is_legacy or (maker and support_name(maker) in ("Apart", "apart")):
        return
    method = layer_method(node, "call")
    if method is None and not any(map(is_symbolic, node.args[:1])):
        return  # Outside any layer's call, nothing follows.
    if not _may_be_layer(node.func):
        return
    if None in constants(keyword.value):
        is_always = constant(keyword.value) is None
        dropped = Fix(drop_argument(Argument(Call(node), keyword))) if is_always else None
        message = "training=None now turns training off, here and in the later layers; leave it out"
        if any(map(has_modes, parts_of(Value(node.func)))) or any(_later_layers(node, method)):
            yield Finding(keyword, message, dropped, silent=True, training_only=True)
    elif any(_later_layers(node, method)):
        yield _kept_apart(keyword, node, method)


def _kept_apart(keyword: ast.keyword, node: ast.Call, method: ast.FunctionDef | None) -> Finding:
    fix: Fix | None = Fix(replace(node.func, code("$support.apart({f})", f=node.func)))
    if method is None:
        is_named = any(is_in_code(word, module_of(node)) for word in ("get_layer", "by_name"))
        edit = replace(node.func, code("$support.Apart({f})", f=node.func))
        is_plain = len(node.args) == len(node.keywords) == 1
        fix = (
            Fix(edit, comment(node, WHY), assumes=BY_NAME if is_named else None)
            if is_plain
            else None
        )
    message = f"{CAUSE}; pass them theirs, or wrap this layer in Apart from tf_legacy.py"
    is_off = constant(keyword.value) is False
    return Finding(keyword, message, fix, silent=True, training_only=is_off)


def _is_forwarded(flag: ast.expr) -> bool:
    """Whether it is the value that the later layers would get anyway."""
    if isinstance(flag, ast.Name) and (method := layer_method(flag, "call")):
        return any(p.arg == "training" == flag.id for p in walk(method.args, ast.arg))
    is_open = not isinstance(flag, ast.Constant | ast.BoolOp | ast.UnaryOp | ast.IfExp)
    return is_open and not any(seen is not UNKNOWN for seen in constants(flag))


def _may_be_layer(callee: ast.expr) -> bool:
    is_held = str(dotted(callee)).startswith("self.") and dotted(callee) != "self.call"
    return is_instance(callee, LAYER) or (
        is_held and is_unknown(callee) and not functions(Value(callee))
    )


def _later_layers(node: ast.Call, method: ast.FunctionDef | None) -> Iterator[Value]:
    """The layers that depend on `training`, are not given it, and may run after this call."""
    sources = [node]
    if method and (cls := class_of_method(method)):
        for later in own_nodes(method, ast.Call):
            is_after = position(later) > position(node) and not contains(node, later)
            if is_after or contains(later, node):
                is_told = any(k.arg == "training" for k in later.keywords) or qualified(later.func)
                yield from [] if is_told else filter(has_modes, parts_of(Value(later.func)))
        sources = instantiations(cls)
    home = module_of(node)
    wholes = [*map(Value, calls_to(home.project, MODEL, "keras.Sequential", near=home))]
    for source in sources:
        inside = {part.node for part in parts_of(Value(source))}
        holders = (parts for parts in map(parts_of, wholes) if any(p.node is source for p in parts))
        others = [part for parts in holders for part in parts]
        outer = enclosing(source, ast.ClassDef) if method else None
        others += map(Value, made_by_class(outer)) if outer and derives_from(outer, LAYER) else []
        yield from _left_to_the_context(part for part in others if part.node not in inside)


def _left_to_the_context(layers: Iterable[Value]) -> Iterator[Value]:
    for layer in filter(has_modes, layers):
        calls = list(applications(Call(layer.node))) if isinstance(layer.node, ast.Call) else []
        if not calls or not all(call.argument("training") for call in calls):
            yield layer
