"""Inserts and deletes whole statements."""

import ast
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from codemods.project.project import Module
from codemods.rewrite.style import (
    INDENTATION,
    indent_unit,
    indentation_at,
    line_end,
    line_start,
    run_end,
    shifted,
    statement_start,
)
from codemods.sources.source import Splice
from codemods.sources.tokens import comments_in
from codemods.syntax.tree import (
    ancestors,
    block_of,
    module_of,
    parent,
    position,
    span,
    statement_of,
    text_of,
)

DEFINITION = re.compile(r"(?m)^(def |class |@)")
SEMICOLON = re.compile(r"(?:[ \t\f]|\\\n)*;(?:[ \t\f]|\\\n)*")
NEWLINES = re.compile("\n*")
FOR_TOOLS = re.compile(r"#\s*(noqa|pylint|type:|pyright|isort)")


class SharedLine(Exception):
    """A statement shares its line, as in `if x: y()`, so none can be put beside it yet."""

    def __init__(self, statement: ast.stmt) -> None:
        self.statement = statement


def changed_list(
    owner: ast.AST | list[ast.stmt], dropped: Collection[ast.AST] = (), added: Sequence[str] = ()
) -> list[Splice]:
    from codemods.rewrite.lists import Items

    return Items(owner).changed(dropped, added)


def has_own_lines(statement: ast.stmt) -> bool:
    text, end = module_of(statement).source.text, span(statement)[1]
    rest = text[end : line_end(text, end)].strip(" \t\f;")
    return _starts_line(statement) and rest[:1] in ("", "#")


def _starts_line(statement: ast.stmt) -> bool:
    text, start = module_of(statement).source.text, statement_start(statement)
    return not text[line_start(text, start) : start].strip()


def _lines_of(block: list[ast.stmt]) -> list[list[ast.stmt]]:
    """The statements of a block, with those that semicolons join in one list."""
    text, lines = module_of(block[0]).source.text, [[block[0]]]
    for first, second in pairwise(block):
        if not SEMICOLON.fullmatch(text, span(first)[1], span(second)[0]):
            lines.append([])
        lines[-1].append(second)
    return lines


def indentation_of(statement: ast.stmt) -> str:
    if not has_own_lines(statement):
        raise SharedLine(statement)
    return indentation_at(module_of(statement).source.text, statement_start(statement))


def _gap(new: str, indentation: str, beside: ast.stmt) -> str:
    """The blank lines that set definitions apart."""
    is_definition = isinstance(beside, ast.FunctionDef | ast.ClassDef) or DEFINITION.match(new)
    return "" if not is_definition else "\n" if indentation else "\n\n"


def _top_of(statement: ast.stmt) -> int:
    """The start of the statement's line, or of the comments right on top of it."""
    text, block = module_of(statement).source.text, block_of(statement)
    start = line_start(text, statement_start(statement))
    index = bisect_left(block, position(statement), key=position)
    if not index and isinstance(parent(statement), ast.Module):
        return start  # The comments here are the file's.
    floor = span(block[index - 1])[1] if index else 0
    while (above := line_start(text, start - 1)) > floor and text[above:start].lstrip()[:1] == "#":
        start = above
    return start


def insertion_before(statement: ast.stmt, new: str) -> Splice:
    text, indentation = module_of(statement).source.text, indentation_of(statement)
    start, gap = _top_of(statement), _gap(new, indentation, statement)
    is_crowded = statement is not block_of(statement)[0] and not text.endswith(f"\n{gap}", 0, start)
    lead = gap[text.endswith("\n\n", 0, start) :] if is_crowded and DEFINITION.match(new) else ""
    return Splice(start, start, f"{lead}{indentation}{new}\n{gap}")


def insertion_after(statement: ast.stmt, new: str) -> Splice:
    text, indentation = module_of(statement).source.text, indentation_of(statement)
    end = line_end(text, span(statement)[1])
    return Splice(end, end, f"\n{_gap(new, indentation, statement)}{indentation}{new}")


def deletions(gone: set[ast.stmt]) -> Iterator[tuple[ast.stmt, list[Splice]]]:
    """For each line that loses statements, its first statement and the splices."""
    for block in {id(block): block for block in map(block_of, gone)}.values():
        is_emptied = gone.issuperset(block) and not isinstance(parent(block[0]), ast.Module)
        for line in (line for line in _lines_of(block) if not gone.isdisjoint(line)):
            start, end = statement_start(line[0]), span(line[-1])[1]
            if not gone.issuperset(line):
                yield line[0], changed_list(line, gone.intersection(line))
            elif not _starts_line(line[0]) or (is_emptied and line[-1] is block[-1]):
                yield line[0], [Splice(start, end, "pass")]
            else:
                yield line[0], [_lines_removed(module_of(line[0]).source.text, start, end)]


