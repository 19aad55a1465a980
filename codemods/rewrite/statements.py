"""Inserts and deletes whole statements."""

import ast
import re
from itertools import pairwise

from codemods.analysis.project import Module
from codemods.analysis.tree import block_of, module_of, parent, span, statement_of, text_of
from codemods.rewrite.style import (
    indent_unit,
    indentation_at,
    line_end,
    line_start,
    shifted,
    statement_start,
)
from codemods.sources.source import Splice

DEFINITION = re.compile(r"(?m)^(def |class |@)")
COLON = re.compile(r"#.*|:")


class SharedLine(Exception):
    """A statement shares its line, as in `if x: y()`, so none can be put beside it yet."""

    def __init__(self, statement: ast.stmt) -> None:
        self.statement = statement


def has_own_lines(statement: ast.stmt) -> bool:
    text, start, end = (
        module_of(statement).source.text,
        statement_start(statement),
        span(statement)[1],
    )
    rest = text[end : line_end(text, end)].strip(" \t\f;")
    return not text[line_start(text, start) : start].strip() and rest[:1] in ("", "#")


def indentation_of(statement: ast.stmt) -> str:
    if not has_own_lines(statement):
        raise SharedLine(statement)
    return indentation_at(module_of(statement).source.text, statement_start(statement))


def _gap(new: str, indentation: str, beside: ast.stmt) -> str:
    """The blank lines that set definitions apart."""
    is_definition = isinstance(beside, ast.FunctionDef | ast.ClassDef) or DEFINITION.match(new)
    return "" if not is_definition else "\n" if indentation else "\n\n"


def insertion_before(statement: ast.stmt, new: str) -> Splice:
    text, indentation = module_of(statement).source.text, indentation_of(statement)
    start = line_start(text, statement_start(statement))
    block = block_of(statement)
    index = block.index(statement)
    floor = (
        span(block[index - 1])[1]
        if index
        else start
        if isinstance(parent(statement), ast.Module)
        else 0
    )
    while start > floor + 1 and text[
        (above := line_start(text, start - 1)) : start
    ].lstrip().startswith("#"):
        if above <= floor:
            break
        start = above
    gap = _gap(new, indentation, statement)
    is_crowded = DEFINITION.match(new) and index and not text.endswith(f"\n{gap}", 0, start)
    lead = gap[text.endswith("\n\n", 0, start) :] if is_crowded else ""
    return Splice(start, start, f"{lead}{indentation}{new}\n{gap}")


def insertion_after(statement: ast.stmt, new: str) -> Splice:
    text, indentation = module_of(statement).source.text, indentation_of(statement)
    end = line_end(text, span(statement)[1])
    return Splice(end, end, f"\n{_gap(new, indentation, statement)}{indentation}{new}")


def deletion(statement: ast.stmt, also_deleted: set[ast.AST]) -> Splice:
    text, (start, end) = module_of(statement).source.text, span(statement)
    block = block_of(statement)
    empties_block = also_deleted.issuperset(block) and not isinstance(parent(statement), ast.Module)
    if not has_own_lines(statement) or (empties_block and statement is block[-1]):
        following = re.match(r"[ \t]*;[ \t]*(?=[^\s#])", text[end : line_end(text, end)])
        if following:
            return Splice(start, end + following.end(), "")
        head = text[line_start(text, start) : start].rstrip()
        if head.endswith(";") and not empties_block:
            return Splice(line_start(text, start) + len(head[:-1].rstrip()), end, "")
        return Splice(start, end, "pass")
    start, end = line_start(text, statement_start(statement)), line_end(text, end) + 1
    # A statement that stood alone between blank lines takes the smaller gap with it.
    above = start - len(text[:start].rstrip("\n")) - 1 if start else len(text)
    below = len(text[end:]) - len(text[end:].lstrip("\n"))
    if end >= len(text):
        return Splice(start - max(min(above, start), 0) * (start > 0), min(end, len(text)), "")
    return Splice(start, end + max(min(above, below), 0), "")


def without_manager(manager: ast.expr) -> Splice:
    block = statement_of(manager)
    assert isinstance(block, ast.With)
    text, (start, end) = module_of(block).source.text, span(block)
    spans = [
        (span(i.context_expr)[0], span(i.optional_vars or i.context_expr)[1]) for i in block.items
    ]
    place = [item.context_expr for item in block.items].index(manager)
    if place:
        return Splice(spans[place - 1][1], spans[place][1], "")
    if spans[1:]:
        return Splice(spans[0][0], spans[1][0], "")
    first = statement_start(block.body[0])
    if not text[line_start(text, first) : first].strip():
        # Comments above the first statement belong to the body too.
        colon = next(t.end() for t in COLON.finditer(text, spans[0][1]) if t[0] == ":")
        rest = text[line_end(text, colon) :]
        first = len(text) - len(rest.lstrip())
    old = indentation_at(text, statement_start(block.body[0]))
    return Splice(start, end, shifted(text[first:end], old, indentation_at(text, start)))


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
    indentation, splices = indentation_at(text, start), []
    if header := text[line_start(text, start) : start].strip() and text[:start].rstrip():
        indentation += indent_unit(module)
        splices.append(Splice(len(header), start, f"\n{indentation}"))
    for first, second in pairwise(block):
        if first.end_lineno == second.lineno:
            splices.append(Splice(span(first)[1], span(second)[0], f"\n{indentation}"))
    return splices


def comment_at_top(module: Module, comment: str) -> Splice:
    """Put a comment above the first import, clear of a shebang, a coding line or a docstring."""
    first = next(iter(header_imports(module)), module.tree.body[0])
    start = line_start(module.source.text, statement_start(first))
    return Splice(start, start, f"{comment}\n")
