"""Reads a crash or a failing test: the exception, and the program's own lines that led to it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from codemods.verify.probe.frames import SUPPORT
from codemods.verify.runner import PROBE

FRAME = re.compile(
    r'^(?:E?[ \t]*File "|(?=\S+\.py:\d+: ))(?P<path>[^"\n]+?)(?:", line |:)(?P<line>\d+)\b',
    re.MULTILINE,
)
"""Python's form, and pytest's."""
ERROR = re.compile(
    r"^(?:E +)?([A-Za-z_][\w.]*(Error|Exception|Exit|Interrupt)\b.*)", re.MULTILINE | re.DOTALL
)
PASSING_ON = re.compile(r"\b(original|load)\(|in _tapped")
"""Keras 3 rewrites the traceback of an error in a layer, which moves the line in `_tapped`."""
COLOUR = re.compile(r"(\x1b|#x1B)\[[\d;]*m")


@dataclass(frozen=True)
class Failure:
    message: str
    line: str = ""
    """The innermost of the user's own frames."""
    is_programs: bool = True
    """False where time ran out, or the probe itself failed."""
    callers: tuple[str, ...] = ()
    """The user's other frames, from the inside out."""

    @property
    def exception(self) -> str:
        return self.message.partition("\n")[0]


def failure_in(log: str, copy: Path, otherwise: str) -> Failure:
    log = COLOUR.sub("", log).replace(f"{copy}{os.sep}", "")
    parts = log.split("\nTraceback (most recent call last):")
    # TensorFlow quotes the traceback of a generator in its own message.
    traceback = next((part for part in reversed(parts[-3:]) if _own(part, copy)), parts[-1])
    own = _own(traceback, copy)
    error = ERROR.search(parts[-1], max(parts[-1].find("\nE "), 0)) or ERROR.search(traceback)
    lines = error[1].strip().splitlines()[:12] if error else log.strip().splitlines()[-12:]
    message = "\n".join(line[:300] for line in lines if line.strip()) or otherwise
    line, *callers = dict.fromkeys(f"{m['path']}:{m['line']}" for m in reversed(own)) or [""]
    if place := _fault_of_probe(traceback, own[-1].end() if own else 0):
        return Failure(f"{message}\nThis is a bug in tfmod's probe, at {place}", line, False)
    return Failure(message, line, callers=tuple(callers))


def outcomes_of_tests(results: Path, copy: Path) -> dict[str, Failure | None]:
    """For each of pytest's tests and each file that it could not collect, why it did not pass."""
    try:
        cases = ElementTree.parse(results).iter("testcase")
    except (OSError, ElementTree.ParseError):
        return {}
    return {
        f"{case.get('classname')}::{case.get('name')}".lstrip(":"): _outcome(case, copy)
        for case in cases
    }


def by_cause(passed: list[str], now: dict[str, Failure | None]) -> dict[Failure, list[str]]:
    """The tests that no longer pass, with the commonest cause first."""
    uncollected = {name: failure for name, failure in now.items() if "::" not in name}
    stopped = Failure(
        "it did not run" + ", since another file failed on import" * bool(uncollected)
    )
    causes: dict[tuple[str, str], tuple[Failure, list[str]]] = {}
    for name in passed:
        in_its_file = (
            f for file, f in uncollected.items() if re.match(rf"{re.escape(file)}\W", name)
        )
        if failure := now.get(name, next(in_its_file, stopped)):
            key = re.sub(r"\d+", "", failure.exception), failure.line
            causes.setdefault(key, (failure, []))[1].append(name)
    return dict(sorted(causes.values(), key=lambda pair: (pair[0] is stopped, -len(pair[1]))))


def _own(traceback: str, copy: Path) -> list[re.Match[str]]:
    return [
        m
        for m in FRAME.finditer(traceback)
        if Path(os.path.normpath(copy / m["path"].partition("#")[0])).is_relative_to(copy)
        and not m["path"].startswith("<")
        and not SUPPORT.fullmatch(Path(m["path"]).name)
    ]


def _outcome(case: ElementTree.Element, copy: Path) -> Failure | None:
    for part in case:
        if part.tag == "skipped":
            return Failure(f"it was skipped: {part.get('message', '')}")
        if part.tag in ("failure", "error"):
            return failure_in(f"\n{part.text or ''}", copy, part.get("message", "it failed"))
    return None


def _fault_of_probe(traceback: str, start: int) -> str:
    """The probe's last frame, unless it was only passing on the program's call or its data."""
    frames = [m for m in FRAME.finditer(traceback, start) if Path(m["path"]).parent == PROBE]
    if not frames:
        return ""
    name = Path(frames[-1]["path"]).name
    place = "".join(traceback[frames[-1].end() :].split("\n")[:2])
    is_passing_on = name in ("batches.py", "noise.py") or PASSING_ON.search(place)
    return "" if is_passing_on else f"{name}:{frames[-1]['line']}"
