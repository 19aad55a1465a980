"""Takes the type hints out of support code as it is copied. Most are `Any`, and say nothing."""

import ast
import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import cast

from codemods.project.project import Module, Project
from codemods.project.support_code.marks import without_hints
from codemods.sources.source import Source, Splice
from codemods.syntax.tree import function_of, span

WIDTH = 100


def untyped(definition: str) -> str:
    return edited(definition, _hints)


def edited(definition: str, splices: Callable[[Module], Iterable[Splice]]) -> str:
    source = Source(Path("definition.py").absolute(), definition.encode())
    module = Module(source, Project(source.path.parent, {source.path: source}))
    return source.edited(splices(module)).text


def _hints(module: Module) -> Iterator[Splice]:
    """The fields of a named tuple keep theirs, which make them fields."""
    for function in module.nodes(ast.FunctionDef):
        if function.returns:
            yield Splice(span(function)[0], span(function.returns)[1], _head(function))
    for statement in module.nodes(ast.AnnAssign):
        if statement.value and function_of(statement):
            yield Splice(span(statement.target)[1], span(statement.annotation)[1], "")


def _head(function: ast.FunctionDef) -> str:
    bare = cast(ast.FunctionDef, without_hints(function))
    parameters, indent = ast.unparse(bare.args).replace("'", '"'), " " * function.col_offset
    if len(f"{indent}def {function.name}({parameters}):") <= WIDTH:
        return f"def {function.name}({parameters})"
    inner = f"{indent}    "
    lines = textwrap.fill(parameters, WIDTH, initial_indent=inner, subsequent_indent=inner)
    return f"def {function.name}(\n{lines}\n{indent})"
