"""What Python's own functions do with values, from the rows of `api/tables/python.toml`.

A call that has a row stands for the row's body, with the call's arguments filled in. Both `infer`
and `flows_to` then read that as ordinary code, so one row teaches them both.
"""

import ast
import builtins
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, cast

from codemods.api.aliases import plain
from codemods.api.moves import rows
from codemods.api.signature import Signature
from codemods.infer.callees import callee_of, functions, names_function, project_class
from codemods.infer.values import Value
from codemods.project.classes import is_mapping_class
from codemods.project.names import meanings, qualified
from codemods.syntax.assignments import assigned
from codemods.syntax.implied import Copy, Each, Fallback, Named, Outside, Without, literal, once
from codemods.syntax.tree import dotted, implied

Given = dict[str, ast.expr]
FORMS = {
    "each": Each,
    "copy": Copy,
    "get": Fallback,
    "attribute": Named,
    "unknown": Outside,
    "without": Without,
}
DISPLAYS = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.GeneratorExp)
BUILTINS = frozenset(dir(builtins))


class Change(NamedTuple):
    """`added` is a display of what goes into `target`, as `python_changes` explains."""

    target: ast.expr
    added: ast.expr


def builtin(callee: ast.AST) -> str | None:
    """The name, if it is one of Python's own, like `len` or `dict.fromkeys`."""
    root = callee.value if isinstance(callee, ast.Attribute) else callee
    is_builtin = isinstance(root, ast.Name) and root.id in BUILTINS and not meanings(root)
    return dotted(callee) if is_builtin else None


def result_of(call: Value) -> ast.expr | None:
    """An expression that gives what the call gives."""
    node = call.node
    assert isinstance(node, ast.Call)
    if name := _library_name(node.func):
        return _body(node, name, "python_results") if name in _table("python_results") else None
    if names_function(node.func):
        return None
    if name := _row_name(call, "python_results"):
        return _body(node, name, "python_results")
    for callee in callee_of(call):
        maker = callee.node
        if isinstance(maker, ast.Call) and (name := _row_name(callee, "python_factories")):
            if made := _body(maker, name, "python_factories", then=node):
                return made
    cls = project_class(call)
    return _body(node, "dict", "python_results") if cls and is_mapping_class(cls) else None


def change_by(site: ast.AST) -> Change | None:
    """What a call, or a target such as `owner.name` or `container[key]`, changes."""
    match site:
        case ast.Call() if name := _row_name(Value(site), "python_changes"):
            added = _body(site, name, "python_changes")
            return Change(_arguments(site, name)[0], added) if added else None
        case ast.Attribute(target, name, ast.Del()):
            return Change(target, once(site, "change", lambda: Without(literal(name, site))))
        case ast.Subscript(target, key, ast.Del()):
            return Change(target, once(site, "change", lambda: Without(key)))
        case ast.Attribute(value=target) | ast.Subscript(value=target) if given := assigned(site):
            return Change(target, once(site, "change", lambda: _entry(site, given)))
        case ast.AugAssign(target, ast.Add() | ast.BitOr() as op, more):
            before = cast(ast.BinOp, assigned(target)).left
            return Change(before, once(site, "change", lambda: _unpacked(more, op)))
    return None


def _unpacked(more: ast.expr, op: ast.operator) -> ast.expr:
    if isinstance(op, ast.BitOr):
        return ast.Dict([None], [more])
    return ast.List([implied(ast.Starred(more, ast.Load()), more)], ast.Load())


def _entry(target: ast.Attribute | ast.Subscript, given: ast.expr) -> ast.expr:
    if isinstance(target, ast.Attribute):
        key = None if target.attr == "__dict__" else implied(ast.Constant(target.attr), target)
        return ast.Dict([key], [given])
    if isinstance(target.slice, ast.Slice):
        return ast.Set([implied(ast.Starred(given, ast.Load()), target)])
    return ast.Dict([target.slice], [given])


@cache
def _table(section: str) -> dict[str, list[ast.Lambda]]:
    table = {}
    for names, row in rows(section).items():
        forms: list[Any] = [
            ast.parse(f, mode="eval").body for f in ([row] if type(row) is str else row)
        ]
        table.update(dict.fromkeys(names.split(), forms))
    return table


