"""The keys under which code looks into a training history or a callback's logs."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from codemods.api.aliases import is_tensorflow
from codemods.domain.keras.model_calls import is_untraced, on_model
from codemods.domain.keras.saving import ANY_NAME, PERIODIC, checkpoint_stand_ins
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.models.instances import is_instance
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.classes import class_of_method, derives_from
from codemods.project.names import qualified, refers_to
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.project.references import references
from codemods.syntax.tree import call_of, function_of, last_name, parent, text_of

CALLBACK = "keras.callbacks.Callback"
WATCHERS = ("EarlyStopping", "ModelCheckpoint", "ReduceLROnPlateau")
CLUES = ("history", "logs", *WATCHERS, ANY_NAME, PERIODIC)
Access = Literal["read", "probe", "write"]
"""A read raises if the key is missing, and a probe does not."""


class Key(NamedTuple):
    name: str
    node: ast.Constant
    """The string, wherever it is written."""
    access: Access
    holder: ast.expr | None = None


def keys_near(module: Module, word: str) -> list[Key]:
    """The keys that are `word` or end in it, like `val_word`, in the files joined to this one."""
    near = (m for w in CLUES for m in module.project.mentioning(w, module))
    others = dict.fromkeys(near)
    return [key for m in others for key in keys_in(m, lambda n: f"_{n}".endswith(f"_{word}"))]


def keys_in(module: Module, is_wanted: Callable[[str], object]) -> list[Key]:
    """Only for a wanted name is its holder traced, since most are other dicts."""
    if not any(word in module.source.text for word in CLUES):
        return []
    found = [key for key in _given_to_callbacks(module) if is_wanted(key.name)]
    wanted = (key for key in _named_lookups(module) if is_wanted(key.name))
    return found + [key for key in wanted if key.holder and is_logs(Value(key.holder))]


def is_written_for(key: Key, near: Module) -> bool:
    """Whether the project itself may put this key there."""
    writes = [other for other in keys_near(near, key.name) if other.access == "write"]
    by_hooks = all(is_hook(function_of(write.holder or write.node)) for write in writes)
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


@memoized
def _named_lookups(module: Module) -> list[Key]:
    # Most names in brackets are indices, and tracing them all is slow.
    has_source = bool(module.attributes("history") or module.reads("logs"))
    found = []
    for holder, key, access in _lookups(module):
        is_likely = isinstance(key, ast.Name) and (
            has_source or any(c in text_of(holder) for c in CLUES)
        )
        if is_likely or isinstance(key, ast.Constant):
            found += [named._replace(holder=holder) for named in _keys(key, access)]
    return found


def _keys(key: ast.AST, access: Access) -> Iterator[Key]:
    for found in infer(key):
        if isinstance(found.node, ast.Constant) and isinstance(found.node.value, str):
            yield Key(found.node.value, found.node, access)


def _given_to_callbacks(module: Module) -> Iterator[Key]:
    watchers = (call_of(r.node) for r in references(module) if r.name.endswith(WATCHERS))
    for call in [*map(Call, filter(None, watchers)), *checkpoint_stand_ins(module)]:
        if monitor := call.argument("monitor"):
            yield from _keys(monitor.node, "probe")
        if path := call.argument("filepath"):
            for template in _keys(path.node, "read"):
                fields = re.findall(r"\{(\w+)", template.name)
                yield from (template._replace(name=field) for field in fields)


def _lookups(module: Module) -> Iterator[tuple[ast.expr, ast.expr, Access]]:
    for item in module.nodes(ast.Subscript):
        yield item.value, item.slice, "write" if isinstance(item.ctx, ast.Store) else "read"
    for test in module.nodes(ast.Compare):
        if isinstance(test.ops[0], ast.In | ast.NotIn):
            yield test.comparators[0], test.left, "probe"
    for call in module.nodes(ast.Call):
        match call:
            case ast.Call(ast.Attribute(holder, "get" | "pop" as method), [key, *default]):
                yield holder, key, "read" if method == "pop" and not default else "probe"
            case ast.Call(ast.Attribute(holder, "setdefault"), [key, *_]):
                yield holder, key, "write"
            case ast.Call(ast.Attribute(holder, "update"), [ast.Dict(keys)]):
                yield from ((holder, key, "write") for key in keys if key)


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
