"""Steps back from a subscript or a loop's variable to what its container holds."""

import ast

from codemods.infer.callees import callees, project_class
from codemods.infer.containers import contents, with_changes
from codemods.infer.entries import Contents
from codemods.infer.keys import ANY, Key, keys_of
from codemods.infer.solver import infer, step
from codemods.infer.values import Unknown, Value, is_cut_short, yielded
from codemods.project.classes import enum_members, find_method
from codemods.project.names import qualified
from codemods.syntax.implied import Each, Fallback, method_call
from codemods.syntax.tree import is_implied


@step(ast.Subscript)
def looked_up(read: Value, node: ast.Subscript) -> list[Value]:
    if isinstance(node.slice, ast.Slice):
        return [read]
    keys, found = keys_of(read.at(node.slice)), []
    for container in infer(read.at(node.value)):
        for key in keys:
            found += _under(key, container, read, node)
    return found


def _under(key: Key, container: Value, read: Value, node: ast.Subscript) -> list[Value]:
    if is_cut_short(container):
        return [Unknown(read, container.reason)]
    match container.node:
        case ast.Attribute(owner, "__dict__") if isinstance(key, str):
            return [container.at(owner).member(key)]
        case ast.ClassDef() as cls if members := enum_members(cls):
            return [Value(member) for member in members if key in (ANY, member.id)]
    if _has_method(container, "__getitem__") and isinstance(container.node, ast.expr):
        return [container.at(method_call(container.node, "__getitem__", node.slice))]
    if held := contents(container):
        return held.at(key) + _gap(held, read)
    is_own = container.node is node.value or key is ANY or not isinstance(container.node, ast.expr)
    found = [read if is_own else container.item(key)]
    if isinstance(key, str) and not qualified(container.node):
        found += with_changes(Contents(dict), container).at(key)
    return found


@step(Each)
def iterated(read: Value, node: Each) -> list[Value]:
    return [
        item for container in infer(read.at(node.value)) for item in _items(container, read, node)
    ]


def _items(container: Value, read: Value, node: Each) -> list[Value]:
    made = container.node
    if is_cut_short(container):
        return [Unknown(read, container.reason)]
    if isinstance(made, ast.ClassDef) and (members := enum_members(made)):
        return [Value(member) for member in members]
    if isinstance(made, ast.Call) and _has_method(container, "__next__"):
        return [container.at(method_call(made, "__next__"))]
    if isinstance(made, ast.Call) and _has_method(container, "__iter__"):
        return [container.at(method_call(made, "__iter__")).each()]
    if held := contents(container):
        return held.iterated + _gap(held, read)
    frames = callees(container) if isinstance(made, ast.Call) and not qualified(made.func) else []
    if found := [Value(y, frame) for frame in frames for y in yielded(frame.function)]:
        return found
    return [read if made is node.value or not isinstance(made, ast.expr) else container.each()]


@step(Fallback)
def with_default(read: Value, node: Fallback) -> list[Value]:
    lookup, keys = read.at(node.value), keys_of(read.at(node.value.slice))
    options = [contents(container) for container in infer(read.at(node.value.value))]
    if all(held and held.sure.issuperset(keys) and not held.gap for held in options):
        return [lookup]
    # What an unknown mapping gives may be anything, so an unspoken None says no more.
    is_idle = is_implied(node.default) and None in options
    return [lookup] if is_idle else [lookup, read.at(node.default)]


def _has_method(origin: Value, name: str) -> bool:
    cls = project_class(origin)
    return cls is not None and find_method(cls, name) is not None


def _gap(held: Contents, read: Value) -> list[Value]:
    return [Unknown(read, held.gap)] if held.gap else []
