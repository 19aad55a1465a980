"""Hides IPython's own syntax in a cell behind Python of the same length."""

import re
from collections.abc import Iterator

from codemods.sources.parsing import parse_text
from codemods.sources.source import Unreadable

RUNS_PYTHON = re.compile(r"%%(time|timeit|capture|prun|memit|debug|snakeviz)\b")
TIMED_STATEMENT = re.compile(r"[ \t]*(%time(?:it)?(?: +-[nrp] *\d+| +-[oqtc])* +)(?=[A-Za-z_])")
COMPOUND = re.compile(r"(for|while|with|if)\b")
COMMAND = r"[%!](?!=)(?:.*\\\n)*.*"
AUTOMAGIC = (
    r"(?:pip|conda|cd|ls|pwd|cat|mkdir|rm|cp|mv|env|matplotlib|load_ext|run|time) +[^=(\s].*"
)
MAGIC = re.compile(
    rf"[ \t]*(?:[\w.]+(?: *, *[\w.]+)* *= *({COMMAND})"
    rf"|({COMMAND}|\?.*|[\w.*]+\?\??[ \t]*$|{AUTOMAGIC}))",
    re.MULTILINE,
)


def blanked(text: str) -> str:
    """An expression that does nothing, with the length and the lines of the text."""
    return re.sub(r"[^\n]", " ", text).replace(" ", "0", 1) if text.strip() else text


def is_python(cell: str) -> bool:
    return not cell.lstrip().startswith("%%") or bool(RUNS_PYTHON.match(cell.lstrip()))


def masked(cell: str) -> str:
    """A line that starts with `%` may be arithmetic, so only those that do not parse are hidden."""
    while True:
        try:
            parse_text(f"if 1:\n{cell}" if is_indented(cell) else cell)
        except Unreadable as error:
            lines = cell.split("\n")[: max(error.line - is_indented(cell) - 1, 0)]
            hidden = _hidden(cell, sum(len(line) + 1 for line in lines))
            if hidden == cell:
                raise
            cell = hidden
        else:
            return cell


def masked_blindly(cell: str) -> str:
    """For a cell that does not parse even so, as in Python 2."""
    for start in _line_starts(cell):
        cell = cell if re.match(r"\s*%[\s(]", cell[start:]) else _hidden(cell, start)
    return cell


def is_indented(cell: str) -> bool:
    """IPython runs a cell that is indented as a whole."""
    return bool(re.match(r"(?:[ \t]*(?:#.*)?\n)*[ \t]+[^\s#]", cell))


def _line_starts(cell: str) -> Iterator[int]:
    return (match.start() for match in re.finditer(r"(?m)^", cell))


def _hidden(cell: str, line_start: int) -> str:
    if timed := TIMED_STATEMENT.match(cell, line_start):
        indentation, size, rest = (
            cell[line_start : timed.start(1)],
            len(timed[1]),
            cell[timed.end() :],
        )
        # No `for` can follow a semicolon, but Python counts indentation from the last form feed.
        if COMPOUND.match(rest):
            return cell[:line_start] + "\f".rjust(size) + indentation + rest
        return cell[:line_start] + indentation + "0;".ljust(size) + rest
    if magic := MAGIC.match(cell, line_start):
        start, end = magic.span(1 if magic[1] else 2)
        return cell[:start] + blanked(cell[start:end]) + cell[end:]
    return cell
