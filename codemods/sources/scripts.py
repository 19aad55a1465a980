"""Tells Python programs by their content, where the name does not show it."""

import re
from pathlib import Path

from codemods.sources.parsing import parse_text
from codemods.sources.source import MAX_BYTES, Unreadable

SHEBANG = re.compile(rb"(?:\xef\xbb\xbf)?#!.*\b(?:python|pypy)")
IMPORTS_LIBRARY = re.compile(
    rb"\b(?:import|from)\b(?:[\w. \t,]{0,200},)?[ \t]*+(?:tensorflow|keras)\b"
)
HEAD = 8192


def is_script(path: Path) -> bool:
    """Whether its first line asks for Python, or it is valid Python that imports TensorFlow."""
    head = head_of(path, HEAD)
    if SHEBANG.match(head):
        return True
    if not IMPORTS_LIBRARY.search(head):
        return False
    try:
        parse_text(head_of(path, MAX_BYTES))
    except Unreadable:
        return False
    return True


def imports_library(path: Path) -> bool:
    return bool(IMPORTS_LIBRARY.search(head_of(path, MAX_BYTES).replace(b"\\n", b"\n")))


def head_of(path: Path, size: int) -> bytes:
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            return b""
        with path.open("rb") as file:
            return file.read(size)
    except OSError:
        return b""
