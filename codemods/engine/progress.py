"""A progress bar, which shows only on a terminal and only once a step has taken a while."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
PATIENCE = 0.5


def tracked(items: Sequence[T], step: str) -> Iterator[T]:
    deadline = time.monotonic() + PATIENCE if sys.stderr.isatty() else None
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
