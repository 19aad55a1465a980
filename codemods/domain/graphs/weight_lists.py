"""Lists of a model's variables, also where they are joined or cut."""

import ast

from codemods.infer.models.kinds import operands
from codemods.infer.solver import search
from codemods.infer.values import Value


def joined_lists(lists: Value) -> list[Value]:
    """The `a` and `b` of `a + b[2:]`."""
    return [found for found in search(lists, _parts) if not _parts(found)]


def _parts(items: Value) -> list[Value]:
    match items.node:
        case ast.Subscript(whole, ast.Slice()) | ast.Call(ast.Name("list" | "tuple"), [whole]):
            return [items.at(whole)]
    return operands(items)