def _library_name(callee: ast.expr) -> str | None:
    name = qualified(callee)
    return plain(name) if name else builtin(callee)


def _row_name(call: Value, section: str) -> str | None:
    assert isinstance(call.node, ast.Call)
    func, table = call.node.func, _table(section)
    if name := _library_name(func):
        return name if name in table else None
    if (
        isinstance(func, ast.Attribute)
        and f".{func.attr}" in table
        and not functions(call.at(func))
    ):
        return f".{func.attr}"
    return None


def _arguments(call: ast.Call, name: str) -> list[ast.expr]:
    is_method = name.startswith(".") and isinstance(call.func, ast.Attribute)
    return [call.func.value, *call.args] if is_method else call.args  # type: ignore[attr-defined]


def _body(call: ast.Call, name: str, section: str, then: ast.Call | None = None) -> ast.expr | None:
    site, key = then or call, (section, name, call)
    known: dict[object, ast.expr | None] = vars(site).setdefault("models", {})
    if key not in known:
        known[key] = next(_fitting_bodies(call, name, section, then), None)
    return known[key]


def _fitting_bodies(
    call: ast.Call, name: str, section: str, then: ast.Call | None
) -> Iterator[ast.expr]:
    for form in _table(section)[name]:
        given = _bound(form, _arguments(call, name), call)
        if given is not None and then is None:
            yield _filled(form.body, given, call)
        elif given is not None and then and isinstance(made := form.body, ast.Lambda):
            if (more := _bound(made, then.args, then)) is not None:
                yield _filled(made.body, given | more, then)


def _bound(form: ast.Lambda, args: list[ast.expr], call: ast.Call) -> Given | None:
    """The call's arguments by the form's parameters, if they fit."""
    parameters, signature = form.args, Signature.of(form.args)
    named, surplus = args[: len(signature.positional)], args[len(signature.positional) :]
    names = [parameter.arg for parameter in parameters.args + parameters.kwonlyargs]
    others = [keyword for keyword in call.keywords if keyword.arg not in names]
    if any(isinstance(argument, ast.Starred) for argument in named):
        return None
    if (surplus and not parameters.vararg) or (others and not parameters.kwarg):
        return None
    given = {name: _filled(default, {}, call) for name, default in signature.defaults.items()}
    given |= zip(signature.positional, named, strict=False)
    given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg in names}
    if not given.keys() >= {*signature.positional, *signature.keyword_only}:
        return None
    if parameters.vararg:
        given[parameters.vararg.arg] = implied(ast.Tuple(surplus, ast.Load()), call)
    if parameters.kwarg:
        keys = [implied(ast.Constant(k.arg), call) if k.arg else None for k in others]
        given[parameters.kwarg.arg] = implied(ast.Dict([*keys], [k.value for k in others]), call)
    return given


def _filled(template: Any, given: Given, call: ast.Call) -> Any:
    def fill(part: Any) -> Any:
        return list(map(fill, part)) if isinstance(part, list) else _filled(part, given, call)

    made: ast.AST
    match template:
        case ast.Name(name) if name in given:
            return given[name]
        case ast.Call(ast.Name("many"), [item]):
            made = ast.GeneratorExp(fill(item), [])
        case ast.Call(ast.Name("row"), [groups]):
            made = ast.Tuple([_one_of(group, call) for group in fill(groups).elts], ast.Load())
        case ast.Call(ast.Name(name), parts) if name in FORMS:
            made = FORMS[name](*fill(parts))
        case ast.expr() | ast.keyword():
            made = type(template)(**{name: fill(part) for name, part in ast.iter_fields(template)})
        case _:
            return template
    return implied(made, call)


def _one_of(group: ast.expr, call: ast.Call) -> ast.expr:
    """An item of the group. For `*groups`, an item of each."""
    if not isinstance(group, ast.Starred):
        return implied(Each(group), call)
    template = ast.parse("[*many(each(each(groups)))]", mode="eval").body
    starred: ast.expr = _filled(template, {"groups": group.value}, call).elts[0]
    return starred
