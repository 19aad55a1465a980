"""Hears what the program itself prints or logs, and not what a library does."""

from __future__ import annotations

import logging
import os
import sys
import threading
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import Any

from .figures import figures, form_of
from .frames import callers, is_users, stack
from .patching import wrap
from .recorder import Recorder
from .trace import Result
from .variables import is_a

MOST_FROM_A_LINE, MOST_LINES, LONGEST = 100, 2000, 200_000


class PrintHooks:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self._pieces: dict[Any, list[str]] = {}
        self._counts: Counter[str] = Counter()

    def install(self) -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(AttributeError):
                wrap(stream, "write", self._written)
        wrap(logging.Logger, "handle", self._logged)

    def _written(self, original: Any, text: str) -> Any:
        if self._is_programs(ignoring=("logging", "warnings.py", "traceback.py")):
            pieces = self._pieces.setdefault(threading.get_ident(), [])
            pieces.append(text)
            if "\r" in text:  # A progress bar of its own.
                pieces.clear()
            elif text.endswith("\n"):
                self._note("".join(self._pieces.pop(threading.get_ident())))
        return original(text)

    def _logged(self, original: Any, logger: Any, record: logging.LogRecord) -> Any:
        if is_users(record.pathname) and self._is_in_the_open():
            with suppress(TypeError, ValueError):
                self._note(record.getMessage())
        return original(logger, record)

    def _is_programs(self, ignoring: tuple[str, ...]) -> bool:
        *between, writer = callers() or [""]
        is_passed_on = any(part in ignoring for file in between for part in file.split(os.sep))
        return bool(writer) and is_users(writer) and not is_passed_on and self._is_in_the_open()

    def _is_in_the_open(self) -> bool:
        """Versions trace a layer, read a generator and sum up a model more or less often."""
        frames = list(stack())
        if self.recorder.layers or any(f.f_code.co_name == "print_summary" for f in frames):
            return False
        is_callback = partial(any, (is_a(f.f_locals.get("self"), "Callback") for f in frames))
        return is_callback() if self.recorder.is_busy else self.recorder.hears_prints()

    def _note(self, text: str) -> None:
        recorder, line = self.recorder, self.recorder.line()
        if self._counts[line] >= MOST_FROM_A_LINE or sum(self._counts.values()) >= MOST_LINES:
            return
        found = figures(text[:LONGEST])
        if found and not recorder.section:
            self._counts[line] += 1
            numbers = {label: recorder.trace.store(array) for label, array in found.items()}
            result = Result("", line, form_of(text[:LONGEST]), numbers, *recorder.moment())
            recorder.if_compared(object(), partial(recorder.trace.add_result, result))
