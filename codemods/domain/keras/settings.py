"""What is written for a setting such as a loss or a rate, and whether it can be rewritten."""

import ast

from codemods.infer import infer
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.uses import is_only_used
from codemods.infer.values import Value
from codemods.syntax.tree import call_of, contains, last_name, parent, walk


def words_in(node: ast.AST) -> set[str]:
    """The names and strings in a piece of code. Docstrings are left out, as comments are."""
    names = (last_name(name) or "" for name in walk(node, ast.Name, ast.Attribute))
    literals = (c.value for c in walk(node, ast.Constant) if not isinstance(parent(c), ast.Expr))
    defined = (function.name for function in walk(node, ast.FunctionDef))
    return {*names, *defined, *(text for text in literals if isinstance(text, str))}


def may_be_none(given: Value) -> bool:
    """Whether None may get past a fallback such as `x.k if x.k else []`."""
    match given.node:
        case ast.IfExp(test, first, second):
            tested = set(map(ast.dump, walk(test, ast.Name, ast.Attribute, ast.Subscript)))
            arms = (arm for arm in (first, second) if ast.dump(arm) not in tested)
            return any(may_be_none(given.at(arm)) for arm in arms)
    return may_be(given, Kind.NONE)


def serves_only(source: ast.AST, *places: ast.AST, depth: int = 4) -> bool:
    """Whether a literal, and all that holds it, goes to these places alone, and so can change."""

    def is_allowed(use: ast.expr) -> bool:
        if any(contains(place, use) for place in places):
            return True
        match above := parent(use):
            case ast.arguments():
                return True
            case ast.Subscript(whole) if whole is use and not isinstance(source, ast.Constant):
                return True
            case ast.Attribute(attr="append" | "extend" | "get") if call_of(above):
                return True
            case ast.Call(ast.Attribute(held, "append")):
                holders = [origin.node for origin in infer(held)]
            case ast.Dict(keys) if use not in keys:
                holders = [above]
            case ast.List() | ast.Tuple():
                holders = [above]
            case ast.BinOp(op=ast.Add()) if not isinstance(source, ast.Constant):
                holders = [above]
            case ast.For(iter=looped):
                return looped is use
            case _:
                return False
        return depth > 0 and all(serves_only(h, *places, depth=depth - 1) for h in holders)

    return is_only_used(source, is_allowed)
