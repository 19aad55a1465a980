"""Moving about a syntax tree that `scopes.index` has linked."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from codemods.project.project import Module
    from codemods.syntax.scopes import Scope

N = TypeVar("N", bound=ast.AST)
T = TypeVar("T")
Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
IN_SOURCE_ORDER = attrgetter("lineno", "col_offset")
NOT_CHILDREN = {
    *("ctx", "op", "ops", "id", "attr", "arg", "asname", "module", "level", "kind", "conversion"),
    *("is_async", "simple", "type_comment", "type_ignores", "kwd_attrs", "rest", "name"),
}
LEAVES = (ast.Constant, ast.MatchSingleton, ast.Global, ast.Nonlocal)
CHILD_FIELDS = {
    kind: tuple(field for field in kind._fields if field not in NOT_CHILDREN and kind not in LEAVES)
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
}


def kept_on_node(function: Callable[[N], T]) -> Callable[[N], T]:
    """Remember an answer that rests on the syntax round the node alone, for as long as its tree."""
    name = function.__name__

    @wraps(function)
    def remembering(node: N) -> T:
        known: dict[str, T] = node.__dict__
        if name not in known:
            known[name] = function(node)
        return known[name]

    return remembering


def parent(node: ast.AST) -> ast.AST | None:
    above: ast.AST | None = node.parent  # type: ignore[attr-defined]
    return above


def scope_of(node: ast.AST) -> "Scope":
    """The scope in which a node is evaluated."""
    scope: Scope = node.scope  # type: ignore[attr-defined]
    return scope


def module_of(node: ast.AST) -> "Module":
    module: Module = node.scope.module  # type: ignore[attr-defined]
    return module


def ancestors(node: ast.AST) -> Iterator[ast.AST]:
    above: Any = parent(node)
    while above is not None:
        yield above
        above = above.parent


def enclosing(node: ast.AST, *kinds: type[N]) -> N | None:
    above: Any = parent(node)
    while above is not None and not isinstance(above, kinds):
        above = above.parent
    return above


def contains(outer: ast.AST, inner: ast.AST) -> bool:
    node: Any = inner
    while node is not None and node is not outer:
        node = node.parent
    return node is outer


def statement_of(node: ast.AST) -> ast.stmt:
    statement: Any = node
    while not isinstance(statement, ast.stmt):
        statement = statement.parent
    return statement


def function_of(node: ast.AST) -> Function | None:
    """The function whose body runs this node."""
    function: Function | None = node.scope.function  # type: ignore[attr-defined]
    return function


def block_of(statement: ast.AST) -> list[ast.stmt]:
    """The list of statements that holds this one."""
    owner = parent(statement)
    blocks = [getattr(owner, field, None) for field in ("finalbody", "orelse", "handlers", "body")]
    at = position(statement)
    return next(b for b in blocks if isinstance(b, list) and b and position(b[0]) <= at)


def position(node: ast.AST) -> tuple[int, int]:
    try:
        return node.lineno, node.col_offset  # type: ignore[attr-defined]
    except AttributeError:
        return 0, 0


def walk(nodes: ast.AST | Iterable[ast.AST], *kinds: type[N]) -> list[N]:
    """The nodes of these kinds at or below the given ones, in source order."""
    below = (
        _in_definition(nodes)
        if isinstance(nodes, ast.ClassDef | ast.FunctionDef)
        else _below(nodes)
    )
    return sorted([node for node in below if isinstance(node, kinds)], key=position)


@kept_on_node
def _in_definition(definition: ast.AST) -> list[Any]:
    """Many rules look through each class and method."""
    return _below(definition)


def _below(nodes: ast.AST | Iterable[ast.AST]) -> list[Any]:
    queue: list[Any] = [nodes] if isinstance(nodes, ast.AST) else list(nodes)
    for node in queue:
        for field in CHILD_FIELDS.get(type(node), node._fields):
            child = getattr(node, field)
            if type(child) is list:
                queue += filter(None, child)
            elif child is not None:
                queue.append(child)
    return queue


def own_nodes(function: Function, *kinds: type[N]) -> list[N]:
    """Like `walk`, but without what belongs to nested functions."""
    return [node for node in walk(function, *kinds) if function_of(node) is function]


def dotted(node: ast.AST) -> str | None:
    """The text of a name such as `self.model`."""
    rest = ""
    while type(node) is ast.Attribute:
        rest = f".{node.attr}{rest}"
        node = node.value
    return node.id + rest if type(node) is ast.Name else None


def last_name(node: ast.AST) -> str | None:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", None)


def call_of(node: ast.AST) -> ast.Call | None:
    """The call in which this node is what is called."""
    above: Any = node.parent  # type: ignore[attr-defined]
    return above if type(above) is ast.Call and above.func is node else None


def call_given(argument: ast.AST) -> ast.Call | None:
    """The call that this node is an argument of, by position or by keyword."""
    above = parent(argument)
    call = parent(above) if isinstance(above, ast.keyword) else above
    return call if isinstance(call, ast.Call) and call.func is not argument else None


def span(node: ast.AST) -> tuple[int, int]:
    """Where a node's text starts and ends, without parentheses round it or decorators."""
    placed: Any = node
    source = module_of(node).file
    start = source.offset(placed.lineno, placed.col_offset)
    return start, source.offset(placed.end_lineno, placed.end_col_offset)


def text_of(node: ast.AST) -> str:
    if implied_text := vars(node).get("text"):
        return str(implied_text)
    start, end = span(node)
    return module_of(node).file.text[start:end]


def where(node: ast.AST, at_end: bool = False) -> str:
    """A node's place, for a message about another."""
    source = module_of(node).source
    place = source.place(span(node)[at_end])
    return f"{source.path.name}, {f'cell {place.cell}, ' if place.cell else ''}line {place.line}"


def implied(node: N, at: ast.AST) -> N:
    """Place in the tree a node that the source only implies, like `pair[0]` in an unpacking."""
    vars(node).update(parent=parent(at), scope=scope_of(at), is_implied=True)
    return ast.copy_location(node, at)


def is_implied(node: ast.AST) -> bool:
    return "is_implied" in node.__dict__
