"""Finds where a project defines the classes and functions that a model's file names."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

USES_KERAS = re.compile("keras|tensorflow")
TAKES_OBJECTS = re.compile(r"(?i)objects|object_?scope|load_model|model_from_")


class Place(NamedTuple):
    file: str
    expression: str
    is_stated: bool
    """The project passes it as a custom object, so it stands in even for a name of Keras."""


def places_by_name(sources: Mapping[str, str]) -> dict[str, list[Place]]:
    """For each name: what is passed for it, then its definitions, then its imports."""
    ranked: dict[str, list[tuple[int, Place]]] = defaultdict(list)
    for file, text in sources.items():
        with suppress(SyntaxError, ValueError, RecursionError):
            for name, rank, expression in _offered(ast.parse(text * bool(USES_KERAS.search(text)))):
                ranked[name].append((rank, Place(file, expression, rank == 0)))
    return {name: [place for _, place in sorted(set(found))] for name, found in ranked.items()}


def _offered(module: ast.Module) -> Iterator[tuple[str, int, str]]:
    for node in ast.walk(module):
        yield from ((name, 0, ast.unparse(value)) for name, value in _passed(node))
    for statement in module.body:
        if isinstance(statement, ast.ClassDef | ast.FunctionDef):
            calls = (d for d in statement.decorator_list if isinstance(d, ast.Call))
            given = (
                a for call in calls for a in (*call.args[1:], *(k.value for k in call.keywords))
            )
            aliases = [str(a.value) for a in given if isinstance(a, ast.Constant)]
            yield from ((name, 1, statement.name) for name in (statement.name, *aliases))
        elif isinstance(statement, ast.ImportFrom) and not _is_of_keras(statement):
            yield from ((alias.name, 2, alias.asname or alias.name) for alias in statement.names)


def _is_of_keras(statement: ast.ImportFrom) -> bool:
    return (statement.module or "").partition(".")[0] in ("keras", "tensorflow")


def _passed(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """The entries of a dict that goes to `custom_objects`, or into a variable so named."""
    match node:
        case ast.Assign([ast.Subscript(holder, ast.Constant(str(name)))], value):
            yield from [(name, value)] if TAKES_OBJECTS.search(ast.unparse(holder)) else []
            return
        case ast.Assign([taker], value):
            given = [value]
        case ast.Call(taker, args, keywords):
            given = [*args, *(keyword.value for keyword in keywords)]
        case _:
            return
    for value in given:
        match value:
            case ast.Dict(keys, values) if _takes_objects(taker, node):
                pairs = zip(keys, values, strict=True)
                yield from ((str(k.value), v) for k, v in pairs if isinstance(k, ast.Constant))
            case ast.Call(ast.Name("dict"), _, items) if _takes_objects(taker, node):
                yield from ((item.arg, item.value) for item in items if item.arg)


def _takes_objects(taker: ast.expr, node: ast.AST) -> bool:
    keywords = (keyword.arg for keyword in getattr(node, "keywords", ()))
    return "custom_objects" in keywords or bool(TAKES_OBJECTS.search(ast.unparse(taker)))
