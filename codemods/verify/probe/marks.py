"""Answers the marks that tfmod puts into the scratch copy: an edit ran, or a value was seen."""

from __future__ import annotations

import math
import re
import sys
from contextlib import suppress
from functools import partial
from typing import Any, Callable, Mapping

import numpy as np

from .trace import Trace

MOST_LOOKS, MOST_VALUES, MOST_ITEMS = 200, 6, 24
NAME = re.compile(r"[\w./{}%+-]{0,80}")
"""Other text is of no use to a rule, and may be secret."""


class Marks:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.if_compared: Callable[[Any, Callable[[], None]], None] = lambda _, note: note()
        self._looks: dict[int, int] = {}

    def install(self) -> None:
        def ran(number: int) -> None:
            if number not in self.trace.marks:
                self.if_compared(number, partial(self.trace.add_mark, number, ""))

        def seen(pair: tuple[int, Any]) -> tuple[int, Any]:
            with suppress(Exception):
                self._look(*pair)
            return pair

        for name, answer in (("tfmod_ran", ran), ("tfmod_seen", seen)):
            vars(answer)["autograph_info__"] = None
            vars(sys)[name] = answer

    def _look(self, number: int, value: Any) -> None:
        self._looks[number] = self._looks.get(number, 0) + 1
        known = self.trace.marks.get(number, [])
        if self._looks[number] <= MOST_LOOKS and len(known) < MOST_VALUES:
            text = summary(value)
            if text != "..." and text not in known:
                self.trace.add_mark(number, text)


def summary(value: Any, depth: int = 3) -> str:
    """A Python expression for a value of the same kind, with `...` for what is left out."""
    if value is None or type(value) in (bool, int):
        return repr(value)
    if type(value) is float and math.isfinite(value):
        return repr(value)
    if type(value) is str:
        return repr(value) if NAME.fullmatch(value) else "..."
    if isinstance(value, np.ndarray):
        return f"numpy.empty({value.shape}, dtype={value.dtype.name!r})"
    if isinstance(value, (Mapping, list, tuple)):
        if not depth or len(value) > MOST_ITEMS:
            return "..."
        if isinstance(value, Mapping):
            pairs = (f"{summary(k, 0)}: {summary(v, depth - 1)}" for k, v in value.items())
            return f"{{{', '.join(pairs)}}}"
        items = "".join(f"{summary(item, depth - 1)}, " for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    name, class_name = _public_name(value), _public_name(type(value))
    return name or (f"{class_name}(**...)" if class_name else "...")


def _public_name(thing: Any) -> str | None:
    """That of one of Keras's classes or functions."""
    if not (isinstance(thing, type) or type(thing) is type(summary)):
        return None
    exported = vars(thing).get("_keras_api_names")
    if exported:
        return f"tensorflow.{min(exported, key=len)}"
    package, module, *_ = f"{thing.__module__}.".split(".")
    home = sys.modules.get(f"keras.{module}") if package == "keras" else None
    is_there = getattr(home, thing.__name__, None) is thing
    return f"keras.{module}.{thing.__name__}" if is_there else None
