"""What an assignment, a loop or an unpacking gives to its target, written as an expression."""

import ast
import copy

from codemods.analysis.facts import memoized
from codemods.analysis.tree import (
    call_of,
    dotted,
    enclosing,
    implied,
    module_of,
    parent,
    scope_of,
)


class Each(ast.expr):
    """Any one of the things that iterating over `value` yields."""

    _fields = ("value",)
    __match_args__ = ("value",)
    value: ast.expr


def each(container: ast.expr) -> Each:
    if "each" not in vars(container):
        node = Each()
        node.value = container
        vars(container)["each"] = implied(node, container)
    found: Each = vars(container)["each"]
    return found


def item(container: ast.expr, key: int | str) -> ast.Subscript:
    """The expression `container[key]`, which is the same node each time."""
    known: dict[int | str, ast.Subscript] = vars(container).setdefault("subscripts", {})
    if key not in known:
        index = implied(ast.Constant(key), container)
        known[key] = implied(ast.Subscript(container, index, ast.Load()), container)
    return known[key]


def entries(mapping: ast.AST) -> list[tuple[ast.expr | None, ast.expr]] | None:
    """The keys and values of `{"a": 1}` or `dict(a=1)`, if all are written out."""
    match mapping:
        case ast.Dict(keys=keys, values=values) if all(keys):
            return list(zip(keys, values, strict=True))
        case ast.Call(ast.Name("dict"), [], keywords) if all(k.arg for k in keywords):
            return [(item(mapping, str(k.arg)).slice, k.value) for k in keywords]
    return None


def assigned(target: ast.AST) -> ast.expr | None:
    """For `b` in `a, b = f()` this is `f()[1]`; for `x` in `for x in xs` it is `Each(xs)`."""
    match parent(target):
        case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.NamedExpr(value=value):
            return value
        case ast.For(iter=items) | ast.AsyncFor(iter=items) | ast.comprehension(iter=items):
            return each(items)
        case ast.withitem(context_expr=manager):
            return manager
        case ast.AugAssign() as statement:
            return _augmented(statement)
        case ast.Tuple(elts=targets) | ast.List(elts=targets) as group:
            whole, place = assigned(group), targets.index(target)  # type: ignore[arg-type]
            after_star = any(isinstance(other, ast.Starred) for other in targets[:place])
            return item(whole, place - len(targets) if after_star else place) if whole else None
    return None


def _augmented(statement: ast.AugAssign) -> ast.expr:
    if "result" not in vars(statement):
        target = statement.target
        before = copy.copy(target)
        before.ctx = ast.Load()
        result = ast.BinOp(before, statement.op, statement.value)
        vars(statement)["result"] = implied(result, target)
    found: ast.expr = vars(statement)["result"]
    return found


@memoized
def later_additions(container: ast.expr) -> list[tuple[ast.expr | None, ast.expr]]:
    """The keys and values put into a list or dict after it was given a name."""
    statement = parent(container)
    if not isinstance(statement, ast.Assign) or not (name := dotted(statement.targets[0])):
        return []
    module, last = module_of(container), name.rpartition(".")[2]
    mentions: list[ast.expr] = [*(module.attributes(last) if "." in name else module.reads(last))]
    home = enclosing(container, ast.ClassDef) if "." in name else scope_of(container).node
    added: list[tuple[ast.expr | None, ast.expr]] = []
    for mention in mentions:
        scopes = [scope.node for scope in scope_of(mention).outwards()]
        if dotted(mention) == name and (home is None or home in scopes):
            added += _addition(mention)
    return added


def _addition(mention: ast.expr) -> list[tuple[ast.expr | None, ast.expr]]:
    match parent(mention):
        case ast.Attribute(attr="append" | "insert" | "extend") as method:
            call = call_of(method)
            values = call.args[-1:] if call else []
            return [(None, each(v) if method.attr == "extend" else v) for v in values]
        case ast.Subscript(ctx=ast.Store()) as target if target.value is mention:
            value = assigned(target)
            return [(target.slice, value)] if value else []
    return []
