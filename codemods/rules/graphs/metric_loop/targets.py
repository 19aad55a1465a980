"""What a metric is assigned to."""

import ast

from codemods.infer.constants import UNKNOWN, constant
from codemods.project.names import External, Package, meanings
from codemods.syntax.tree import (
    block_of,
    contains,
    dotted,
    enclosing,
    last_name,
    module_of,
    parent,
    scope_of,
    statement_of,
    walk,
)


def is_local(target: ast.AST) -> bool:
    return isinstance(target, ast.Name) and target.id not in scope_of(target).declared


def is_unpacked(container: ast.AST) -> bool:
    targets = getattr(parent(container), "targets", [])
    return any(isinstance(target, ast.Tuple | ast.List) for target in targets)


def parts_of(expression: ast.expr) -> list[ast.expr]:
    """The items of a tuple, list or dict that is written out, or else the expression itself."""
    if isinstance(expression, ast.Dict):
        return expression.values
    return expression.elts if isinstance(expression, ast.Tuple | ast.List) else [expression]


def stores_of(target: ast.expr) -> list[ast.AST]:
    if isinstance(target, ast.Attribute):
        return [a for a in module_of(target).attributes(target.attr) if type(a.ctx) is ast.Store]
    name = last_name(target) or ""
    return next((s.bindings[name] for s in scope_of(target).visible if name in s.bindings), [])


def value_of(store: ast.AST) -> ast.AST:
    return getattr(parent(store), "value", store)


def is_made_again(target: ast.expr, made: ast.expr) -> bool:
    """Whether the target is sure to hold a metric already, and only ever gets one like this."""
    if not dotted(target):
        return False
    others = [store for store in stores_of(target) if store is not target]
    if not others or any(ast.dump(value_of(store)) != ast.dump(made) for store in others):
        return False
    arguments = (name for name in walk(made, ast.Name, ast.Attribute) if not _names_code(name))
    if any(constant(argument) is UNKNOWN for argument in arguments):
        return False
    return any(_has_run(statement_of(store), target) for store in others)


def _names_code(name: ast.AST) -> bool:
    return any(isinstance(m, External | Package | ast.ClassDef) for m in meanings(name))


def _has_run(earlier: ast.stmt, target: ast.expr) -> bool:
    if isinstance(target, ast.Attribute) and getattr(parent(earlier), "name", "") == "__init__":
        return enclosing(earlier, ast.ClassDef) is enclosing(target, ast.ClassDef)
    block = block_of(earlier)
    return any(contains(later, target) for later in block[block.index(earlier) + 1 :])
