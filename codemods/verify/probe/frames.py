"""Finds the user's own lines on the stack."""

from __future__ import annotations

import os
import re
import sys
from types import FrameType
from typing import Any, Iterator

SUPPORT = re.compile(r"tf_legacy(_\d+)?\.py")
"""The support code that `fix` writes is a library too: the line that calls it says more."""
_PROBE = os.path.dirname(os.path.abspath(__file__))
_STANDARD = os.path.dirname(os.__file__)


def stack() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def is_support(module: str) -> bool:
    return bool(SUPPORT.fullmatch(f"{module.rpartition('.')[2]}.py"))


def is_users(filename: str) -> bool:
    is_library = "site-packages" in filename or "dist-packages" in filename
    is_library = is_library or bool(SUPPORT.fullmatch(os.path.basename(filename)))
    is_made_up = filename.startswith("<") and not filename.startswith(("<string>", "<timed "))
    is_converted = os.path.basename(filename).startswith(("__autograph", "tmp"))
    return not (
        is_library or is_made_up or is_converted or filename.startswith((_PROBE, _STANDARD))
    )


def callers() -> list[str]:
    """The files that led here: any of Python's own, and then the first that is not."""
    files = []
    for frame in stack():
        file = frame.f_code.co_filename
        # A program's own stream, which also writes to a log, only passes text on.
        if not file.startswith(_PROBE) and frame.f_code.co_name != "write":
            files.append(file)
            if not file.startswith((_STANDARD, "<frozen")) or "-packages" in file:
                break
    return files


def users_lines(root: str, inside: object = None) -> list[str]:
    """The user's lines on the stack, innermost first, leaving out the methods of `inside`."""
    return [
        f"{_shown(frame.f_code.co_filename, root)}:{frame.f_lineno}"
        for frame in stack()
        if is_users(frame.f_code.co_filename)
        and (inside is None or frame.f_locals.get("self") is not inside)
    ]


def line_that_made(operation: Any, root: str) -> str:
    places = [
        (f[0], f[1]) if isinstance(f, tuple) else (f.filename, f.lineno)
        for f in operation.traceback or ()
    ]
    own = [f"{_shown(filename, root)}:{line}" for filename, line in places if is_users(filename)]
    return own[-1] if own else ""


def _shown(filename: str, root: str) -> str:
    path = os.path.abspath(filename)
    return path[len(root) + 1 :].replace(os.sep, "/") if path.startswith(root) else filename
