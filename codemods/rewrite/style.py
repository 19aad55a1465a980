"""How a file lays out its code, so that new code can do the same."""

import ast
import re
from functools import lru_cache

from codemods.project.project import Module
from codemods.sources.tokens import TOKEN
from codemods.syntax.tree import module_of, span

INDENTATION = re.compile(r"[ \t]*")


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    """The offset of the line's newline, or of the end of the text."""
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def indentation_at(text: str, offset: int) -> str:
    start = line_start(text, offset)
    return text[start : run_end(INDENTATION, text, start)]


def run_end(pattern: re.Pattern[str], text: str, offset: int) -> int:
    run = pattern.match(text, offset)
    return run.end() if run else offset


def statement_start(statement: ast.AST) -> int:
    """Where a statement begins, its decorators included."""
    decorators = getattr(statement, "decorator_list", None)
    if not decorators:
        return span(statement)[0]
    return module_of(statement).source.text.rindex("@", 0, span(decorators[0])[0])


def name_span(node: ast.AST) -> tuple[int, int]:
    start, end = span(node)
    if isinstance(node, ast.Attribute):
        return end - len(node.attr), end
    found = re.compile(r"(?:(?:def|class)[\s\\]+)?(\w+)").match(module_of(node).source.text, start)
    assert found
    return found.span(1)


def shifted(code: str, old: str, new: str) -> str:
    """Change the indentation of every line but the first, except inside strings."""
    if old == new:
        return code
    lines = re.compile(f"{TOKEN.pattern}|(?P<line>\n{re.escape(old)}(?=[^\n]))")
    return lines.sub(lambda found: f"\n{new}" if found["line"] else found[0], code)


@lru_cache(maxsize=8)
def indent_unit(module: Module) -> str:
    for statement in module.tree.body:
        body = getattr(statement, "body", None)
        if body and (unit := indentation_at(module.source.text, span(body[0])[0])):
            return unit
    return "    "


@lru_cache(maxsize=8)
def quote(module: Module) -> str:
    strings = [m[0] for m in TOKEN.finditer(module.source.text) if m["string"]]
    marks = [string[0] for string in strings if string[:3] not in ("'''", '"""')]
    return "'" if marks.count("'") > marks.count('"') else '"'
