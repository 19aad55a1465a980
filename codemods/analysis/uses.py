"""Where a value goes: the reverse of `origins`."""

import ast
from collections.abc import Callable, Iterator

from codemods.analysis.assignments import assigned
from codemods.analysis.classes import is_property
from codemods.analysis.facts import memoized
from codemods.analysis.infer.flows import flows_to
from codemods.analysis.infer.parameters import passed
from codemods.analysis.infer.solver import infer
from codemods.analysis.mentions import mentions
from codemods.analysis.origins import callees, callers, constructors, origins, project_class
from codemods.analysis.reaching import reads_of as reads_of
from codemods.analysis.records import field_arguments, fields_of
from codemods.analysis.tree import (
    call_given,
    call_of,
    function_of,
    is_implied,
    module_of,
    parent,
    position,
    walk,
)
from codemods.analysis.values import Value
from codemods.api.signature import Signature


@memoized
def uses(source: ast.AST) -> list[ast.expr]:
    """Every expression that may evaluate to this origin, be it a call, a function or a literal."""
    return sorted(_nearest_first(source), key=lambda node: (module_of(node).path, position(node)))


def _nearest_first(source: ast.AST) -> Iterator[ast.expr]:
    places = (
        place for place in flows_to(source).places if not is_implied(place) or place is source
    )
    return (place for place in places if infer(place).may(lambda found: found.node is source))


def final_uses(source: ast.AST) -> list[ast.expr]:
    """The uses that do something with the value, rather than hand it on within the project."""
    return [use for use in uses(source) if not _is_handed_on(use)]


def is_only_used(source: ast.AST, allowed: Callable[[ast.expr], bool]) -> bool:
    """Whether all the final uses pass a test. The search stops at the first that does not."""
    return all(allowed(use) or _is_handed_on(use) for use in _nearest_first(source))


def _is_target(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def _is_handed_on(use: ast.expr) -> bool:
    above = parent(use)
    if isinstance(above, ast.Assign):
        return all(isinstance(target, ast.Name | ast.Attribute) for target in above.targets)
    if isinstance(above, ast.Return | ast.Lambda):
        function = function_of(use)
        return bool(function and callers(function))
    return bool(list(_parameters_given(use))) or (
        isinstance(above, ast.IfExp) and above.test is not use
    )


def onward(node: ast.AST) -> Iterator[ast.AST]:
    """Where the value of a node, or a container of it, may show up next. `uses` sifts these."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.arg) or _is_target(node):
        is_local = isinstance(node, ast.Name | ast.arg) and function_of(node)
        yield from reads_of(node) if is_local else mentions(node)
        return
    match above := parent(node):
        case ast.Assign(targets=targets):
            yield from _stores(targets)
        case ast.AnnAssign() | ast.AugAssign() | ast.NamedExpr() | ast.For() | ast.comprehension():
            yield from _stores([above.target])
        case ast.withitem(optional_vars=ast.expr() as target):
            yield from _stores([target])
        case ast.Return() | ast.Lambda() | ast.Yield():
            function = function_of(node)
            yield from (frame.site.node for frame in (callers(function) if function else []))
            yield from mentions(function) if function and is_property(function) else []
        case ast.Call() | ast.keyword() | ast.Starred() if not call_of(node):
            yield from _parameters_given(node)
            yield from _containers_given(call_given(node))
        case ast.IfExp() | ast.BoolOp() | ast.Tuple() | ast.List() | ast.Dict() | ast.Subscript():
            yield above
        case ast.ListComp() | ast.GeneratorExp() | ast.DictComp() | ast.BinOp(op=ast.Add()):
            yield above
        case ast.Attribute(attr="values" | "items") if call := call_of(above):
            yield call
        case ast.arguments():
            defaults = Signature.of(above).defaults
            yield from (p for p in walk(above, ast.arg) if defaults.get(p.arg) is node)


def _stores(targets: list[ast.expr]) -> Iterator[ast.AST]:
    for target in walk(targets, ast.Name, ast.Attribute, ast.Subscript):
        if isinstance(target, ast.Subscript) and _is_target(target):
            yield from (found.node for found in origins(target.value))
        elif _is_target(target) and assigned(target):
            yield target


def _containers_given(call: ast.AST | None) -> Iterator[ast.AST]:
    match call:
        case ast.Call(func=ast.Attribute(value=container, attr="append" | "insert" | "extend")):
            yield from (found.node for found in origins(container))
        case ast.Call(func=ast.Name(id="zip" | "enumerate" | "list" | "tuple" | "reversed")):
            yield call
        case ast.Call(func=ast.Name(id="dict"), args=[]):
            yield call


def _parameters_given(argument: ast.AST) -> Iterator[ast.AST]:
    call = call_given(argument)
    if call is None:
        return
    if (cls := project_class(Value(call))) and (fields := fields_of(cls)):
        given_for = field_arguments(cls, call)
        yield from (field for name, field in fields.items() if given_for.get(name) is argument)
    for frame in callees(Value(call)) or constructors(Value(call)):
        for parameter in walk(frame.function.args, ast.arg):
            if any(given.node is argument for given in passed(frame, parameter.arg)):
                yield parameter
