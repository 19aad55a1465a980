"""The keys under which code looks into a training history or a callback's logs."""

import ast
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from codemods.api.aliases import is_tensorflow
from codemods.domain.keras.model_calls import is_untraced, on_model
from codemods.domain.keras.saving import PERIODIC, STAND_INS, checkpoint_stand_ins
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constants
from codemods.infer.flows import flows_to
from codemods.infer.models.instances import is_instance
from codemods.infer.models.kinds import operands
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.classes import class_of_method, derives_from
from codemods.project.names import qualified, refers_to
from codemods.project.project import Module, Project
from codemods.project.queries import query, summary
from codemods.project.references import references
from codemods.syntax.implied import each
from codemods.syntax.tree import (
    ancestors,
    call_of,
    function_of,
    last_name,
    module_of,
    parent,
)

CALLBACK = "keras.callbacks.Callback"
WATCHERS = ("EarlyStopping", "ModelCheckpoint", "ReduceLROnPlateau")
JOINERS = ("join", "joinpath", "format", "str", "Path", "fspath", "abspath", "expanduser")
Access = Literal["read", "probe", "write"]
"""A read raises if the key is missing, and a probe does not."""
ACCESSES: dict[str, Access] = {"get": "probe", "pop": "read", "setdefault": "write"}


class Key(NamedTuple):
    name: str
    node: ast.AST
    """The string, wherever it is written or put together."""
    access: Access
    place: ast.AST
    """The expression that serves as the key, or as the template that holds it."""
    holder: ast.expr | None = None


def keys_near(module: Module, word: str) -> list[Key]:
    """The keys that are `word` or end in it, like `val_word`, in the files joined to this one."""
    keys = (key for found in _keys_by_file(module.project, module.group).values() for key in found)
    return [key for key in keys if f"_{key.name}".endswith(f"_{word}")]


def keys_in(module: Module) -> list[Key]:
    return _keys_by_file(module.project, module.group)[module.path] if _has_keys(module) else []


@summary
def _has_keys(module: Module) -> bool:
    return module.path in _keys_by_file(module.project, module.group)


@query
def _keys_by_file(project: Project, group: frozenset[Path]) -> dict[Path, list[Key]]:
    def mentioning(*words: str) -> list[Module]:
        return list(dict.fromkeys(m for word in words for m in project.mentioning(word, group)))

    watching = mentioning(*WATCHERS, *STAND_INS, PERIODIC)
    keys = [key for module in watching for key in _given_to_callbacks(module)]
    sources: list[ast.AST] = [a for m in mentioning("history") for a in m.attributes("history")]
    sources += [arg for m in mentioning("logs") for arg in m.nodes(ast.arg) if arg.arg == "logs"]
    made = (source for source in sources if _is_made_by_keras(Value(source)))
    for holder in flows_to(*made, visit=_copies).places:
        keys += [key._replace(holder=holder) for key in _looked_up_in(holder)]
    found: dict[Path, list[Key]] = {}
    for key in keys:
        found.setdefault(module_of(key.place).path, []).append(key)
    return found


def is_written_for(key: Key, near: Module) -> bool:
    """Whether the project itself may put this key there."""
    writes = [other for other in keys_near(near, key.name) if other.access == "write"]
    by_hooks = all(is_hook(function_of(write.place)) for write in writes)
    return bool(writes) and not (by_hooks and key.holder and _has_no_own_callback(key.holder))


def _has_no_own_callback(history: ast.expr) -> bool:
    if not isinstance(history, ast.Attribute):
        return False
    fits = [as_call(found) for found in infer(history.value)]
    if not all(fit and fit.method == "fit" and not fit.unpacks for fit in fits):
        return False
    lists = [given for fit in fits if fit and (given := fit.argument("callbacks"))]
    made = [as_call(callback) for given in lists for callback in infer(given.each())]
    return all(map(_is_built_in, made))


def _is_built_in(callback: Call | None) -> bool:
    name = (qualified(callback.node.func) if callback else None) or ""
    return is_tensorflow(name) and not name.endswith("LambdaCallback")


def _keys(key: ast.AST, access: Access) -> list[Key]:
    named = ((name, found) for found in infer(key) for name in constants(found))
    return [Key(name, found.node, access, key) for name, found in named if isinstance(name, str)]


