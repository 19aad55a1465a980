"""Drops and adds items in comma-separated lists: arguments and parameters."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from codemods.analysis.tree import module_of, span, walk
from codemods.rewrite.style import indentation_at, line_end, line_start
from codemods.sources.source import Splice

PUNCTUATION = re.compile(r"#.*|[^\s\\]")


@dataclass
class Item:
    """An item with the parentheses round it, and the comma after it if there is one."""

    node: ast.AST
    start: int
    end: int
    comma: int | None = None


def items_of(owner: ast.Call | ast.FunctionDef) -> tuple[list[Item], int]:
    """The items in source order, and the offset of the closing parenthesis."""
    text = module_of(owner).source.text
    if isinstance(owner, ast.Call):
        spans = sorted((span(node), node) for node in [*owner.args, *owner.keywords])
        at = text.index("(", _after_closers(text, span(owner.func)[1])) + 1
    else:
        spans = _parameter_spans(owner)
        at = text.index("(", span(owner)[0]) + 1
    items: list[Item] = []
    for (start, end), node in spans:
        if start < at:  # A lone generator's span includes the parentheses of the call.
            return [Item(node, start + 1, end - 1)], end - 1
        marks = [m for m in PUNCTUATION.finditer(text, at, start) if m[0][0] != "#"]
        commas = [m.start() for m in marks if m[0] == ","]
        if items:
            items[-1].comma = commas[0]
        openers = [m for m in marks if m.start() > max(commas, default=-1)]
        at = _after_closers(text, end, sum(m[0] == "(" for m in openers))
        items.append(Item(node, openers[0].start() if openers else start, at))
    for mark in PUNCTUATION.finditer(text, at):
        if mark[0] == "," and items and items[-1].comma is None:
            items[-1].comma = mark.start()
        elif mark[0] == ")":
            return items, mark.start()
    raise AssertionError("a list that parsed has a closing parenthesis")


def _parameter_spans(function: ast.FunctionDef) -> list[tuple[tuple[int, int], ast.AST]]:
    listed = function.args
    defaults = [*listed.defaults, *filter(None, listed.kw_defaults)]
    parameters = [p for p in walk(listed, ast.arg) if p.parent is listed]  # type: ignore[attr-defined]
    spans: list[tuple[tuple[int, int], ast.AST]] = []
    for parameter, following in zip(parameters, [*parameters[1:], None], strict=False):
        start, end = span(parameter)
        limit = span(following)[0] if following else span(function.body[0])[0]
        for first, last in (span(d) for d in defaults if start < span(d)[0] < limit):
            opened = module_of(function).source.text.count("(", end, first)
            end = _after_closers(module_of(function).source.text, last, opened)
        spans.append(((start, end), parameter))
    return spans


def _after_closers(text: str, offset: int, count: int | None = None) -> int:
    """Pass over closing parentheses: so many, or else all that follow."""
    for mark in PUNCTUATION.finditer(text, offset):
        if count == 0 or mark[0][0] not in ")#":
            break
        if mark[0] == ")":
            offset, count = mark.end(), count and count - 1
    return offset


def change_list(
    owner: ast.Call | ast.FunctionDef, dropped: Sequence[ast.AST], added: list[str]
) -> Iterator[Splice]:
    text = module_of(owner).source.text
    items, close = items_of(owner)
    kept = [item for item in items if item.node not in dropped]
    if items and not kept:
        start = text.rindex("(", 0, items[0].start) + 1
        yield (
            Splice(items[0].start, items[-1].end, ", ".join(added))
            if added
            else Splice(start, close, "")
        )
        return
    if isinstance(owner, ast.FunctionDef) and owner.args.kwarg and added:
        yield Splice(kept[-1].start, kept[-1].start, "".join(f"{new}, " for new in added))
    elif added and not items:
        yield Splice(close, close, ", ".join(added))
    elif added:
        yield from _appended(text, kept[-1], added, is_last=kept[-1] is items[-1], close=close)
    for index, item in enumerate(items):
        if item.node in dropped:
            yield _removal(text, items, index, kept)


def _appended(
    text: str, last: Item, added: list[str], is_last: bool, close: int
) -> Iterator[Splice]:
    if (
        isinstance(last.node, ast.GeneratorExp)
        and text[last.start] != "("
        and span(last.node)[1] > close
    ):
        yield Splice(last.start, last.start, "(")
        yield Splice(last.end, last.end, ")")
    starts_line = not text[line_start(text, last.start) : last.start].strip()
    separator = f",\n{indentation_at(text, last.start)}" if starts_line else ", "
    end_of_line = line_end(text, last.end)
    if starts_line and is_last and last.comma and last.comma < end_of_line < close:
        yield Splice(end_of_line, end_of_line, "".join(f"{separator[1:]}{new}," for new in added))
    else:
        yield Splice(last.end, last.end, "".join(separator + new for new in added))


def _removal(text: str, items: list[Item], index: int, kept: list[Item]) -> Splice:
    item, first = items[index], line_start(text, items[index].start)
    is_trailing = item.start > kept[-1].start
    if item.comma is not None and not text[first : item.start].strip():
        rest = text[item.comma + 1 : line_end(text, item.comma)].strip()
        if rest[:1] in ("", "#") and (not is_trailing or items[-1].comma):
            return Splice(first, line_end(text, item.comma) + 1, "")
    if is_trailing and (
        items[-1].comma is None or "\n" not in text[items[index - 1].end : item.start]
    ):
        return Splice(items[index - 1].end, item.end, "")
    if is_trailing:
        return Splice(item.start, (item.comma or item.end) + 1, "")
    ends_line = "\n" in text[item.end : items[index + 1].start]
    if ends_line and index and items[index - 1] in kept and text[first : item.start].strip():
        return Splice(items[index - 1].end, item.end, "")
    return Splice(item.start, items[index + 1].start, "")
