"""`# tfmod: ignore[rule]` comments, and the code that each covers."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from codemods.project.project import Module
from codemods.project.queries import query
from codemods.rewrite.style import line_start, statement_start
from codemods.sources.tokens import TOKEN
from codemods.syntax.tree import span, walk

COMMENT = re.compile(r"#\s*tfmod\s*:\s*ignore\b\s*(?:\[([^\]]*)\]?)?")
ALL = "*"


@dataclass(frozen=True)
class Suppression:
    offset: int
    rule: str
    start: int
    end: int

    def covers(self, rule: str, offset: int) -> bool:
        return self.rule in (rule, ALL) and self.start <= offset < self.end


@query
def suppressions(module: Module) -> list[Suppression]:
    text = module.source.text
    if not COMMENT.search(text):
        return []
    statements = walk(module.tree, ast.stmt)
    extents = [_extent(statement) for statement in statements]
    code = (statement_start(s) for s in statements if not _is_inert(s))
    return list(_in_comments(text, extents, next(code, len(text))))


def _in_comments(
    text: str, extents: list[tuple[int, int]], first_code: int
) -> Iterator[Suppression]:
    for token in TOKEN.finditer(text):
        if not token["comment"] or not (comment := COMMENT.search(token[0])):
            continue
        at = token.start()
        index = bisect_right(extents, (at, 0))
        is_alone = not text[line_start(text, at) : at].strip()
        if at < first_code:
            extent = 0, len(text)
        elif is_alone and extents[index - 1][1] < at:
            extent = extents[index] if index < len(extents) else (at, at)
        else:
            extent = (
                min(extents[index - 1][0], line_start(text, at)),
                max(extents[index - 1][1], at),
            )
        rules = [ALL] if comment[1] is None else comment[1].replace(",", " ").split()
        yield from (Suppression(at, rule, *extent) for rule in rules)


def _extent(statement: ast.stmt) -> tuple[int, int]:
    """Of a statement with a body, only the header."""
    body = getattr(statement, "body", None)
    if not body:
        return span(statement)
    header = [
        n
        for n in ast.iter_child_nodes(statement)
        if not isinstance(n, ast.stmt | ast.ExceptHandler)
    ]
    ends = [span(n)[1] for n in walk(header, ast.expr, ast.arg)]
    return statement_start(statement), max([span(statement)[0] + 1, *ends])


def _is_inert(statement: ast.stmt) -> bool:
    """A docstring, or what stands for a notebook's magics."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
