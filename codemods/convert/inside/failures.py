"""Turns what Keras raises into one line that names the step and the cause."""

from __future__ import annotations

import re
from contextlib import contextmanager
from typing import Iterator

LONGEST = 400
NOISE = re.compile(r"\x1b\[\d+m|(?s:(Call arguments received|Arguments received|Full object).*)")


class Cannot(Exception):
    """The conversion cannot go on. The message is for the user."""


@contextmanager
def explained(what: str) -> Iterator[None]:
    """Say what could not be done, unless a step further in has said so."""
    try:
        yield
    except Cannot:
        raise
    except (Exception, SystemExit) as error:
        raise Cannot(f"{what}: {cause_of(error)}") from error


def cause_of(error: BaseException) -> str:
    if isinstance(error, Cannot):
        return str(error)
    text = NOISE.sub("", str(error).rpartition("Exception encountered: ")[2])
    # AutoGraph puts a traceback first.
    text = re.split(r"\n\s+\w+Error: ", text)[-1]
    return f"{type(error).__name__}: {' '.join(text.split())}"[:LONGEST]
