"""The names under which rules ask the value model."""

import ast

from codemods.analysis.infer.attributes import attribute
from codemods.analysis.infer.callees import callees, constructors, functions, project_class
from codemods.analysis.infer.callers import callers
from codemods.analysis.infer.solver import infer, search, sources
from codemods.analysis.values import Value

__all__ = [
    "attribute",
    "callees",
    "callers",
    "constructors",
    "functions",
    "origin",
    "origins",
    "project_class",
    "search",
    "sources",
]


def origins(value: Value | ast.AST) -> tuple[Value, ...]:
    return infer(value)[:]


def origin(value: Value | ast.AST) -> Value | None:
    return infer(value).only
