"""Expressions that the source only implies, like `pair[0]` in `a, b = pair`.

Each is made once and kept on a node of the source, so that it can be told by identity.
"""

import ast
from collections.abc import Callable, Hashable
from typing import Any, ClassVar

from codemods.syntax.tree import N, implied

SLICE = ...
"""As a key, some run of a sequence's items."""


class Implied(ast.expr):
    """Something that Python has no syntax for."""

    _fields: ClassVar[tuple[str, ...]] = ("value",)
    __match_args__ = ("value",)
    value: ast.expr

    def __init__(self, *parts: ast.expr) -> None:
        vars(self).update(zip(self._fields, parts, strict=True))


class Each(Implied):
    """Any one of the things that iterating over `value` yields."""


class Copy(Implied):
    """Another object that holds what `value` holds."""


class Undecorated(Implied):
    """A function as its innermost decorator gets it."""

    _fields = ()
    function: ast.FunctionDef | ast.AsyncFunctionDef


class Fallback(Implied):
    """The subscript `value`, or `default` where the key is missing."""

    _fields = ("value", "default")
    value: ast.Subscript
    default: ast.expr


class Named(Implied):
    """The attribute of `value` that the expression `key` names."""

    _fields = ("value", "key")
    key: ast.expr


class Without(Implied):
    """As a change to a container, the removal of what is under the key `value`."""


class Outside(Implied):
    """A value from outside the program."""

    _fields = ()


def once(at: ast.AST, key: Hashable, make: Callable[[], N]) -> N:
    known: dict[Hashable, Any] = vars(at).setdefault("implies", {})
    found: N = known.get(key) or known.setdefault(key, implied(make(), at))
    return found


def each(container: ast.expr) -> Each:
    return once(container, Each, lambda: Each(container))


def literal(value: Any, at: ast.AST) -> ast.Constant:
    return once(at, (ast.Constant, value), lambda: ast.Constant(value))


def item(container: ast.expr, key: Any) -> ast.Subscript:
    def make() -> ast.Subscript:
        index = implied(ast.Slice(), container) if key is SLICE else literal(key, container)
        return ast.Subscript(container, index, ast.Load())

    return once(container, (ast.Subscript, key), make)


def member(owner: ast.expr, name: str) -> ast.Attribute:
    return once(owner, (ast.Attribute, name), lambda: ast.Attribute(owner, name, ast.Load()))


def method_call(owner: ast.expr, name: str, *arguments: ast.expr) -> ast.Call:
    """The call to a special method, like `owner.__getitem__(key)` for `owner[key]`."""
    key = (ast.Call, name, arguments)
    return once(owner, key, lambda: ast.Call(member(owner, name), [*arguments], []))


def decoration(function: ast.FunctionDef | ast.AsyncFunctionDef, place: int = 0) -> ast.expr:
    """What a function's decorators make of it, from the one at `place` inwards."""
    if place == len(function.decorator_list):
        bare = once(function, Undecorated, Undecorated)
        bare.function = function
        return bare
    decorator = function.decorator_list[place]
    return once(
        decorator, "applied", lambda: ast.Call(decorator, [decoration(function, place + 1)], [])
    )
