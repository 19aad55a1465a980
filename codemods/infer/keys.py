"""The keys, positions and attribute names under which containers hold values."""

import ast

from codemods.infer.solver import glance
from codemods.infer.values import Value

Key = int | str | None
ANY = None
"""A key that is not known, and so may be any."""


def keys_of(key: Value) -> list[Key]:
    found = [_key(origin.node) for origin in glance(key)]
    return [ANY] if ANY in found else list(dict.fromkeys(found))


def key_of(key: Value) -> Key:
    first, *others = keys_of(key)
    return ANY if others else first


def _key(node: ast.AST) -> Key:
    match node:
        case ast.Constant(int() | str() as key):
            return key
        case ast.UnaryOp(ast.USub(), ast.Constant(int() as index)):
            return -index
    return ANY
