"""Hands each check the nodes of one file that it asked for."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

from codemods.api.aliases import canonical, is_class, lineage
from codemods.api.moves import members_of
from codemods.api.snapshot import LEGACY
from codemods.engine.catalogue import all_rules
from codemods.infer.callees import definition_named
from codemods.infer.calls import Call
from codemods.infer.indirect import IndirectCall, bound_calls, indirect_calls
from codemods.infer.models.instances import (
    DATASET,
    METRIC,
    MODEL,
    OPTIMIZER,
    classes_of,
    is_within_reach,
)
from codemods.infer.models.python import builtin
from codemods.infer.observed import observed
from codemods.infer.options import spread
from codemods.project.classes import derives_from
from codemods.project.names import is_choice, meanings, qualified
from codemods.project.project import Module
from codemods.project.references import references
from codemods.rule import Trigger
from codemods.syntax.tree import call_of, dotted, last_name

ANY = None
"""The key of triggers that name nothing in particular."""


@cache
def triggers(kind: str) -> dict[Any, list[Trigger]]:
    table = defaultdict(list)
    for trigger in (t for rule in all_rules().values() for t in rule.triggers if t.kind == kind):
        if kind == "method":
            keys = {key.rpartition(".")[2] for key in trigger.keys}
        else:
            keys = set(
                map(canonical, trigger.keys) if kind in ("call", "reference") else trigger.keys
            )
        for key in keys or [ANY]:
            table[key].append(trigger)
    return dict(table)


@cache
def _for(kind: str, name: str) -> list[Trigger]:
    key = canonical(name) if kind in ("call", "reference") else name
    unnamed = triggers(kind).get(ANY, [])
    return triggers(kind).get(key, []) + [t for t in unnamed if t.when is None or t.when(name)]


def subjects(module: Module) -> Iterator[tuple[Trigger, Any]]:
    for trigger in _for("module", ""):
        yield trigger, module
    for reference in references(module):
        for trigger in _for("reference", reference.name):
            yield trigger, reference
    for call in _library_calls(module):
        for trigger in _for("call", call.name or ""):
            yield trigger, call
    yield from _method_calls(module)
    yield from _bound_calls(module)
    yield from _applications(module)
    for name, group in triggers("builtin").items():
        yield from product(group, filter(None, map(call_of, module.reads(name))))
    for name in module.attribute_names:
        if group := _for("attribute", name):
            yield from product(group, module.attributes(name))
    for keyword in _with_options(module.nodes(ast.keyword)):
        for trigger in _for("keyword", keyword.arg or ""):
            yield trigger, keyword
    for cls in module.nodes(ast.ClassDef):
        matching = (
            group for base, group in triggers("subclass").items() if derives_from(cls, base)
        )
        yield from ((t, cls) for t in dict.fromkeys(t for group in matching for t in group))
    for kind, group in triggers("node").items():
        yield from product(group, module.nodes(kind))


def _with_options(keywords: list[ast.keyword]) -> list[ast.keyword]:
    return [*keywords, *(option for k in keywords if not k.arg for option in spread(k))]


def _library_calls(module: Module) -> Iterator[Call]:
    for reference in references(module):
        if (node := call_of(reference.node)) and not is_choice(reference.node):
            yield Call(node, name=reference.name)
        else:
            yield from indirect_calls(reference)
    for node in module.nodes(ast.Call):
        if _makes_own_class(node.func) and (call := Call(node)).name:
            yield call
        for callee in observed(node.func) if module.project.observed else ():
            if name := qualified(callee.node):
                yield IndirectCall(node, name, node.func)


def _makes_own_class(callee: ast.expr) -> bool:
    name = last_name(callee) or ""
    if name == "__init__":
        owner = getattr(callee, "value", None)
        return isinstance(owner, ast.Call) and dotted(owner.func) == "super"
    return name[:1].isupper() and any(isinstance(m, ast.ClassDef) for m in meanings(callee))


@cache
def _common_methods() -> set[str]:
    classes = ("keras.Sequential", "keras.layers.Normalization", MODEL, OPTIMIZER, METRIC, DATASET)
    return {name for cls in classes for snapshot in LEGACY for name in members_of(cls, snapshot)}


def _method_calls(module: Module) -> Iterator[tuple[Trigger, Call]]:
    for node in module.nodes(ast.Call):
        if not isinstance(node.func, ast.Attribute):
            continue
        method, call = node.func.attr, None
        wanted = triggers("method").get(method, [])
        if node.keywords and method in _common_methods():
            wanted = _for("method", method)
        for trigger in wanted if wanted and not qualified(node.func) else []:
            call = call or Call(node)
            if f".{method}" in trigger.keys or _is_method_of(call, trigger.keys):
                yield trigger, call


def _applications(module: Module) -> Iterator[tuple[Trigger, ast.Call]]:
    wanted = {cls: g for cls, g in triggers("application").items() if is_within_reach(module, cls)}
    for node in module.nodes(ast.Call) if wanted else ():
        func = node.func
        is_named = qualified(func) or definition_named(func) or builtin(func)
        if is_named or not (node.args or node.keywords):
            continue
        if classes := list(filter(None, classes_of(func))):
            groups = (
                g for base, g in wanted.items() if any(derives_from(c, base) for c in classes)
            )
            yield from ((t, node) for t in dict.fromkeys(t for group in groups for t in group))


def _bound_calls(module: Module) -> Iterator[tuple[Trigger, Call]]:
    for name in filter(triggers("method").__contains__, module.attribute_names):
        for call in (call for node in module.attributes(name) for call in bound_calls(node)):
            for trigger in _for("method", name):
                if f".{name}" in trigger.keys or _is_method_of(call, trigger.keys):
                    yield trigger, call


def _is_method_of(call: Call, methods: tuple[str, ...]) -> bool:
    owner, _, method = (call.name or "").rpartition(".")
    if method != call.method or not is_class(owner):
        return False
    wanted = (key.rpartition(".")[0] for key in methods if key.endswith(f".{method}"))
    return not methods or any(canonical(cls) in lineage(owner) for cls in wanted)
