"""The one pass over a file: it links nodes to their parents and scopes, and lists the bindings."""

import ast
from bisect import insort
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from codemods.sources.parsing import MAX_DEPTH, TOO_DEEP
from codemods.sources.source import too_large
from codemods.syntax.tree import (
    CHILD_FIELDS,
    FUNCTIONS,
    IN_SOURCE_ORDER,
    Function,
    N,
    dotted,
    kept_on_node,
    parent,
    scope_of,
)

if TYPE_CHECKING:
    from codemods.project.project import Module

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
OPEN_A_SCOPE = frozenset([*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef])
INSIDE = frozenset(["body", "elt", "key", "value", "generators"])
"""Decorators, bases and defaults are evaluated outside the scope that their node opens."""
NAMED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler, ast.MatchAs)
Nodes = dict[type, list[Any]]


class Scope:
    def __init__(self, node: ast.AST, outer: "Scope | None", module: "Module") -> None:
        self.node, self.outer, self.module = node, outer, module
        self.function: Function | None = (
            node if isinstance(node, FUNCTIONS) else outer.function if outer else None
        )
        self.owners: tuple[ast.AST, ...] = (node, *outer.owners) if outer else (node,)
        self.bindings: dict[str, list[ast.AST]] = {}
        """What binds each name, and each dotted name such as `self.model`, in source order."""
        self.flows: dict[str, Any] = {}
        """What `reaching` has worked out about each name."""
        self.declared: dict[str, Scope] = {}
        """The scope that owns each `global` or `nonlocal` name."""

    def nodes(self, kind: type[N]) -> list[N]:
        """Those of one type that are evaluated in this very scope, in source order."""
        return self.module.index.by_scope(kind).get(self, [])

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    @cached_property
    def visible(self) -> list["Scope"]:
        """The scopes that a name is looked up in: those of enclosing classes are passed over."""
        return [s for s in self.outwards() if s is self or not isinstance(s.node, ast.ClassDef)]


@kept_on_node
def inner_scope(owner: ast.AST) -> Scope:
    """The scope that a function, class or module opens."""
    body = owner.body  # type: ignore[attr-defined]
    return scope_of(body[0] if isinstance(body, list) else body)


class Index:
    """A file's nodes by type, and its names and attributes by spelling."""

    def __init__(self, tree: ast.Module, module: "Module") -> None:
        self.tree = tree
        self.by_type: Nodes = defaultdict(list)
        self.readers: dict[str, dict[ast.AST, list[ast.Name]]] = {}
        """What `reaching` has worked out about who reads each binding of a name."""
        self._by_scope: dict[type, dict[Scope, list[Any]]] = {}
        self.reads: dict[str, list[ast.Name]] = defaultdict(list)
        self.attributes: dict[str, list[ast.Attribute]] = defaultdict(list)
        self.targets: list[ast.Name | ast.Attribute] = []
        self._link(tree, None, Scope(tree, None, module), 0)
        for nodes in chain[list[Any]](self.reads.values(), self.attributes.values()):
            nodes.sort(key=IN_SOURCE_ORDER)
        _collect_bindings(self)

    def _link(self, node: Any, above: ast.AST | None, scope: Scope, depth: int) -> None:
        """This is the hottest code in tfmod. Going depth first keeps to the order of memory."""
        node.parent, node.scope, kind = above, scope, type(node)
        self.by_type[kind].append(node)
        if kind is ast.Name:
            (self.targets if type(node.ctx) is ast.Store else self.reads[node.id]).append(node)
            return
        if depth > MAX_DEPTH:
            raise too_large(TOO_DEEP)
        if kind is ast.Attribute:
            self._link(node.value, node, scope, depth + 1)
            self.attributes[node.attr].append(node)
            if type(node.ctx) is ast.Store:
                self.targets.append(node)
            return
        inner = Scope(node, scope, scope.module) if kind in OPEN_A_SCOPE else None
        for field in CHILD_FIELDS[kind]:
            child = getattr(node, field)
            if child:
                place = inner if inner and field in INSIDE else scope
                if type(child) is not list:
                    self._link(child, node, place, depth + 1)
                    continue
                for item in child:
                    if item is not None:
                        self._link(item, node, place, depth + 1)

    def release(self) -> None:
        """Free the tree. It is full of cycles, and the garbage collector is off."""
        for node in chain(*self.by_type.values()):
            vars(node).clear()

    def by_scope(self, kind: type[N]) -> dict[Scope, list[N]]:
        if kind not in self._by_scope:
            groups = self._by_scope[kind] = {}
            for node in sorted(self.by_type[kind], key=IN_SOURCE_ORDER):
                groups.setdefault(scope_of(node), []).append(node)
        return self._by_scope[kind]

    @cached_property
    def identifiers(self) -> set[str]:
        return {*self.reads, *(name for name, _ in self.bound_names())}

    @cached_property
    def renamed(self) -> dict[str, list[ast.alias]]:
        found: dict[str, list[ast.alias]] = {}
        for alias in self.by_type[ast.alias]:
            if alias.asname:
                found.setdefault(alias.name, []).append(alias)
        return found

    @cached_property
    def strings(self) -> dict[str, list[ast.Constant]]:
        found: dict[str, list[ast.Constant]] = {}
        for node in self.by_type[ast.Constant]:
            if type(node.value) is str:
                found.setdefault(node.value, []).append(node)
        return found

    def bound_names(self) -> Iterator[tuple[str, ast.AST]]:
        for node in self.targets:
            above = parent(node)
            is_declaration = type(above) is ast.AnnAssign and above.value is None
            if not is_declaration and (name := dotted(node)):
                yield name, node
        yield from ((node.arg, node) for node in self.by_type[ast.arg])
        yield from ((bound_name(node), node) for node in self.by_type[ast.alias])
        yield from ((node.name, node) for kind in NAMED for node in self.by_type[kind] if node.name)


def _collect_bindings(index: Index) -> None:
    by_type = index.by_type
    for node in by_type[ast.arg]:
        node.scope = inner_scope(node.parent.parent)
    for node in by_type[ast.Global] + by_type[ast.Nonlocal]:
        scopes = node.scope.visible
        owner = scopes[-1 if isinstance(node, ast.Global) else min(1, len(scopes) - 1)]
        node.scope.declared.update(dict.fromkeys(node.names, owner))
    for name, node in index.bound_names():
        scope = scope_of(node)
        while isinstance(scope.node, COMPREHENSIONS) and isinstance(parent(node), ast.NamedExpr):
            scope = scope_of(scope.node)
        bindings = scope.declared.get(name, scope).bindings
        if name in bindings:
            insort(bindings[name], node, key=IN_SOURCE_ORDER)
        else:
            bindings[name] = [node]


def bound_name(alias: ast.alias) -> str:
    """The name that an import binds, which is `*` for a star import."""
    return alias.asname or alias.name.partition(".")[0]
