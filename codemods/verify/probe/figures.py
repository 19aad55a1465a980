"""Finds the numbers in text that a program prints or saves. Times, sizes and paths are left out."""

from __future__ import annotations

import hashlib
import re

import numpy as np

from .trace import Array

NO_RESULT = re.compile(
    r"""\x1b\[[\d;]*\w                                      # a colour
    | \d{4}[-/_.]\d\d?[-/_.]\d\d?(?:[T _-]\d\d[-_\d]*(?![.:\d]))?   # a date
    | (?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\ \w{3}\ +\d+\ )?
      T?\d+:\d\d:\d\d(?:[.,]\d+)?(?:\ 20\d\d\b)?            # a time of day
    | (?<![\w.])\d+\.\d+\.\d[\w.+-]*                        # a version
    | (?<![\w.~:/\\-])(?=[\w.~:/\\-]*[A-Za-z]{2})
      (?:[\w.~-]*[/\\][\w.~/\\-]+(?::[A-Z]+:\d+)?
      | [\w.-]+\.[a-z]\w{1,6}(?:-\d+)?\b(?!\())             # a path
    | dtype=[^,)>]+ | :0(?=['"])
    """,
    re.VERBOSE,
)
TOKEN = re.compile(
    r"""(?P<truth>\b(?:[Tt]rue|[Ff]alse)\b)
    | (?<![\w.])(?P<number>[-+]?(?:\d+(?P<point>\.\d*)?|(?P<bare>\.\d+))(?:[eE](?P<power>[-+]?\d+))?
      | -?\b(?:nan|NaN|inf|Infinity)\b)(?!\w|\.\d)
    | (?P<word>[^\W\d][\w.]*\(?)
    """,
    re.VERBOSE,
)
ABOUT_THE_MACHINE = re.compile(
    r"(^|_)(time|timestamp|elapsed|took|duration|runtime|eta|speed|fps|sec|secs|seconds|ms|date"
    r"|pid|id|port|memory|version)(_|$)"
)
UNIT = re.compile(
    r" ?(s|secs?|seconds?|ms|mins?|minutes?|h|hrs?|hours?|fps|[kmg]i?b|bytes)\b(?! ?[:=])",
    re.IGNORECASE,
)
ABOUT_A_MODEL = re.compile(r"""["'](class_name|keras_version)["']|Layer \(type\)""")
"""Each version describes one in its own way."""
PER_TIME = re.compile(r"[\d.]+ ?\w*/(s|sec|second|min)\b|[\d.]+ ?(m?s|secs?)/\w+")


def figures(text: str) -> dict[str, Array]:
    """By the word before them: a row of numbers, over a row with the worth of each last digit."""
    if ABOUT_A_MODEL.search(text):
        return {}
    text = NO_RESULT.sub(" ", PER_TIME.sub(" ", text))
    found: dict[str, list[tuple[float, float]]] = {}
    label, is_timing = "", False
    for token in TOKEN.finditer(text):
        word = token["word"]
        if word:
            if not word.endswith("(") and word != "None":
                label = word.lower().rstrip(".")[:40]
                is_timing = is_timing or bool(ABOUT_THE_MACHINE.search(label))
        elif token["truth"]:
            found.setdefault(label, []).append((float(token[0][0] in "Tt"), 0.0))
        elif is_timing or UNIT.match(text, token.end()):
            is_timing = False
        else:
            found.setdefault(label, []).append((float(token["number"]), _last_digit(token)))
    return {label: np.array(pairs).T for label, pairs in found.items()}


def form_of(text: str) -> str:
    """Stands for the words of a text, which a recording must not hold: they may be secret."""
    words = re.findall(r"[^\W\d]{2,}\b(?![(.\w])", NO_RESULT.sub(" ", text))
    return hashlib.sha1(" ".join(words).encode(errors="replace")).hexdigest()[:8]


def _last_digit(token: re.Match[str]) -> float:
    """A whole number is exact."""
    decimals, power = token["point"] or token["bare"], token["power"]
    if not (decimals or power):
        return 0.0
    return float(f"1e{int((power or '0')[:6]) - len(decimals or '.') + 1}")
