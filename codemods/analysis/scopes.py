"""The one pass over a file: it links nodes to their parents and scopes, and lists the bindings."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from codemods.analysis.tree import (
    CHILD_FIELDS,
    FUNCTIONS,
    ancestors,
    dotted,
    parent,
    position,
    scope_of,
)

if TYPE_CHECKING:
    from codemods.analysis.project import Module

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
OPEN_A_SCOPE = frozenset([*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef])
Nodes = dict[type, list[Any]]


class Scope:
    def __init__(self, node: ast.AST, outer: "Scope | None", module: "Module") -> None:
        self.node, self.outer, self.module = node, outer, module
        self.bindings: dict[str, list[ast.AST]] = {}
        """What binds each name, and each dotted name such as `self.model`, in source order."""
        self.flows: dict[str, Any] = {}
        """What `reaching` has worked out about each name."""
        self.declared: dict[str, Scope] = {}
        """The scope that owns each `global` or `nonlocal` name."""

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def visible(self) -> Iterator["Scope"]:
        """The scopes that a name is looked up in: those of enclosing classes are passed over."""
        return (s for s in self.outwards() if s is self or not isinstance(s.node, ast.ClassDef))


def inner_scope(owner: ast.AST) -> Scope:
    """The scope that a function, class or module opens."""
    body = owner.body  # type: ignore[attr-defined]
    return scope_of(body[0] if isinstance(body, list) else body)


def index(tree: ast.Module, module: "Module") -> tuple[Nodes, int]:
    """Link the tree, and return its nodes by type and its depth. This loop is hot."""
    vars(tree).update(parent=None, scope=Scope(tree, None, module))
    by_type: Nodes = defaultdict(list)
    queue: list[Any] = [tree]
    for node in queue:
        kind, scope = type(node), node.scope
        by_type[kind].append(node)
        if kind in OPEN_A_SCOPE:
            _link_scope_owner(node, Scope(node, scope, module), queue)
            continue
        for field in CHILD_FIELDS[kind]:
            child = getattr(node, field)
            if type(child) is list:
                for item in child:
                    if item is not None:
                        item.parent, item.scope = node, scope
                        queue.append(item)
            elif child is not None:
                child.parent, child.scope = node, scope
                queue.append(child)
    _collect_bindings(by_type)
    return by_type, sum(1 for _ in ancestors(queue[-1]))


def _link_scope_owner(node: Any, inner: Scope, queue: list[Any]) -> None:
    """Decorators, bases and defaults are evaluated outside the scope that the node opens."""
    for field in CHILD_FIELDS[type(node)]:
        value = getattr(node, field)
        scope = inner if field in ("body", "elt", "key", "value", "generators") else node.scope
        for child in filter(None, value if isinstance(value, list) else [value]):
            child.parent, child.scope = node, scope
            queue.append(child)


def _collect_bindings(by_type: Nodes) -> None:
    for node in by_type[ast.arg]:
        node.scope = inner_scope(node.parent.parent)
    for node in by_type[ast.Global] + by_type[ast.Nonlocal]:
        scopes = list(node.scope.visible())
        owner = scopes[-1 if isinstance(node, ast.Global) else min(1, len(scopes) - 1)]
        node.scope.declared.update(dict.fromkeys(node.names, owner))
    for name, node in sorted(bound_names(by_type), key=lambda pair: position(pair[1])):
        scope = scope_of(node)
        while isinstance(scope.node, COMPREHENSIONS) and isinstance(parent(node), ast.NamedExpr):
            scope = scope_of(scope.node)
        scope.declared.get(name, scope).bindings.setdefault(name, []).append(node)


def bound_names(by_type: Nodes) -> Iterator[tuple[str, ast.AST]]:
    for node in by_type[ast.Name] + by_type[ast.Attribute]:
        if type(node.ctx) is ast.Store and (name := dotted(node)):
            is_declaration = type(node.parent) is ast.AnnAssign and node.parent.value is None
            if not is_declaration:
                yield name, node
    yield from ((node.arg, node) for node in by_type[ast.arg])
    yield from ((bound_name(node), node) for node in by_type[ast.alias])
    named = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler, ast.MatchAs)
    yield from ((node.name, node) for kind in named for node in by_type[kind] if node.name)


def bound_name(alias: ast.alias) -> str:
    """The name that an import binds, which is `*` for a star import."""
    return alias.asname or alias.name.partition(".")[0]
