"""Runs the user's command on one side, in a scratch copy and under the probe."""

import json
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from codemods.sources.discovery import discover
from codemods.sources.notebook import Notebook
from codemods.sources.source import Source
from codemods.verify.failures import Failure, failure_in, outcomes_of_tests
from codemods.verify.isolation.sandbox import Sandbox
from codemods.verify.isolation.trees import remove_tree
from codemods.verify.lines import file_of, pieces, place_at
from codemods.verify.probe.settings import VARIABLE, Settings
from codemods.verify.probe.trace import DONE, Trace
from codemods.verify.runner import PROBE, Job, Runner
from codemods.verify.saved import note_saved, stamps
from codemods.verify.scratch import GUARDED, UNGUARDED, copy_neighbours, copy_project


@dataclass(frozen=True)
class Side:
    root: Path
    runner: Runner
    changed: Mapping[Path, bytes] = field(default_factory=dict)
    """Files to write into the copy, by their paths under the root."""
    start: Path = Path()
    """The folder under the root in which the command runs."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The dependencies that its environment lacks, each with the reason."""

    @cached_property
    def sources(self) -> dict[Path, Source]:
        """The code that runs, by its paths under the root."""
        found = discover([self.root]).sources
        own = {p.relative_to(self.root): s for p, s in found.items() if p.is_relative_to(self.root)}
        for path in (path for path in self.changed if path.suffix in (".py", ".ipynb")):
            kind = Notebook if path.suffix == ".ipynb" else Source
            own[path] = kind(self.root / path, self.changed[path])
        return own

    def with_marks(self, marked: Mapping[Path, bytes]) -> Self:
        return replace(self, changed={**self.changed, **marked})

    def source_line(self, place: str) -> str:
        """The text at `path:line` or `path#cellN:line`."""
        path = Path(file_of(place))
        for cell, _, code in pieces(self.sources[path]) if path in self.sources else ():
            number = int(place.rpartition(":")[2])
            if place == place_at(path, number, cell):
                return "".join(code.split("\n")[number - 1 : number]).strip()
        return ""


@dataclass
class Run:
    trace: Trace
    failure: Failure | None = None
    tests: dict[str, Failure | None] = field(default_factory=dict)
    """For each of pytest's tests, why it did not pass."""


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

    def watched(
        self, side: Side, recording: Trace | None = None, jitter: bool = False, nudge: bool = False
    ) -> Run:
        trace = tempfile.mkdtemp(dir=self.folder)
        replays = recording.folder if recording else ""
        run = self._run(
            side, Settings("", [], trace, replays, self.steps, jitter, self.eager, nudge)
        )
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
        reporting = f"'--junitxml={results}' --tb=native"
        environment = {
            "PYTHONPATH": os.pathsep.join([*startup, *self._import_path(copy)]),
            "PYTHONHASHSEED": str(int(bool(settings and settings.jitter))),
            "PYTEST_ADDOPTS": f"{os.environ.get('PYTEST_ADDOPTS', '')} {reporting}",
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
        present = stamps(copy) if settings else {}
        status = side.runner.run(replace(job, sandbox=self.sandbox, writable=[home, trace]))
        run = Run(Trace.read(str(trace)), tests=outcomes_of_tests(results, copy))
        if status is None:
            run.failure = Failure(
                f"it was still running after {self.timeout:g} s; see --timeout", is_programs=False
            )
        elif status and not done.exists():
            output = log.read_text(errors="replace")
            run.failure = failure_in(output, copy, f"it ended with status {status}")
        elif settings:
            note_saved(copy, present, run.trace)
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
