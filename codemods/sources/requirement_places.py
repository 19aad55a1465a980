"""Tells a requirement from other text that names a package, such as a description or a test."""

import ast
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator

from codemods.sources.notebook import Notebook
from codemods.sources.parsing import parse
from codemods.sources.source import Source, Unreadable

LISTS_PACKAGES = re.compile(r"requir|depend|deps|extras|^(dev-)?packages")
SECTION = re.compile(r"(?m)^[ \t\ufeff]*\[+([\w. \"'-]+)\]+[ \t]*(?:#.*)?$")
KEY = re.compile(r"(?m)^[ \t\ufeff]*[\"']?([\w.-]+)[\"']?[ \t]*(?:=(?!=)|:)")
TOP_KEY = re.compile(r"(?m)^\ufeff?([\w-]+):")
OPENS_ENTRY = re.compile(r"(?:^|[\"'=\[,]|^\s*-|::)[\s\ufeff]*$")
CLOSES_ENTRY = re.compile(r"[ \t)]*(?:$|[\"'](?![\"']?[ \t]*=)|[;,#\\\]]|--)")
GROWS = ("append", "extend", "insert", "add", "update")
Test = Callable[[int, int], bool]


def requirement_test(source: Source) -> Test:
    """A test of whether a span of the text is a whole entry in a list of requirements."""
    if isinstance(source, Notebook):
        return lambda start, _: _is_command(source, start)
    is_listed = _listing_test(source)
    return lambda start, end: is_listed(start) and is_whole_entry(source, start, end)


def is_whole_entry(source: Source, start: int, end: int) -> bool:
    line, column = source.line_at(start), source.place(start).column - 1
    before = line[max(column - 200, 0) : column]
    if source.path.suffix in (".txt", ".in", ".pip") and before.strip(" \t\ufeff"):
        return False
    return bool(OPENS_ENTRY.search(before) and CLOSES_ENTRY.match(line, column + end - start))


def _is_command(notebook: Notebook, offset: int) -> bool:
    cell = notebook.cell_at(offset)
    return cell.code[offset - cell.start] != cell.python[offset - cell.start]


def _listing_test(source: Source) -> Callable[[int], bool]:
    path, text = source.path, source.text
    if path.suffix == ".py":
        spans = list(_requirement_strings(source))
        return lambda offset: any(start <= offset < end for start, end in spans)
    if path.suffix in (".yml", ".yaml"):
        top_key = _last_match(TOP_KEY, text)
        return lambda offset: top_key(offset) == "dependencies"
    if path.suffix in (".toml", ".cfg") or path.name == "Pipfile":
        names = _last_match(SECTION, text), _last_match(KEY, text)
        return lambda offset: any(LISTS_PACKAGES.search(name(offset)) for name in names)
    return lambda _: path.suffix in (".txt", ".in", ".pip")


def _last_match(pattern: re.Pattern[str], text: str) -> Callable[[int], str]:
    matches = list(pattern.finditer(text))
    starts, names = [match.start() for match in matches], ["", *(match[1] for match in matches)]
    return lambda offset: names[bisect_right(starts, offset)]


def _requirement_strings(source: Source) -> Iterator[tuple[int, int]]:
    """The strings of a setup.py that end up in `install_requires` and its kin."""
    try:
        given = _values_by_name(parse(source))
    except Unreadable:
        return
    wanted = [name for name in given if re.fullmatch(r"\w+_requires?", name)]
    pending = [value for name in wanted for value in given.pop(name)]
    while pending:
        match node := pending.pop():
            case ast.Constant(str(), end_lineno=int(line), end_col_offset=int(column)):
                yield source.offset(node.lineno, node.col_offset), source.offset(line, column)
            case ast.Name(name):
                pending += given.pop(name, [])
            case _:
                pending += _parts(node)


def _values_by_name(tree: ast.AST) -> dict[str, list[ast.expr]]:
    given: dict[str, list[ast.expr]] = defaultdict(list)
    for node in ast.walk(tree):
        match node:
            case ast.keyword(str(name), value):
                given[name].append(value)
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    given[repr(getattr(key, "value", None)).strip("'")].append(value)
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                given[_name_of(target)].append(value)
            case ast.AugAssign(target, _, value):
                given[_name_of(target)] += _unless_joined([value])
            case ast.Call(ast.Attribute(target, method), arguments) if method in GROWS:
                given[_name_of(target)] += arguments
            case ast.FunctionDef(name):
                returns = (inner for inner in ast.walk(node) if isinstance(inner, ast.Return))
                given[name] += filter(None, (inner.value for inner in returns))
    return given


def _name_of(target: ast.expr) -> str:
    match target:
        case ast.Subscript(_, ast.Constant(str(key))) if "_require" in key:
            return key
        case ast.Subscript(container):
            return _name_of(container)
    return getattr(target, "id", "")


def _parts(node: ast.expr) -> list[ast.expr]:
    """The parts of an expression that become part of its value."""
    match node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(_, items):
            return items
        case ast.IfExp(_, first, second):
            return [first, second]
        case ast.BinOp(first, _, second):
            return _unless_joined([first, second])
        case ast.Starred(whole) | ast.Subscript(whole):
            return [whole]
        case ast.Call(ast.Attribute(whole, "split" | "splitlines" | "strip" | "values")):
            return [whole]
        case ast.Call(ast.Name("list" | "dict" | "sorted" | "tuple"), arguments, keywords):
            return [*arguments, *(keyword.value for keyword in keywords)]
        case ast.Call(ast.Name() as function):
            return [function]
    return []


def _unless_joined(operands: list[ast.expr]) -> list[ast.expr]:
    """A string that is added to something is only a piece of a requirement."""
    return [] if any(isinstance(o, ast.Constant | ast.JoinedStr) for o in operands) else operands
