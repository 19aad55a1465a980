"""Everything that may change a container or an object after it is made."""

import ast
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from codemods.infer.callees import project_class
from codemods.infer.flows import flows_to, may_be
from codemods.infer.models.python import Change, change_by
from codemods.infer.solver import bounded, infer
from codemods.infer.values import Reason, Value
from codemods.project.names import meanings
from codemods.project.project import Module, Project
from codemods.project.queries import current_query, query
from codemods.syntax.assignments import assigned
from codemods.syntax.tree import call_of, module_of, parent


class Changes(NamedTuple):
    added: list[ast.expr]
    """Displays of what is put into it, as `python_changes` in the tables explains."""
    gap: Reason | None


def changes_to(source: ast.AST) -> Changes:
    if not current_query().hops:
        return _as_query(module_of(source), source)
    return bounded((changes_to, source), _changes, source, Changes([], Reason.BUDGET))


@query
def _as_query(_: Module, source: ast.AST) -> Changes:
    # Facts cannot wait for each other, so what this one needs is worked out within it.
    current_query().hops = 1
    return changes_to(source)


def _changes(source: ast.AST) -> Changes:
    uses = flows_to(source, for_changes=True)
    if uses.places == [source] and uses.gap is not Reason.BUDGET:
        return Changes([c.added for c in uses.changes], None)  # Nothing is left to see a change.
    return Changes(
        [change.added for change in uses.changes if may_be(change.target, source)], uses.gap
    )


@query
def changes_by_name(project: Project, group: frozenset[Path]) -> list[Change]:
    """The changes to attributes that go through `setattr`, `vars` or `__dict__`."""
    found = []
    for word in ("setattr", "__setattr__", "vars", "__dict__"):
        for module in project.mentioning(word, group):
            named: list[ast.Name | ast.Attribute] = [*module.reads(word), *module.attributes(word)]
            for node in named:
                found += _changes_through(node, word)
    return [change for change in found if isinstance(change.added, ast.Dict)]


def _changes_through(node: ast.Name | ast.Attribute, word: str) -> list[Change]:
    call = call_of(node)
    if "setattr" in word:
        return [change] if call and (change := change_by(call)) else []
    holder = call if word == "vars" else node
    owner = call.args[0] if call and call.args else getattr(node, "value", None)
    above = parent(holder) if holder and owner else None
    if above is None or owner is None:
        return []
    is_replaced = isinstance(node.ctx, ast.Store)
    change = change_by(node if is_replaced else call_of(above) or above)
    return (
        [Change(owner, change.added)] if change and (is_replaced or change.target is holder) else []
    )


def owners_of(target: ast.expr) -> list[tuple[ast.AST, ast.ClassDef]]:
    """The project's classes and instances that the `owner` of `owner.name = value` may be."""
    if current_query().hops:
        # Which function a call runs seldom hangs on this, so there only plain names are read.
        named = (
            assigned(meaning) or meaning
            for meaning in meanings(target)
            if isinstance(meaning, ast.AST)
        )
        return _with_classes(map(Value, named))
    return _owners_of(module_of(target), target)


@query
def _owners_of(_: Module, target: ast.expr) -> list[tuple[ast.AST, ast.ClassDef]]:
    current_query().hops = 1
    return _with_classes(infer(target))


def _with_classes(values: Iterable[Value]) -> list[tuple[ast.AST, ast.ClassDef]]:
    found = (
        (v.node, v.node if isinstance(v.node, ast.ClassDef) else project_class(v)) for v in values
    )
    return [(node, cls) for node, cls in found if cls]
