"""Who takes an argument: a parameter of the project's, or a library that only reads it."""

import ast
from collections.abc import Iterator

from codemods.api.moves import rows
from codemods.infer.callees import (
    constructors,
    entered,
    functions,
    is_partial,
    project_class,
)
from codemods.infer.holding import Path, place_of
from codemods.infer.keys import ANY, Key
from codemods.infer.models.python import builtin
from codemods.infer.solver import search
from codemods.infer.values import Frame, Unknown, Value
from codemods.project.names import qualified
from codemods.syntax.implied import Each


def is_reader(name: str) -> bool:
    return name.partition(".")[0] in rows("python_readers")["libraries"]


def run_by(call: Value) -> list[Frame]:
    assert isinstance(call.node, ast.Call)
    if is_partial(call.node):
        return functions(call)
    return [] if qualified(call.node.func) else entered(call) + constructors(call)


def plain_arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg)]


def parameters_given(frame: Frame, argument: ast.AST, path: Path) -> Iterator[tuple[ast.arg, Path]]:
    """The parameters that an argument of the frame's last call may land on."""
    declared = frame.function.args
    positional, named = declared.posonlyargs + declared.args, declared.args + declared.kwonlyargs
    calls = [call.node for call in frame.calls if isinstance(call.node, ast.Call)]
    args = [given for call in calls for given in call.args[is_partial(call) :]]
    keyword = next((k for k in calls[-1].keywords if k.value is argument), None)
    key: Key = ANY
    if keyword and keyword.arg:
        key = keyword.arg
    elif argument in args:
        place = place_of(argument, args)
        key = place + (frame.receiver is not None) if isinstance(place, int) else ANY
    else:
        key, path = path[0] if keyword else ANY, path[1:]
    if keyword:
        takers, rest = [p for p in named if key in (ANY, p.arg)], declared.kwarg
    else:
        takers, rest = [p for i, p in enumerate(positional) if key in (ANY, i)], declared.vararg
    yield from ((taker, path) for taker in takers)
    if rest and (key is ANY or not takers):
        yield rest, (key - len(positional) if isinstance(key, int) else key, *path)


def only_reads(callee: Value) -> bool:
    """Whether the callee is, or belongs to, a string or an object of a library that only reads."""

    def owner(part: Value) -> list[Value]:
        match part.node:
            case node if qualified(node) or project_class(part):
                return []
            case (
                ast.Call(inner)
                | ast.Attribute(inner)
                | ast.Subscript(inner)
                | Each(inner)
                | ast.BinOp(inner)
            ):
                return [part.at(inner)]
        return []

    def is_known(root: Value) -> bool:
        if name := qualified(root.node):
            return is_reader(name)
        is_undefined = isinstance(root.node, ast.Name) and not builtin(root.node)
        return not is_undefined and not isinstance(root, Unknown)

    return all(
        is_known(found)
        for found in search(callee, owner)
        if isinstance(found, Unknown) or not owner(found)
    )
