"""Parses a source, within limits that keep tfmod quick and under 2 GB."""

import ast
import sys
import warnings

from codemods.sources.source import Source, Unreadable, too_large

MAX_MARKS = 700_000
"""Commas, brackets, dots, signs and line ends: a cheap bound on the size of the syntax tree."""
MAX_DEPTH = 1000
TOO_DEEP = f"{MAX_DEPTH} levels of nesting"
PYTHON = "Python {}.{}".format(*sys.version_info)


def parse(source: Source) -> ast.Module:
    text = source.text
    if len(text) > MAX_MARKS and sum(map(text.count, ",([.+-*;\n")) > MAX_MARKS:
        raise too_large(f"{MAX_MARKS:,} commas, brackets, operators and line ends")
    # Only Python itself can tell whether stray bytes lie in comments, where they are allowed.
    return parse_text(source.data if source.has_stray_bytes() and _fails(source.data) else text)


def _fails(data: bytes) -> bool:
    try:
        parse_text(data)
    except Unreadable:
        return True
    return False


def parse_text(text: str | bytes) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        place = error.lineno or 1, max(error.offset or 1, 1)
        if "codec can't decode" in error.msg and isinstance(text, bytes):
            cause = "it is not valid UTF-8; save it as UTF-8, or declare its encoding"
            raise Unreadable(cause, *place) from None
        step = "mend it, or if this is newer syntax, run tfmod on a newer Python"
        raise Unreadable(f"{PYTHON} cannot parse it: {error.msg}; {step}", *place) from None
    except ValueError as error:
        raise Unreadable(f"{PYTHON} cannot parse it: {error}; save it as UTF-8 text") from None
    except (RecursionError, MemoryError):
        raise too_large(TOO_DEEP) from None
