"""Dataclasses and named tuples, whose constructor is implied by their fields."""

import ast
from typing import NamedTuple

from codemods.infer.callees import project_class
from codemods.infer.keys import key_of
from codemods.infer.solver import infer
from codemods.infer.values import Value
from codemods.project.classes import find_method, own_ancestry
from codemods.project.names import qualified
from codemods.project.records import fields_of
from codemods.syntax.tree import parent

FACTORIES = ("collections.namedtuple", "typing.NamedTuple", "dataclasses.make_dataclass")


class Record(NamedTuple):
    kind: type
    fields: dict[str, Value | None]
    """In the constructor's order, each with its default."""


def record_fields(call: Value) -> Record | None:
    """The record that a call makes, if it does."""
    assert isinstance(call.node, ast.Call)
    if qualified(call.node.func):
        return None
    makers = [call.at(call.node.func)]
    if cls := project_class(call):
        if fields := fields_of(cls):
            defaults = {
                name: getattr(parent(field), "value", None) for name, field in fields.items()
            }
            return Record(object, {name: node and Value(node) for name, node in defaults.items()})
        if find_method(cls, "__new__"):
            return None
        makers = [Value(base) for owner in own_ancestry(cls) for base in owner.bases]
    return next(
        filter(None, (declared_record(origin) for maker in makers for origin in infer(maker))), None
    )


def declared_record(factory: Value) -> Record | None:
    """The fields that a call like `namedtuple(...)` declares."""
    match factory.node:
        case ast.Call(func, [_, names, *_], keywords) if qualified(func) in FACTORIES:
            fields = _names(factory.at(names))
            given = (factory.at(keyword.value) for keyword in keywords if keyword.arg == "defaults")
            defaults = [*_written_items(next(given, None))]
            padded = [None] * (len(fields) - len(defaults)) + defaults
            return Record(object, dict(zip(fields, padded, strict=False))) if fields else None
    return None


def _names(names: Value) -> list[str]:
    if isinstance(text := key_of(names), str):
        return text.replace(",", " ").split()
    found = [
        key_of(name.item(0) if isinstance(name.node, ast.Tuple) else name)
        for name in _written_items(names)
    ]
    return [name for name in found if isinstance(name, str)] if None not in found else []


def _written_items(listed: Value | None) -> list[Value]:
    only = infer(listed).only if listed else None
    return [only.at(item) for item in getattr(only.node, "elts", [])] if only else []
