"""Which bindings of a name can be in force where it is read."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from codemods.syntax.scopes import COMPREHENSIONS, Scope, bound_name
from codemods.syntax.tree import (
    ancestors,
    block_of,
    contains,
    kept_on_node,
    module_of,
    parent,
    position,
    scope_of,
)

Reach = tuple[list[ast.AST], bool]
"""Some bindings, and whether one of them has certainly run."""
CLAUSES = (ast.stmt, ast.ExceptHandler, ast.match_case)


@kept_on_node
def definitions(read: ast.Name) -> list[ast.AST]:
    """The names, parameters, imports, functions and classes that may have bound this name."""
    return definitions_at(read, read.id)


def reads_of(binding: ast.AST) -> list[ast.Name]:
    """The names in the same file that may read this binding."""
    name = getattr(binding, "id", None) or getattr(binding, "arg", None)
    if isinstance(binding, ast.alias):
        name = bound_name(binding)
    name = name or getattr(binding, "name", None) or ""
    module = module_of(binding)
    reads, known = module.reads(name), module.index.readers
    if name not in known:
        readers = known[name] = defaultdict(list)
        for read in reads:
            for definition in definitions(read):
                readers[definition].append(read)
    return known[name].get(binding, [])[:]


def definitions_at(place: ast.AST, name: str) -> list[ast.AST]:
    inner = None
    for scope in scope_of(place).visible:
        if bindings := scope.bindings.get(name):
            if len(bindings) == 1 and not isinstance(scope.node, ast.ClassDef):
                if not _is_own_target(place, bindings[0]):
                    return bindings
            elif isinstance(scope.node, COMPREHENSIONS):
                if found := [b for b in bindings if not _is_own_target(place, b)]:
                    return found
            elif found := _reaching(scope, name, place, inner):
                return found
        if not isinstance(scope.node, COMPREHENSIONS):
            inner = scope
    return []


def _is_own_target(place: ast.AST, binding: ast.AST) -> bool:
    """In `[x for x in x]` and in `x = f(x)` after a star import, the last x is another one."""
    owner = parent(binding)
    if isinstance(owner, ast.comprehension):
        return contains(owner.iter, place)
    at_top = isinstance(owner, ast.Assign) and isinstance(parent(owner), ast.Module)
    return at_top and scope_of(place) is scope_of(binding) and contains(owner or binding, place)


def _reaching(scope: Scope, name: str, place: ast.AST, inner: Scope | None) -> list[ast.AST]:
    if isinstance(scope.node, ast.Lambda):
        return scope.bindings[name]
    flow = flow_of(scope, name)
    if inner is None:
        return flow.before(place)[0] + flow.elsewhere
    # A nested function sees what is in force where it is mentioned, or else at the end.
    owner = next(s.node for s in scope_of(place).outwards() if s.outer is scope)
    mentions = scope.module.index.reads.get(owner.name, []) if hasattr(owner, "name") else [owner]
    here = [mention for mention in mentions if scope_of(mention) is scope]
    found = [binding for mention in here for binding in flow.before(mention)[0]]
    if not found or len(here) < len(mentions):
        found += flow.at_end() or scope.bindings[name]
    return list(dict.fromkeys(found + flow.elsewhere))


def flow_of(scope: Scope, name: str) -> "Flow":
    flow: Flow = scope.flows.get(name) or scope.flows.setdefault(name, Flow(scope, name))
    return flow


class Flow:
    """The bindings of one name in one scope, arranged by the blocks that hold them."""

    def __init__(self, scope: Scope, name: str) -> None:
        self.owner = scope.node
        self.elsewhere: list[ast.AST] = []
        """Bindings made by nested functions, through `global` or `nonlocal`."""
        self.direct: dict[ast.AST, list[ast.AST]] = defaultdict(list)
        self.holders: dict[int, list[ast.AST]] = defaultdict(list)
        for binding in scope.bindings.get(name, []):
            if name in scope_of(binding).declared and scope_of(binding) is not scope:
                self.elsewhere.append(binding)
                continue
            clauses = list(self._clauses(binding))
            self.direct[clauses[0] if clauses else self.owner].append(binding)
            for clause in clauses:
                if isinstance(clause, ast.stmt):
                    holders = self.holders[id(block_of(clause))]
                    holders.extend([] if holders and holders[-1] is clause else [clause])

    def _clauses(self, node: ast.AST) -> Iterator[ast.AST]:
        for above in [node, *ancestors(node)]:
            if above is self.owner:
                return
            if isinstance(above, CLAUSES):
                yield above

    def at_end(self) -> list[ast.AST]:
        """The bindings that may be in force when the scope's code has run."""
        return self._at_end[:]

    @cached_property
    def _at_end(self) -> list[ast.AST]:
        found, certain = self._after_block(getattr(self.owner, "body", []), exits_count=True)
        return found if certain else found + self.direct[self.owner]

    def before(self, place: ast.AST) -> Reach:
        found: list[ast.AST] = []
        below: ast.AST | None = None
        for clause in self._clauses(place):
            reach = self._on_entry(clause, below, place)
            if not reach[1] and isinstance(clause, ast.stmt):
                earlier = self._after_block(block_of(clause), until=clause)
                reach = reach[0] + earlier[0], earlier[1]
            found += reach[0]
            if reach[1]:
                return list(dict.fromkeys(found)), True
            below = clause
        return list(dict.fromkeys(found + self.direct[self.owner])), False

    def _on_entry(self, clause: ast.AST, below: ast.AST | None, place: ast.AST) -> Reach:
        """What a clause binds before control reaches `below`, or its header if that is None."""
        header = self.direct[clause]
        if below is None:
            header = [b for b in header if isinstance(parent(b), ast.NamedExpr | ast.withitem)]
            header = [b for b in header if not contains(parent(b) or b, place)]
            header = [b for b in header if position(b) < position(place)]
        repeats = isinstance(clause, ast.While) or (isinstance(clause, ast.For) and below)
        if repeats and not header:
            return self._after_block(getattr(clause, "body", []))[0], False
        if isinstance(clause, ast.Try) and below is not None and below not in clause.body:
            found, certain = self._after_block(clause.body)
            return found, certain and below in clause.orelse
        return list(header), bool(header)

    def _after_block(
        self, block: list[ast.stmt], until: ast.AST | None = None, exits_count: bool = False
    ) -> Reach:
        leaves = block and isinstance(block[-1], ast.Return | ast.Raise)
        if leaves and until is None and not exits_count:
            return [], True
        holders = self.holders.get(id(block), [])
        end = bisect_left(holders, position(until), key=position) if until else len(holders)
        found: list[ast.AST] = []
        for index in reversed(range(end)):
            bindings, certain = self._after(holders[index], exits_count)
            found += bindings
            if certain:
                return found, True
        return found, False

    def _after(self, statement: ast.AST, exits_count: bool) -> Reach:
        header = self.direct[statement]
        match statement:
            case ast.If():
                branches = [statement.body, statement.orelse]
            case ast.For() | ast.AsyncFor() | ast.While():
                branches, header = [statement.body, statement.orelse, []], []
            case ast.With() | ast.AsyncWith():
                branches = [statement.body]
            case ast.Try() | ast.TryStar():
                branches = [statement.body, *(handler.body for handler in statement.handlers)]
            case ast.Match():
                branches = [*(case.body for case in statement.cases), []]
            case _:
                return list(header), True
        reaches = [self._after_block(branch, exits_count=exits_count) for branch in branches]
        found = [binding for bindings, _ in reaches for binding in bindings]
        if isinstance(statement, ast.Try | ast.TryStar):
            for block in (statement.orelse, statement.finalbody):
                found += self._after_block(block, exits_count=exits_count)[0]
        if all(certain for _, certain in reaches):
            return found, True
        return found + self.direct[statement], bool(header)
