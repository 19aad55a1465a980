"""What an assignment, a loop or an unpacking gives to its target, written as an expression."""

import ast
from typing import Any, cast

from codemods.syntax.implied import SLICE, each, item, member
from codemods.syntax.tree import implied, kept_on_node, parent, scope_of


def entries(mapping: ast.AST) -> list[tuple[ast.expr | None, ast.expr]] | None:
    """The keys and values of `{"a": 1}` or `dict(a=1)`, if all are written out."""
    match mapping:
        case ast.Dict(keys=keys, values=values) if all(keys):
            return list(zip(keys, values, strict=True))
        case ast.Call(ast.Name("dict"), [], keywords) if all(k.arg for k in keywords):
            return [(item(mapping, str(k.arg)).slice, k.value) for k in keywords]
    return None


@kept_on_node
def assigned(target: ast.AST) -> ast.expr | None:
    """For `b` in `a, b = f()` this is `f()[1]`; for `x` in `for x in xs` it is `Each(xs)`."""
    if isinstance(target, ast.MatchAs):
        return matched(target)
    match parent(target):
        case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.NamedExpr(value=value):
            return value
        case ast.For(iter=items) | ast.AsyncFor(iter=items) | ast.comprehension(iter=items):
            return each(items)
        case ast.withitem(context_expr=manager):
            return manager
        case ast.AugAssign() as statement:
            return _augmented(statement)
        case ast.Starred() as rest:
            whole = assigned(parent(rest) or rest)
            return item(whole, SLICE) if whole else None
        case ast.Tuple(elts=targets) | ast.List(elts=targets) as group:
            whole, place = assigned(group), targets.index(target)  # type: ignore[arg-type]
            after_star = any(isinstance(other, ast.Starred) for other in targets[:place])
            return item(whole, place - len(targets) if after_star else place) if whole else None
    return None


def matched(pattern: ast.AST) -> ast.expr | None:
    """The part of a `match` statement's subject that a pattern is tried on."""
    above = parent(pattern)
    if isinstance(above, ast.match_case):
        return cast(ast.Match, parent(above)).subject
    whole = matched(above) if isinstance(above, ast.pattern) else None
    match above:
        case _ if whole is None:
            return None
        case ast.MatchSequence(patterns):
            has_star = any(isinstance(other, ast.MatchStar) for other in patterns)
            return each(whole) if has_star else item(whole, patterns.index(pattern))  # type: ignore[arg-type]
        case ast.MatchMapping(keys, patterns):
            return item(whole, getattr(keys[patterns.index(pattern)], "value", None))  # type: ignore[arg-type]
        case ast.MatchClass(kwd_attrs=names, kwd_patterns=patterns):
            return member(whole, names[patterns.index(pattern)]) if pattern in patterns else None
    return whole


@kept_on_node
def _augmented(statement: ast.AugAssign) -> ast.expr:
    target = statement.target
    fields: dict[str, Any] = {**dict(ast.iter_fields(target)), "ctx": ast.Load()}
    before = type(target)(**fields)
    vars(ast.copy_location(before, target)).update(parent=statement, scope=scope_of(target))
    return implied(ast.BinOp(before, statement.op, statement.value), target)
