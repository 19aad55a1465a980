"""In a second replay the program's clock runs fast, which gives away the numbers that are times."""

from __future__ import annotations

import sys
import time
from functools import partial
from typing import Any

from .frames import is_users
from .patching import wrap

SPEED = 3


def speed_up() -> None:
    for name in ("time", "perf_counter", "monotonic", "process_time"):
        wrap(time, name, partial(_read, getattr(time, name)()))


def _read(start: float, original: Any) -> Any:
    now = original()
    return start + SPEED * (now - start) if is_users(sys._getframe(2).f_code.co_filename) else now
