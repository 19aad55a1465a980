"""Converts Python 2 with Bowler's fixers, on strings only: Bowler's own writer corrupts files."""

import difflib
import importlib
import itertools
import logging
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from codemods.sources.parsing import parse
from codemods.sources.source import Source, Splice, Unreadable
from codemods.sources.tokens import TOKEN

# Left out: fixers that only restyle code, or guess at names (`next`, `callable`, `types`).
FIXERS = (
    *("print", "except", "exec", "raise", "ne", "repr", "numliterals", "tuple_params", "paren"),
    *("xrange", "raw_input", "long", "unicode", "basestring", "reduce", "has_key", "dict"),
    *("map", "filter", "zip", "itertools", "itertools_imports", "imports", "urllib", "import"),
    *("metaclass", "nonzero", "execfile", "getcwdu", "renames"),
)
LOOKS_LIKE_2 = re.compile(
    r"\bprint\b *[^(\s]|\bexec +[^(\s]|except .*, *\w+ *:|\braise \w+ *,|<>|`|\b0\d+|\dL\b"
    r"|\bur['\"]|\b(def \w+ *\(.*|lambda.*)\(.*,|^ *\t|\basync\b *=",
    re.MULTILINE,
)
PASSES_FOR_3 = re.compile(r"^\s*print *>>", re.MULTILINE)


def passes_for_python3(source: Source) -> bool:
    """`print >>f, x` parses today, and raises when it runs."""
    return ">>" in source.text and bool(PASSES_FOR_3.search(TOKEN.sub("", source.text)))


def converted(source: Source, among_scripts: bool = False) -> Source | None:
    """The file as Python 3, if it is Python 2. Among scripts, its imports must stay absolute."""
    # The fixer makes imports relative where it finds an `__init__.py` beside the file of this name.
    name = str(source.path / "script" if among_scripts else source.path)
    try:
        if not any(LOOKS_LIKE_2.search(program) for _, program in source.programs()):
            return None
        new = source.edited(s for piece in source.programs() for s in _changes(*piece, name))
        parse(new)
    except Unreadable:
        return None
    mended = len(new.faults()) < len(source.faults()) or not source.faults()
    return new if new.data != source.data and mended else None


def _changes(offset: int, program: str, name: str) -> Iterator[Splice]:
    old = program.split("\n")
    new = _python3(program, name).split("\n")
    starts = list(itertools.accumulate((len(line) + 1 for line in old), initial=offset))
    for kind, first, last, new_first, new_last in difflib.SequenceMatcher(
        None, old, new
    ).get_opcodes():
        if kind == "replace" and last - first == new_last - new_first:
            for line, (was, now) in enumerate(
                zip(old[first:last], new[new_first:new_last], strict=True), first
            ):
                yield from _within_line(starts[line], was, now)
        elif kind != "equal":
            text = "".join(f"{line}\n" for line in new[new_first:new_last])
            end = offset + len(program)
            yield Splice(min(starts[first], end), min(starts[last], end), text)


def _within_line(offset: int, old: str, new: str) -> Iterator[Splice]:
    """Keep what is equal, since a comment may hold bytes that `text` does not show."""
    for kind, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            yield Splice(offset + start, offset + end, new[first:last])


def _python3(program: str, name: str) -> str:
    ending = "" if program.endswith("\n") else "\n"
    try:
        text = str(_tool().refactor_string(_without_mixed_tabs(program) + ending, name) or program)
    except Exception:  # The fixers and their parser raise all sorts of things on odd input.
        return program
    return text.replace("xxx_todo_changeme", "packed").removesuffix(ending)


def _without_mixed_tabs(program: str) -> str:
    """Python 2 took a tab for eight spaces, and Python 3 refuses the mixture."""
    if not (re.search(r"(?m)^ *\t", program) and re.search(r"(?m)^\t* +\S", program)):
        return program
    strings = [token.span() for token in TOKEN.finditer(program) if token["string"]]

    def expanded(indent: re.Match[str]) -> str:
        in_string = any(start < indent.start() < end for start, end in strings)
        return indent[0] if in_string else indent[0].expandtabs()

    return re.sub(r"(?m)^ *\t[ \t]*", expanded, program)


@cache
def _tool() -> Any:
    from bowler.tool import BowlerTool
    from fissix.fixes.fix_print import FixPrint

    class FixPrintStatement(FixPrint):
        """`print(a, b)` was nearly always meant as a call, so it gets no second parentheses."""

        def transform(self, node: Any, results: Any) -> Any:
            is_call = len(node.children) == 2 and str(node.children[1]).lstrip().startswith("(")
            is_call = is_call and node.children[1].type == self.syms.atom
            return None if is_call else super().transform(node, results)

    def fixer(name: str) -> Any:
        module = importlib.import_module(f"fissix.fixes.fix_{name}")
        return getattr(module, f"Fix{name.title().replace('_', '')}")

    tool = BowlerTool([FixPrintStatement, *map(fixer, FIXERS[1:])], interactive=False, silent=True)
    tool.logger.setLevel(logging.CRITICAL)
    return tool
