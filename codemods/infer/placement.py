"""Whether code can be moved, repeated or left out without changing what it does."""

import ast

from codemods.infer.constants import constant, is_whole
from codemods.infer.values import Value
from codemods.syntax.reaching import definitions, definitions_at
from codemods.syntax.scopes import COMPREHENSIONS
from codemods.syntax.tree import ancestors, contains, module_of, parent, statement_of, walk

EFFECTS = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)


def is_pure(value: Value | ast.AST) -> bool:
    """Whether evaluating the expression twice, or not at all, makes no difference."""
    return not walk(value.node if isinstance(value, Value) else value, *EFFECTS)


def is_lookup(value: Value | ast.AST) -> bool:
    """Like `is_pure`, for what may also read a setting, as `options.get("loss").lower()` does."""

    def only_reads(node: ast.AST) -> bool:
        match node:
            case ast.Call(ast.Attribute(attr="get"), [ast.Constant(str()), *_]):
                return True
            case ast.Call(ast.Attribute(attr="lower" | "upper" | "strip") | ast.Name("getattr")):
                return True
        return False

    return all(map(only_reads, walk(value.node if isinstance(value, Value) else value, *EFFECTS)))


def free_names(expression: ast.AST) -> list[ast.Name]:
    """The names that an expression reads from outside itself."""
    names = walk(expression, ast.Name)
    reads = (name for name in names if isinstance(name.ctx, ast.Load))
    return [n for n in reads if not any(contains(expression, d) for d in definitions(n))]


def means_the_same_at(expression: ast.AST, place: ast.AST) -> bool:
    """Whether the expression's names would be bound to the same things at another place."""
    names = free_names(expression)
    if module_of(expression) is not module_of(place):
        return not names
    return all(set(definitions(n)) == set(definitions_at(place, n.id)) for n in names)


def portable(value: Value, place: ast.AST) -> ast.AST | str | None:
    """The value as it can be written at another place: its own text, or else its literal."""
    if is_pure(value) and means_the_same_at(value.node, place):
        return value.node
    known = constant(value)
    return repr(known) if is_whole(known) else None


def runs_once_per_statement(node: ast.AST) -> bool:
    """Whether a line put before the node's statement runs exactly when the node does."""
    statement = statement_of(node)
    if isinstance(statement, ast.While) or _is_elif(statement):
        return False
    between = [above for above in ancestors(node) if contains(statement, above)]
    return not any(
        isinstance(n, (ast.Lambda, ast.IfExp, ast.BoolOp, *COMPREHENSIONS)) for n in between
    )


def _is_elif(statement: ast.stmt) -> bool:
    above = parent(statement)
    return isinstance(above, ast.If) and above.col_offset == statement.col_offset


def unused_name(wanted: str, place: ast.AST) -> str:
    """The wanted name, or a numbered form of it, that nothing in the place's file has."""
    taken = module_of(place).identifiers
    return next(n for n in (wanted, *(f"{wanted}_{i}" for i in range(2, 999))) if n not in taken)
