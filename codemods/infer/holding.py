"""How an expression holds a value, given how one of its parts does."""

import ast

from codemods.infer.keys import ANY, Key, key_of
from codemods.infer.values import Value
from codemods.syntax.implied import Copy, Each, Fallback, Named
from codemods.syntax.tree import call_of

Path = tuple[Key, ...]
"""The keys, positions and attribute names that lead from a holder to the value."""
RESULT = "()"
"""In a path, the result of calling a function."""


def paths_in(whole: ast.AST, part: ast.AST, path: Path) -> list[Path]:
    """There are none where the value gets no further."""
    inside = [path[1:]] if path and path[0] != RESULT else []
    moved = [(ANY, *rest) for rest in inside]
    match whole:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [(place_of(part, items), *path)] if part in items else moved
        case ast.Dict(keys, values) if part in values:
            key = keys[values.index(part)]
            return [(key_of(Value(key)), *path)] if key else _merged(path)
        case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item) if item is part:
            return [(ANY, *path)]
        case ast.DictComp(value=item) if item is part:
            return [(ANY, *path)]
        case ast.Subscript(container, ast.Slice()) if container is part:
            return moved
        case ast.Subscript(container, key) | Named(container, key=key) if container is part:
            return inside if inside and _may_match(path[0], key_of(Value(key))) else []
        case ast.Attribute(attr="__dict__") | ast.BoolOp() | ast.Await() | Fallback() | Copy():
            return [path]
        case ast.Attribute(attr=name) if inside:
            return inside if path[0] == name or (path[0] is ANY and not call_of(whole)) else []
        case Each() if inside and not isinstance(path[0], str):
            return inside
        case ast.IfExp(test) if test is not part:
            return [path]
        case ast.BinOp(op=ast.Add() | ast.Mult()):
            return moved
        case ast.BinOp(op=ast.BitOr()) if path:
            return [path]
    return []


def place_of(item: ast.AST, items: list[ast.expr]) -> Key:
    """Its position, unless a `*` before it hides that."""
    place = items.index(item)  # type: ignore[arg-type]
    return ANY if any(isinstance(other, ast.Starred) for other in items[:place]) else place


def _merged(path: Path) -> list[Path]:
    """What is merged into a dict may be a mapping, or a list of pairs."""
    if path[1:] and not isinstance(path[0], str):
        return [path, (ANY, *path[2:])]
    return [path] if path else []


def _may_match(held_at: Key, wanted: Key) -> bool:
    from_end = isinstance(wanted, int) and wanted < 0 and isinstance(held_at, int)
    return ANY in (held_at, wanted) or held_at == wanted or from_end