def _given_to_callbacks(module: Module) -> Iterator[Key]:
    watchers = (call_of(r.node) for r in references(module) if r.name.endswith(WATCHERS))
    for call in [*map(Call, filter(None, watchers)), *checkpoint_stand_ins(module)]:
        call = call.unpacked() or call
        if monitor := call.argument("monitor"):
            yield from _keys(monitor.node, "probe")
        if path := call.argument("filepath"):
            yield from (Key(name, node, "read", path.node) for name, node in _fields(path))


def _fields(path: Value) -> Iterator[tuple[str, ast.AST]]:
    """The names in braces that are left for Keras to fill in, each with the string that has it."""
    for piece in search(path, _pieces):
        match piece.node:
            case ast.Constant(str(text)):
                yield from ((name, piece.node) for name in re.findall(r"\{(\w+)", text))
            case ast.Call(ast.Attribute(template, "format")):
                for key in _keys(template, "read"):
                    yield from ((name, piece.node) for name in re.findall(r"\{\{(\w+)", key.name))


def _pieces(text: Value) -> list[Value]:
    match text.node:
        case ast.JoinedStr(parts) | ast.List(parts) | ast.Tuple(parts):
            return [*map(text.at, parts)]
        case ast.FormattedValue(inner):
            return [text.at(inner)]
        case ast.Call(func) if last_name(func) in JOINERS:
            return [*Call(text.node, text.frame).written]
    return operands(text)


def _looked_up_in(holder: ast.expr) -> list[Key]:
    above = parent(holder)
    match call_of(above) if isinstance(above, ast.Attribute) else above:
        case ast.Subscript(whole, key, context) if whole is holder:
            return _keys(key, "write" if isinstance(context, ast.Store) else "read")
        case ast.Compare(key, [ast.In() | ast.NotIn()]) if key is not holder:
            return _keys(key, "probe")
        case ast.Call(ast.Attribute(owner, method), given, named) if owner is holder:
            if method == "update":
                keys = [key for added in given for key in _keys(each(added), "write")]
                return keys + [Key(k.arg, k, "write", k) for k in named if k.arg]
            if method in ACCESSES and given:
                has_default = method == "pop" and len(given) > 1
                return _keys(given[0], "probe" if has_default else ACCESSES[method])
    return []


def _copies(holder: ast.expr, path: tuple[object, ...]) -> list[ast.expr] | None:
    """Goes on from logs to their copies, and stops at what only shares their attribute's name."""
    if path:
        return []
    if not is_logs(Value(holder)):
        return None
    outer = (above for above in islice(ancestors(holder), 2) if isinstance(above, ast.expr))
    return [above for above in outer if Value(holder) in _copied(Value(above))]


def is_logs(value: Value) -> bool:
    """Whether the value is `history.history`, a callback's `logs`, or a copy or part of one."""
    return any(map(_is_made_by_keras, search(value, _copied)))


def _copied(value: Value) -> list[Value]:
    match value.node:
        case ast.Call(func, [held, *_]) if last_name(func) in ("dict", "DataFrame", "from_dict"):
            return [value.at(held)]
        case ast.Call(ast.Attribute(held, "copy" | "keys" | "head" | "tail" | "min" | "max")):
            return [value.at(held)]
        case ast.Subscript(ast.Attribute(held, "loc" | "iloc")):
            return [value.at(held)]
    return []


def _is_made_by_keras(value: Value) -> bool:
    match value.node:
        case ast.Attribute(owner, "history"):
            owners = infer(value.at(owner))
            return any(_is_history(found) for found in owners)
        case ast.arg("logs"):
            return is_hook(function_of(value.node))
    return False


def _is_history(value: Value) -> bool:
    match value.node:
        case ast.Call(ast.Attribute(_, "fit" | "fit_generator")):
            if on_model(Call(value.node, value.frame)):
                return True
        case ast.Attribute(_, "history") | ast.arg():
            if is_untraced(value):
                return True
    return is_instance(value, "keras.callbacks.History")


def is_hook(function: ast.AST | None) -> bool:
    """Whether Keras calls this function as a callback."""
    if function is None:
        return False
    if cls := class_of_method(function):
        return derives_from(cls, CALLBACK)
    call = parent(parent(function) or function)
    return isinstance(call, ast.Call) and refers_to(call.func, "keras.callbacks.LambdaCallback")
