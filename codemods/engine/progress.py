"""A progress bar, which shows only on a terminal and only once a step has taken a while."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
PATIENCE = 0.5
_is_quiet: list[bool] = []


@contextmanager
def quietly() -> Iterator[None]:
    """For the steps within a step that has its own bar."""
    _is_quiet.append(True)
    try:
        yield
    finally:
        _is_quiet.pop()


def tracked(items: Sequence[T], step: str) -> Iterator[T]:
    deadline = time.monotonic() + PATIENCE if sys.stderr.isatty() and not _is_quiet else None
    for done, item in enumerate(items):
        if deadline and time.monotonic() > deadline:
            from rich.console import Console
            from rich.progress import track

            console, total = Console(stderr=True), len(items)
            yield from track(
                items[done:], step, total, completed=done, console=console, transient=True
            )
            return
        yield item
