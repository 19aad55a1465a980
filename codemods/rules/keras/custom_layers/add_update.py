"""Layers no longer have `add_update`: a variable is changed the moment that `call` assigns to it.

TensorFlow 2 worked that way already, so the updates simply stand by themselves. Before that, Keras
ran them only in training, or in a stateful layer.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.custom_layers import layer_method
from codemods.edits import Edit, code, delete, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.containers import contents
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import enclosing, last_name, parent, walk

rule = Rule("add-update", __doc__)


@rule.on_method("keras.layers.Layer.add_update")
def added(call: Call) -> Iterator[Finding]:
    statement, updates = parent(call.node), call.argument("updates", position=0)
    is_plain = isinstance(statement, ast.Expr) and all(map(is_pure, call.written[1:]))
    edit = in_place(statement, updates) if is_plain and updates else None  # type: ignore[arg-type]
    era = era_of(call.node)
    is_sure = era.is_tf1 or era.since("2.0") or is_stateful(call.node)
    assumes = None if is_sure else "the code ran on TensorFlow 2"
    when = ", if training" if era.is_tf1 else ""
    message = f"layers no longer have add_update; assign to the variable in call{when}"
    yield Finding(call.node.func, message, Fix(edit, assumes=assumes) if edit else None)


def in_place(statement: ast.Expr, updates: Value) -> Edit | None:
    era, method = era_of(statement), layer_method(statement, "call")
    written = getattr(updates.node, "elts", [updates.node])
    if walk(written, ast.Starred) or not infer(updates).must(is_done):
        return None
    holes = {f"u{index}": node for index, node in enumerate(written) if not is_pure(node)}
    lines = [f"{{{hole}}}" for hole in holes]
    if not era.is_tf1 or is_stateful(statement):
        return replace(statement, code("\n".join(lines), **holes)) if lines else delete(statement)
    has_phase = method and any(parameter.arg == "training" for parameter in method.args.args)
    if has_phase and len(lines) == len(written) > 0:
        return replace(statement, code("\n    ".join(["if training:", *lines]), **holes))
    return None


def is_done(update: Value, is_item: bool = False) -> bool:
    """Whether it is made by a call that assigns, unlike a function or a `(variable, value)`."""
    held = contents(update)
    if held is None:
        is_call = isinstance(update.node, ast.Call)
        return is_call and not may_be(update, Kind.FUNCTION | Kind.VARIABLE)
    items = (infer(item).must(lambda origin: is_done(origin, True)) for item in held.iterated)
    return not is_item and all(items)


def is_stateful(inside: ast.AST) -> bool:
    cls = enclosing(inside, ast.ClassDef)
    flags = [
        one.value for one in walk(cls or [], ast.Assign) if last_name(one.targets[0]) == "stateful"
    ]
    return bool(flags) and all(constant(flag) is True for flag in flags)
