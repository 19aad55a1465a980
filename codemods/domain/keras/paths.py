"""What a file name looks like, however the program puts it together."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from codemods.infer import infer
from codemods.infer.constants import constant
from codemods.infer.models.injected import DEFINE, option_values
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.syntax.implied import Each
from codemods.syntax.tree import last_name, module_of

ANY = "\0"
"""Stands for text that is not known."""
PLAIN = "\1"
"""Stands for a number, a date or a folder's name, which has no extension."""
FIELD = re.compile(r"\{[^{}]*\}|%(?:\(\w+\))?[-+ #0-9.]*[sdif]")
JOINING = ("join", "joinpath", "Path", "PurePath")
SAME_PATH = {
    *("str", "fspath", "abspath", "realpath", "normpath", "expanduser", "resolve"),
    *("absolute", "as_posix"),
}
PLAIN_RESULTS = {
    *("mkdtemp", "TemporaryDirectory", "gettempdir", "dirname", "getcwd", "strftime"),
    *("int", "len", "time"),
}
CARRIED_OVER = "carried_over"
"""Support code that gives the name of a file, or of what `convert` made of it."""
NO_PATH = (None, False, "")
MAX_DEPTH, MAX_SPELLINGS = 10, 16


class Spelling(NamedTuple):
    """One thing that a path may be."""

    text: str
    last_hole: str = ""
    """The name of what the path ends with, where that is not known."""

    @property
    def name(self) -> str:
        return self.text.rstrip("/").rpartition("/")[2]

    @property
    def is_open(self) -> bool:
        """Whether nothing can be said about the extension."""
        return self.text.endswith(ANY) and (self.name == ANY or self.name.endswith(f".{ANY}"))

    def __str__(self) -> str:
        return re.sub(f"[{ANY}{PLAIN}]+", "*", self.text)

    def may_be(self, other: "Spelling") -> bool:
        """Whether both may name one file. Unknown names match only where they are spelt alike."""
        if self.is_open or other.is_open:
            return self.is_open and other.is_open and self.last_hole == other.last_hole
        if any(not name.strip(ANY + PLAIN) for name in (self.name, other.name)):
            return (self.text, self.last_hole) == (other.text, other.last_hole)
        return _end_alike(self.text, other.text)


@cache
def _end_alike(first: str, second: str) -> bool:
    """Whether the file's name and its folder can be the same in both paths."""
    mine, theirs = (re.split(r"/+", text.rstrip("/"))[::-1] for text in (first, second))
    known = (pair for pair in zip(mine, theirs, strict=False) if {".", ".."}.isdisjoint(pair))
    same_kind = _extension(mine[0]) == _extension(theirs[0])
    return same_kind and all(_overlap(*pair) for pair in islice(known, 2))


def _extension(name: str) -> str:
    found = re.search(r"(\.weights)?\.[A-Za-z]\w*$", name)
    return found[0] if found else ""


@cache
def _overlap(first: str, second: str) -> bool:
    """Whether some text fits both patterns."""
    if first[:1] in (ANY, PLAIN):
        return _overlap(first[1:], second) or (bool(second) and _overlap(first, second[1:]))
    if second[:1] in (ANY, PLAIN):
        return _overlap(second, first)
    return first[:1] == second[:1] and (not first or _overlap(first[1:], second[1:]))


def spellings(path: Value, depth: int = 0) -> list[Spelling]:
    return _spellings(Value(path.node, path.frame), depth)


@memoized
def _spellings(path: Value, depth: int) -> list[Spelling]:
    match path.node:
        case ast.Call(func, [given]) if str(last_name(func)).endswith(CARRIED_OVER):
            return spellings(path.at(given), depth)
    made = (found for found in infer(path) if repr(constant(found)) not in ("None", "False"))
    found = (s for value in made for s in (_spelt(value, depth + 1) if depth < MAX_DEPTH else []))
    return list(islice(dict.fromkeys(found), MAX_SPELLINGS)) or [_unknown(path.node)]


def _unknown(node: ast.AST, mark: str = ANY) -> Spelling:
    name = getattr(node, "arg", None) or last_name(node) or ast.dump(node)
    return Spelling(mark, last_hole=name)


def _spelt(value: Value, depth: int) -> Iterable[Spelling]:
    def parts(nodes: Iterable[ast.AST]) -> list[list[Spelling]]:
        return [spellings(value.at(node), depth) for node in nodes]

    match value.node:
        case ast.Constant(value=str() as text):
            return [Spelling(FIELD.sub(_hole, text.replace("\\", "/")))]
        case ast.Constant(value=int() as number):
            return [Spelling(str(number))]
        case ast.JoinedStr(values=pieces):
            return _joined(parts(pieces))
        case ast.FormattedValue(value=inner, format_spec=spec):
            return [_unknown(inner, PLAIN)] if spec else parts([inner])[0]
        case ast.BinOp(left=left, op=ast.Add() | ast.Div() as op, right=right):
            return _joined(parts([left, right]), "/" if isinstance(op, ast.Div) else "")
        case ast.BinOp(left=left, op=ast.Mod(), right=right):
            return _filled(parts([left])[0], parts(getattr(right, "elts", [right])))
        case ast.Call(func=ast.Attribute(value=template, attr="format"), args=args):
            return _filled(parts([template])[0], parts(args))
        case ast.Call(func=func, args=args):
            owner = [func.value] if isinstance(func, ast.Attribute) and not qualified(func) else []
            if last_name(func) in JOINING and not (owner and last_name(func) == "join"):
                return _joined(parts([*owner, *args]), "/")
            if last_name(func) in SAME_PATH and (owner or args):
                return parts([*owner, *args])[0]
            if last_name(func) in PLAIN_RESULTS:
                return [_unknown(value.node, PLAIN)]
        case Each(value=ast.Call(func=ast.Name("range"))):
            return [Spelling(PLAIN)]
        case ast.Attribute(attr=name) if defaults := _option_defaults(module_of(value.node), name):
            return [found for default in defaults for found in spellings(default, depth)]
    return [_unknown(value.node)]


def _hole(field: re.Match[str]) -> str:
    return PLAIN if re.search(r":|epoch|^%.*[dif]$", field[0]) else ANY


def _joined(parts: Sequence[list[Spelling]], separator: str = "") -> list[Spelling]:
    combinations = islice(product(*parts), MAX_SPELLINGS) if parts else []
    return [c[-1]._replace(text=separator.join(s.text for s in c)) for c in combinations]


def _filled(templates: list[Spelling], values: list[list[Spelling]]) -> Iterator[Spelling]:
    """A template's fields are filled in where each is one known text."""
    for template in templates:
        pieces = re.split(f"([{ANY}{PLAIN}])", template.text)
        if len(pieces[1::2]) != len(values) or any(len(found) > 1 for found in values):
            yield template
            continue
        for place, (found,) in enumerate(values):
            pieces[2 * place + 1] = found.text if pieces[2 * place + 1] == ANY else PLAIN
        last = values[-1][0] if values and template.text.endswith(ANY) else template
        yield last._replace(text="".join(pieces))


def _option_defaults(near: Module, name: str) -> list[Value]:
    """A command line option is taken to name files like those that the code shows for it."""
    shown = option_values(near, name) or option_values(near, name, DEFINE)
    return [value for value in shown if constant(value) not in NO_PATH]
