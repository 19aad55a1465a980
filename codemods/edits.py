"""The changes that a fix can ask for. They are inert data until `rewrite/` turns them into text."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from codemods.infer.calls import Argument, Call
from codemods.infer.values import Value
from codemods.syntax.tree import function_of


@dataclass(frozen=True)
class Code:
    template: str
    holes: dict[str, "Text"]


@dataclass(frozen=True)
class Quoted:
    """A string literal, written with the file's own quotes."""

    value: str


Text = Code | Quoted | Value | ast.AST | str | Sequence["Text"]
"""New code. A node or value stands for its own source text; a list is joined with commas."""


def code(template: str, **holes: Text) -> Code:
    """Code with `{holes}`. It is indented, quoted and parenthesised to suit where it goes.

    `$tensorflow.ensure_shape` is spelt as the file spells it, and imported if need be. So is
    `$support.Name`, which also copies that definition from `support/` into the project.
    """
    return Code(template, holes)


@dataclass(frozen=True)
class Replace:
    node: ast.AST
    new: Text


@dataclass(frozen=True)
class Insert:
    anchor: ast.AST
    where: Literal["before", "after", "after imports"]
    new: Text


@dataclass(frozen=True)
class InsertItem:
    anchor: ast.expr | ast.keyword
    new: Text


@dataclass(frozen=True)
class Delete:
    node: ast.stmt | ast.alias | ast.expr


@dataclass(frozen=True)
class Rename:
    node: ast.Attribute | ast.FunctionDef | ast.ClassDef | ast.keyword | ast.arg
    name: str


@dataclass(frozen=True)
class ChangeList:
    """Drop and add arguments of a call, or parameters of a function."""

    owner: ast.Call | ast.FunctionDef
    dropped: Sequence[ast.AST] = ()
    added: Sequence[Text] = ()


@dataclass(frozen=True)
class NameArgument:
    node: ast.AST
    name: str


@dataclass(frozen=True)
class Retarget:
    alias: ast.alias
    name: str


@dataclass(frozen=True)
class Provide:
    alias: ast.alias
    path: Path
    name: str


@dataclass(frozen=True)
class Leave:
    manager: ast.expr


@dataclass(frozen=True)
class Comment:
    place: ast.AST
    words: str


Edit = (
    Replace
    | Insert
    | InsertItem
    | Delete
    | Rename
    | ChangeList
    | NameArgument
    | Retarget
    | Provide
    | Leave
    | Comment
)


def _node(target: Value | ast.AST) -> ast.AST:
    return target.node if isinstance(target, Value) else target


def replace(target: Value | ast.AST, new: Text) -> Edit:
    """Put new code in place of an expression or statement. It may hold the old, to wrap it."""
    return Replace(_node(target), new)


def insert_before(place: Value | ast.AST, new: Text) -> Edit:
    """Add statements before the one that holds `place`, and before the comments on top of it."""
    return Insert(_node(place), "before", new)


def insert_after(place: Value | ast.AST, new: Text) -> Edit:
    """Add statements after the one that holds `place`. After a class's last one, add a method."""
    return Insert(_node(place), "after", new)


def insert_item(before: ast.expr | ast.keyword, new: Text) -> Edit:
    """Add an item to a list, on a line of its own if the next one has one."""
    return InsertItem(before, new)


def insert_after_imports(tree: ast.Module, new: Text) -> Edit:
    return Insert(tree, "after imports", new)


def comment(place: Value | ast.AST, words: str) -> Edit:
    """Explain an edit that the next reader might undo. The words stand once in a function."""
    return Comment(_node(place), words)


def delete(node: ast.stmt | ast.alias | ast.expr) -> Edit:
    """Remove a statement, a decorator, or one name from an import."""
    return Delete(node)


def drop_manager(manager: ast.expr) -> Edit:
    """Take a context manager out of its `with`. If it is the only one, the body moves out."""
    return Leave(manager)


def rename(
    node: ast.Attribute | ast.FunctionDef | ast.ClassDef | ast.keyword | ast.arg, name: str
) -> Edit:
    """Change this one occurrence of a name: the last part of an attribute, or a definition's."""
    return Rename(node, name)


def name_argument(argument: Argument, name: str) -> Edit:
    """Pass an argument by this keyword. The positional ones after it must be named too."""
    if isinstance(argument.written, ast.keyword):
        return Rename(argument.written, name)
    return NameArgument(argument.node, name)


def drop_argument(argument: Argument) -> Edit:
    return ChangeList(argument.call.node, dropped=[argument.written])


def add_argument(call: Call, name: str | None, value: Text) -> Edit:
    """Add an argument at the end, by keyword unless the name is None."""
    return ChangeList(call.node, added=[keyword(name, value) if name else value])


def add_parameter(function: ast.FunctionDef, parameter: str) -> Edit:
    """Add a parameter such as `training=None` at the end, but before `**kwargs`."""
    return ChangeList(function, added=[parameter])


def drop_parameter(parameter: ast.arg) -> Edit:
    function = function_of(parameter)
    assert isinstance(function, ast.FunctionDef)
    return ChangeList(function, dropped=[parameter])


def retarget_import(alias: ast.alias, name: str) -> Edit:
    """Import something else under the same local name. For a star import, name the module."""
    return Retarget(alias, name)


def provide_support(alias: ast.alias, path: Path, name: str) -> Edit:
    """Put a definition from `support/` into the support module that an import asks for."""
    return Provide(alias, path, name)


def keyword(name: str, value: Text) -> Code:
    """The text `name=value`, for a list of arguments."""
    return code(f"{name}={{value}}", value=value)
