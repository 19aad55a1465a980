"""Assignments that give a variable the object which it already holds."""

import ast

from codemods.infer.solver import sources
from codemods.infer.values import Value
from codemods.syntax.assignments import assigned
from codemods.syntax.implied import Each
from codemods.syntax.tree import dotted, scope_of

MAX_STEPS = 200


def is_handed_back(target: ast.expr) -> bool:
    """Whether, on every path, the target gets the very object that it already holds."""
    result = assigned(target)
    trail = [Value(result)] if result else []
    for value in trail:
        if dotted(value.node) == dotted(target) and _is_read_beside(value, target):
            continue
        earlier = sources(value)
        if not earlier or len(trail) > MAX_STEPS or isinstance(value.node, Each):
            return False
        trail += [source for source in earlier if source not in trail]
    return bool(trail)


def _is_read_beside(value: Value, target: ast.expr) -> bool:
    is_read = isinstance(getattr(value.node, "ctx", None), ast.Load)
    return is_read and scope_of(value.node) is scope_of(target)
