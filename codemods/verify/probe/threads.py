"""Lets the program's threads run one after another where they can, so that their calls pair up."""

from __future__ import annotations

import threading
import time
from concurrent import futures
from typing import Any, Callable

from .frames import callers, is_users
from .patching import wrap

GLANCE = 0.3
LONGEST_WAIT, MOST_GLANCES = 60.0, 10
"""In all, and for threads that only wait."""


class Threads:
    def __init__(self, is_busy: Callable[[], bool]) -> None:
        self._is_busy = is_busy
        self._seconds, self._glances = LONGEST_WAIT, MOST_GLANCES

    def install(self) -> None:
        wrap(threading.Thread, "start", self._started)
        wrap(futures.ThreadPoolExecutor, "submit", self._submitted)

    def _started(self, original: Any, thread: threading.Thread) -> None:
        files = callers()
        is_library = bool(files) and any(name in files[-1] for name in ("tensorflow", "keras"))
        is_helper = self._is_busy() or (is_library and not is_users(files[-1]))
        vars(thread)["_tfmod_helps"] = is_helper or not is_programs_thread()
        original(thread)
        if len(files) == 1:
            self._wait(thread.join, lambda: not thread.is_alive())

    def _submitted(self, original: Any, *args: Any, **kwargs: Any) -> Any:
        future = original(*args, **kwargs)
        self._wait(lambda seconds: futures.wait([future], seconds), future.done)
        return future

    def _wait(self, wait: Callable[[float], Any], is_done: Callable[[], bool]) -> None:
        """Only a delay, which any program with threads must bear."""
        if self._is_busy() or not is_users((callers() or ["<none>"])[-1]):
            return
        while not is_done() and self._seconds > 0 and self._glances > 0:
            began, worked = time.monotonic(), time.process_time()
            wait(GLANCE)
            self._seconds -= time.monotonic() - began
            if not is_done() and time.process_time() - worked < GLANCE / 100:
                self._glances -= 1
                return


def is_programs_thread() -> bool:
    """As against one that reads data for Keras, or that TensorFlow made."""
    thread = threading.current_thread()
    return type(thread).__name__ != "_DummyThread" and not vars(thread).get("_tfmod_helps")