def _lines_removed(text: str, start: int, end: int) -> Splice:
    """Lines that stood alone between blank lines take the smaller gap with them."""
    start, end = line_start(text, start), line_end(text, end) + 1
    top = start
    while text.endswith("\n\n", 0, top):
        top -= 1
    if end >= len(text):
        return Splice(top, len(text), "")
    below = run_end(NEWLINES, text, end) - end
    return Splice(start, end + (min(start - top, below) if start else below), "")


def without_manager(manager: ast.expr) -> list[Splice]:
    block = statement_of(manager)
    assert isinstance(block, ast.With)
    if len(block.items) > 1:
        return changed_list(block, [manager])
    text, (start, end) = module_of(block).source.text, span(block)
    first = statement_start(block.body[0])
    old, new = indentation_at(text, first), indentation_at(text, start)
    if _starts_line(block.body[0]):
        first = run_end(INDENTATION, text, _top_of(block.body[0]))
    return [Splice(start, end, shifted(text[first:end], old, new))]


def comments_lost(
    statement: ast.stmt, splices: list[Splice], is_gone: bool = False
) -> list[Splice]:
    """Put above the statement the comments that these splices remove.

    Those that only tell a tool about code that is gone go with it.
    """
    text = module_of(statement).source.text
    removed = [comment for s in splices for comment in comments_in(text[s.start : s.end])]
    written = {comment for s in splices for comment in comments_in(s.text)} if removed else set()
    lost = [c for c in removed if c not in written and not (is_gone and FOR_TOOLS.match(c))]
    if not lost:
        return []
    start = line_start(text, statement_start(statement))
    return [Splice(start, start, "".join(f"{indentation_at(text, start)}{c}\n" for c in lost))]


def comment_above(place: ast.AST, home: ast.AST, comment: str) -> Splice | None:
    """On the nearest line that can take one, unless `home` has it already."""
    source, outwards = module_of(place).source, [place, *ancestors(place)]
    strings = [at for at, node in enumerate(outwards) if isinstance(node, ast.JoinedStr)]
    text = source.text
    for node in outwards[max(strings, default=0) :]:
        if not isinstance(node, ast.stmt | ast.expr | ast.keyword):
            continue
        first = statement_start(node) if isinstance(node, ast.stmt) else span(node)[0]
        start = line_start(text, first)
        if not text[start:first].strip() and not text.endswith("\\\n", 0, start):
            said = text[line_start(text, max(start - 1, 0)) : start] + text_of(home)
            splice = Splice(start, start, f"{text[start:first]}{comment}\n")
            return splice if comment not in said and source.can_take(splice) else None
    return None


def header_imports(module: Module) -> list[ast.Import | ast.ImportFrom]:
    """The run of imports at the top, with only a docstring and settings like `sys.path` between."""
    found: list[ast.Import | ast.ImportFrom] = []
    for statement in module.tree.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            found.append(statement)
        elif not _is_preamble(statement):
            break
    return found


def _is_preamble(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        return True
    is_simple = isinstance(statement, ast.Expr | ast.Assign)
    return is_simple and bool(
        re.match(r"(os|sys|warnings|matplotlib|mpl)\.|__\w+__", text_of(statement))
    )


def insertion_at_top(module: Module, new: str) -> Splice:
    """Put a statement after the imports, or after the docstring if there are none."""
    imports, body = header_imports(module), module.tree.body
    if imports or ast.get_docstring(module.tree) is not None:
        end = line_end(module.source.text, span(imports[-1] if imports else body[0])[1])
        return Splice(end, end, f"\n\n{new}")
    start = line_start(module.source.text, statement_start(body[0]))
    return Splice(start, start, f"{new}\n\n")


def unfolded(statement: ast.stmt) -> list[Splice]:
    """Give a line each to the statements of `if x: a(); b()`."""
    module, block = module_of(statement), block_of(statement)
    text, start = module.source.text, span(block[0])[0]
    indentation = indentation_at(text, start)
    gaps = [(span(a)[1], span(b)[0]) for line in _lines_of(block) for a, b in pairwise(line)]
    if not _starts_line(block[0]):
        indentation = indentation_at(text, span(parent(statement) or statement)[0])
        indentation += indent_unit(module)
        gaps.append((text.rindex(":", 0, start) + 1, start))
    return [Splice(*gap, f"\n{indentation}") for gap in gaps]


def comment_at_top(module: Module, comment: str) -> Splice:
    """Put a comment above the first import, clear of a shebang, a coding line or a docstring."""
    first = next(iter(header_imports(module)), module.tree.body[0])
    start = line_start(module.source.text, statement_start(first))
    return Splice(start, start, f"{comment}\n")
