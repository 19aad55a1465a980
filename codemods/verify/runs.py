"""Runs the user's command on one side, in a scratch copy and under the probe."""

import json
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from xml.etree import ElementTree

from codemods.verify.isolation.sandbox import Sandbox
from codemods.verify.isolation.trees import remove_tree
from codemods.verify.probe.frames import SUPPORT
from codemods.verify.probe.settings import VARIABLE, Settings
from codemods.verify.probe.trace import DONE, Trace
from codemods.verify.runner import PROBE, Job, Runner
from codemods.verify.scratch import GUARDED, UNGUARDED, copy_neighbours, copy_project

FRAME = re.compile(r'^\s*File "(?P<path>[^"]+)", line (?P<line>\d+)', re.MULTILINE)
ERROR = re.compile(
    r"^[A-Za-z_][\w.]*(Error|Exception|Exit|Interrupt)\b.*", re.MULTILINE | re.DOTALL
)
PASSING_ON = re.compile(r"\b(original|load)\(|in _tapped")
"""Keras 3 rewrites the traceback of an error in a layer, which moves the line in `_tapped`."""
COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class Side:
    root: Path
    runner: Runner
    changed: Mapping[Path, bytes] = field(default_factory=dict)
    """Files to write into the copy, by their paths under the root."""
    start: Path = Path()
    """The folder under the root in which the command runs."""

    def source_line(self, place: str) -> str:
        """The text at `path:line`."""
        name, _, number = place.rpartition(":")
        try:
            data = self.changed.get(Path(name)) or (self.root / name).read_bytes()
            return data.splitlines()[int(number) - 1].decode(errors="replace").strip()
        except (OSError, ValueError, IndexError):
            return ""


@dataclass(frozen=True)
class Failure:
    message: str
    line: str = ""
    """The innermost of the user's own frames."""
    is_programs: bool = True
    """False where time ran out, or the probe itself failed."""


@dataclass
class Run:
    trace: Trace
    failure: Failure | None = None
    tests: dict[str, bool] = field(default_factory=dict)
    """For each of pytest's tests, whether it passed."""


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    steps: int
    timeout: float
    folder: Path
    """Where copies and traces go."""
    originals: Sequence[Path]
    sandbox: Sandbox | None
    eager: bool = False

    def watched(self, side: Side, recording: Trace | None = None, jitter: bool = False) -> Run:
        trace = tempfile.mkdtemp(dir=self.folder)
        replays = recording.folder if recording else ""
        run = self._run(side, Settings("", [], trace, replays, self.steps, jitter, self.eager))
        if run.failure and run.tests:  # Tests may well fail on a `fit` that was cut short.
            run.failure = None
        return run

    def unwatched(self, side: Side) -> Run:
        run = self._run(side, None)
        return replace(run, failure=None) if run.tests else run

    def _run(self, side: Side, settings: Settings | None) -> Run:
        home = Path(tempfile.mkdtemp(dir=self.folder)).resolve()
        copy, log, results = home / (side.root.name or "root"), home / ".log", home / ".tests.xml"
        limits = GUARDED if self.sandbox else UNGUARDED
        copy_project(side.root, copy, limits)
        copy_neighbours(side.root, copy, self.command, limits)
        for path, data in side.changed.items():
            (copy / path).unlink(missing_ok=True)
            (copy / path).write_bytes(data)
        startup = [str(PROBE / "startup")] if settings else []
        environment = {
            "PYTHONPATH": os.pathsep.join([*startup, *self._import_path(copy)]),
            "PYTHONHASHSEED": str(int(bool(settings and settings.jitter))),
            "PYTEST_ADDOPTS": f"{os.environ.get('PYTEST_ADDOPTS', '')} '--junitxml={results}'",
            "PYTEST_CURRENT_TEST": "",  # verify may itself be run by a test.
            "PWD": str(copy / side.start),
        }
        if settings:
            settings = replace(settings, scratch=str(copy), originals=[*map(str, self.originals)])
            environment[VARIABLE] = json.dumps(asdict(settings))
        command = [self._moved(word, copy) for word in self.command]
        trace = Path(settings.trace) if settings else home
        done = trace / DONE
        job = Job(command, copy / side.start, log, environment, self.timeout, done.exists)
        status = side.runner.run(replace(job, sandbox=self.sandbox, writable=[home, trace]))
        run = Run(Trace.read(str(trace)), tests=_tests(results))
        if status is None:
            run.failure = Failure(
                f"it was still running after {self.timeout:g} s; see --timeout", is_programs=False
            )
        elif status and not done.exists():
            run.failure = _failure(log.read_text(errors="replace"), copy, status)
        remove_tree(home)
        return run

    def _import_path(self, copy: Path) -> list[str]:
        """An installed project must be imported from the copy, not from where it was installed."""
        is_package = any((copy / name).exists() for name in ("setup.py", "pyproject.toml"))
        own = [copy / "src", copy] if is_package else []
        inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        return [*(self._moved(p, copy) for p in inherited), *map(str, own)]

    def _moved(self, word: str, copy: Path) -> str:
        """A word of the command, with any full path into the project led into the copy."""
        roots = "|".join(re.escape(str(root)) for root in self.originals)
        return re.sub(rf"(^|=)({roots})(?=[/\\]|$)", lambda m: f"{m[1]}{copy}", word)


def is_pytest(command: Sequence[str]) -> bool:
    return any(Path(word).name in ("pytest", "py.test") for word in command[:3])


def _tests(results: Path) -> dict[str, bool]:
    try:
        cases = ElementTree.parse(results).iter("testcase")
    except (OSError, ElementTree.ParseError):
        return {}
    return {
        f"{case.get('classname')}::{case.get('name')}".lstrip(":"): not any(
            part.tag in ("failure", "error", "skipped") for part in case
        )
        for case in cases
    }


def _failure(log: str, copy: Path, status: int) -> Failure:
    log = COLOUR.sub("", log).replace(f"{copy}{os.sep}", "")
    traceback = log.rpartition("\nTraceback (most recent call last):")[2]
    own = [
        m
        for m in FRAME.finditer(traceback)
        if (copy / m["path"].partition("#")[0]).is_relative_to(copy)
        and not m["path"].startswith("<")
        and not SUPPORT.fullmatch(Path(m["path"]).name)
    ]
    error = ERROR.search(traceback)
    lines = error[0].strip().splitlines()[:12] if error else log.strip().splitlines()[-12:]
    message = (
        "\n".join(line[:300] for line in lines if line.strip()) or f"it ended with status {status}"
    )
    line = f"{own[-1]['path']}:{own[-1]['line']}" if own else ""
    if place := _fault_of_probe(traceback, own[-1].end() if own else 0):
        return Failure(f"{message}\nThis is a bug in tfmod's probe, at {place}", line, False)
    return Failure(message, line)


def _fault_of_probe(traceback: str, start: int) -> str:
    """The probe's last frame, unless it was only passing on the program's call or its data."""
    frames = [m for m in FRAME.finditer(traceback, start) if Path(m["path"]).parent == PROBE]
    if not frames:
        return ""
    name = Path(frames[-1]["path"]).name
    place = "".join(traceback[frames[-1].end() :].split("\n")[:2])
    is_passing_on = name in ("batches.py", "noise.py") or PASSING_ON.search(place)
    return "" if is_passing_on else f"{name}:{frames[-1]['line']}"
