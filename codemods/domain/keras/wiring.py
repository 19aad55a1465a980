"""Which layers a model is made of."""

import ast
from collections.abc import Iterator

from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, as_call
from codemods.infer.models.instances import LAYER
from codemods.infer.solver import search
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import derives_from, own_ancestry, own_method
from codemods.project.names import qualified
from codemods.project.queries import memoized
from codemods.syntax.implied import Each
from codemods.syntax.tree import call_of, parent, walk


@memoized
def parts_of(whole: Value) -> list[Value]:
    """The origins of a model, layer or tensor, and of all that went into it."""
    return list(search(whole, _ingredients))


def layers_in(whole: Value, *names: str) -> list[Call]:
    """The calls that make its layers of these classes."""
    return [call for call in map(as_call, parts_of(whole)) if call and call.calls(*names)]


def stacked(sequential: Call) -> list[Value]:
    """The layers of a Sequential model, in order."""
    listed = sequential.argument("layers")
    layers = list(infer(listed.each())) if listed else []
    for call in _additions(sequential.node):
        layers += [layer for given in call.args[:1] for layer in infer(sequential.at(given))]
    return layers


def _additions(sequential: ast.AST) -> Iterator[ast.Call]:
    for use in uses(sequential):
        member = parent(use)
        if isinstance(member, ast.Attribute) and member.attr == "add":
            yield from filter(None, [call_of(member)])


def made_by_class(cls: ast.ClassDef) -> list[ast.Call]:
    """The calls in which a layer class may make its sublayers."""
    methods = (own_method(c, name) for c in own_ancestry(cls) for name in ("__init__", "build"))
    return walk(filter(None, methods), ast.Call)


def _ingredients(value: Value) -> list[Value]:
    cls, call = project_class(value), as_call(value)
    inner = list(map(Value, made_by_class(cls))) if cls and derives_from(cls, LAYER) else []
    if value.frame and value.node is value.frame.function.args.vararg:
        return [given for made in value.frame.calls if (c := as_call(made)) for given in c.written]
    if call is None:
        return inner + [value.at(part) for part in _operands(value.node)]
    if call.calls("keras.Sequential") and not cls:
        return stacked(call)
    is_applied = not cls and not qualified(call.node.func)
    return [*inner, *call.written, *([call.at(call.node.func)] if is_applied else [])]


def _operands(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Attribute(value=inner) if not qualified(node):
            return [inner]
        case ast.Subscript(value=inner) | Each(value=inner) | ast.Starred(value=inner):
            return [inner]
        case ast.List() | ast.Tuple() | ast.ListComp():
            return [Value(node).each().node]  # type: ignore[list-item]
        case ast.Dict(values=values):
            return values
        case ast.BinOp(left=left, right=right):
            return [left, right]
    return []
