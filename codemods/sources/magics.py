"""Hides IPython's own syntax in a cell behind Python of the same length."""

import re
from collections.abc import Iterator

from codemods.sources.parsing import parse_text
from codemods.sources.source import Unreadable

TAKE_STATEMENTS = {
    "time": "",
    "timeit": "nrpv",
    "prun": "DlsT",
    "debug": "b",
    "lprun": "fmDTu",
    "mprun": "fT",
    "memit": "rti",
    "snakeviz": "",
}
"""The magics that run the rest of their line, each with its options that take a value."""
RUNS_PYTHON = re.compile(rf"%%({'|'.join(TAKE_STATEMENTS)}|capture|pyinstrument|lprun_all)\b")
VALUE = r"""(?:"[^"\n]*"|'[^'\n]*'|\S+)"""
BEFORE_STATEMENT = "|".join(
    rf"{name}(?: +(?:--breakpoint +\S+|--[\w=-]+|-[a-z]*?[{valued}=] *{VALUE}|-[a-z]+))*+"
    for name, valued in TAKE_STATEMENTS.items()
)
TARGET = r"(?:[^\s=#%!][^=#\n]*=[ \t]*)"
TIMED_STATEMENT = re.compile(
    rf"[ \t]*(?P<target>{TARGET}(?=%))?"
    rf"(?P<magic>%{{0,2}}(?:{BEFORE_STATEMENT}) ++)(?![%!#=]|$|pip |python)",
    re.MULTILINE,
)
COMPOUND = re.compile(r"(for|while|with|if|def|class|async)\b")
COMMAND = r"[%!](?!=)(?:.*\\\n)*.*"
AUTOMAGIC = (
    r"(?:pip|conda|cd|ls|pwd|cat|mkdir|rm|cp|mv|env|matplotlib|load_ext|run|time) +[^=(\s].*"
)
MAGIC = re.compile(
    rf"[ \t]*(?:({COMMAND}|\?.*|[\w.*]+\?\??[ \t]*$|{AUTOMAGIC})|{TARGET}({COMMAND}))",
    re.MULTILINE,
)
TAKE_NO_PYTHON = (
    "bash|sh|shell|cmd|system|sx|sc|pip|conda|uv|env|set_env|config|cd|ls|mkdir|rm|cp|mv|cat|run"
    "|html|HTML|javascript|js|svg|SVG|latex|markdown|perl|ruby|R|sql|bigquery|pinfo2?|tensorboard"
    r"|script(?!.*python)|(?:write)?file(?!.*\.py\b)"
)
OTHER_MAGIC = re.compile(rf"(?m)^[ \t]*{TARGET}?(%%?)(?!(?:{TAKE_NO_PYTHON})\b)(\w+)(.*)")
OWN_PROGRAM = re.compile(r"writefile|file|script|python\d?|pypy")
CALL = re.compile(r"[\w\])]\(|\bimport ")
LIBRARY = re.compile("tensorflow|keras")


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


def hidden_code(cell: str, python: str) -> Iterator[Unreadable]:
    """The magics in a cell that may run code which `python`, the masked cell, does not show."""
    for magic in OTHER_MAGIC.finditer(cell):
        signs, name, rest = magic.groups()
        is_whole_cell = not is_python(cell)
        if is_whole_cell and cell[: magic.start()].strip():
            return
        if python[magic.start(1) : magic.end()].strip("0 ") or RUNS_PYTHON.match(signs + name):
            continue
        code, line = cell if is_whole_cell else rest, cell.count("\n", 0, magic.start()) + 1
        if OWN_PROGRAM.fullmatch(name):
            step = "run tfmod on it as a file, and paste that back"
            if LIBRARY.search(code):
                yield Unreadable(f"{signs}{name} holds a program of its own; {step}", line)
        elif CALL.search(code):
            step = "take the magic away while you run tfmod"
            yield Unreadable(f"the code in {signs}{name} was not checked; {step}", line)


def hides_code(name: str, code: str) -> bool:
    """The same for a magic that a script runs through `get_ipython()`."""
    if re.fullmatch(TAKE_NO_PYTHON, name) and not OWN_PROGRAM.fullmatch(name):
        return False
    return bool((LIBRARY if OWN_PROGRAM.fullmatch(name) else CALL).search(code))


def _hidden(cell: str, line_start: int) -> str:
    if timed := TIMED_STATEMENT.match(cell, line_start):
        before, size, rest = cell[: timed.start("magic")], len(timed["magic"]), cell[timed.end() :]
        if not COMPOUND.match(rest):
            # Only %time gives the value of its code.
            gives_value = timed["target"] and timed["magic"].startswith("%time ")
            return before + ("" if gives_value else "0;").ljust(size) + rest
        # No `for` can follow a semicolon, but Python counts indentation from the last form feed.
        if not timed["target"]:
            return cell[:line_start] + "\f".rjust(size) + before[line_start:] + rest
    if magic := MAGIC.match(cell, line_start):
        start, end = magic.span(1 if magic[1] else 2)
        return cell[:start] + blanked(cell[start:end]) + cell[end:]
    return cell
