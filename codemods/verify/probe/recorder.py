"""Turns the program's calls into steps, keeps in step with a recording, and stops the program."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, Callable, Iterator, Sequence

import numpy as np
import tensorflow as tf

from .arrays import arrays_in, first_rows, map_arrays, numbered, to_numpy, with_rows
from .frames import users_lines
from .noise import Noise
from .planning import Planner
from .seeds import Seeds
from .settings import Settings
from .trace import DONE, FORWARD, Array, Output, Plan, Step, Trace
from .variables import Variable, is_variable, origin_of, variables_of
from .weights import Weights

FEWEST_CALLS = 3
PATIENCE = 2.0
"""Seconds for which a loop runs on unrecorded, in case that it ends and something new follows."""
FEWEST_PASSED, LONGEST_PATIENCE = 30, 30.0
"""A short loop gets longer, so that what is covered does not depend on the machine's speed."""
LOOP_CUT = "only the loop's first calls were compared, and of later ones only the learning rate"
MOST_ROWS = 512
LAYER_ROWS = 8


class Recorder:
    def __init__(self, settings: Settings, seeds: Seeds) -> None:
        self.settings, self.seeds = settings, seeds
        self.trace = Trace(settings.trace)
        self.recording = Trace.read(settings.recording) if settings.recording else None
        self.layers: list[Any] = []
        """The layers that are being called, outermost first."""
        self.noise = Noise(self.layers, settings.jitter)
        self.weights = Weights(self.trace, self.recording, settings.jitter, self.noise.draws)
        self.planner = Planner(self.trace, self.weights)
        self.metrics: list[Any] = []
        self.roots: list[Any] = []
        """The models and layers of the call in progress."""
        self.step: Step | None = None
        self.is_busy = False
        self.kind = ""
        """That of the call in progress."""
        self._is_claimed: bool | None = None
        self._process = os.getpid()
        self._calls: Counter[tuple[str, ...]] = Counter()
        self._steps: Counter[tuple[str, ...]] = Counter()
        self._section, self._next = "", 0
        self._passed = self._passed_before = self._last_change = self._unwatched = 0
        self._paused_at: float | None = None
        self._tapped: set[int] = set()

    @property
    def is_free(self) -> bool:
        """Whether a call made now is the program's own, and not part of one being watched."""
        if self.is_busy:
            return False
        is_main = threading.current_thread() is threading.main_thread()
        if not (is_main and os.getpid() == self._process):
            self.trace.add_gap("what ran in other threads or in forked processes was not watched")
            return False
        return self._claims()

    @contextmanager
    def call(self, kind: str, *roots: Any) -> Iterator[bool]:
        """Enclose one of the program's calls. Yields whether it is to be recorded."""
        self._enter_section()
        site = (self._section, kind, *users_lines(self.settings.scratch))
        is_recorded = self._calls[site] < FEWEST_CALLS or self._steps[site] < self.settings.steps
        self.is_busy, self.roots, steps = True, list(roots), len(self.trace.steps)
        self.kind = kind
        try:
            if not is_recorded:
                self._pass(kind)
            yield is_recorded
            if not kind.startswith(FORWARD):
                self.look_at_rates()
        finally:
            self.is_busy, self.step, self.kind = False, None, ""
        self._calls[site] += 1
        self._steps[site] += len(self.trace.steps) - steps
        facts = self.recording.facts if self.recording else {}
        if facts.get("stopped") and not self._ahead() and self._passed >= facts["last_change"]:
            self._stop()

    def look_at_rates(self) -> None:
        """A replay runs on unrecorded for as long as the recording saw a rate being changed."""
        is_recorded = self._paused_at is None
        if self.planner.look(is_recorded) and not is_recorded:
            self._last_change = self._passed + 1

    def new_plan(self) -> Plan:
        """One that belongs to the step in progress, or else to the last."""
        done = self._next if self.recording else len(self.trace.steps)
        return Plan(self._line(), max(done - (self.step is None), 0))

    @contextmanager
    def between_steps(self) -> Iterator[None]:
        """Enclose work of the probe's own that belongs to no call."""
        self._enter_section()
        self.is_busy = True
        try:
            yield
        finally:
            self.is_busy = False

    def begin(self, kind: str, title: str, data: Any = None, rows: int | None = None) -> Any:
        """Open a step. Returns the data, with the recorded arrays in it where they differ."""
        arrays = [
            to_numpy(first_rows(a, rows) if rows else a) for a in arrays_in(data) if _is_data(a)
        ]
        step = Step(kind, title, self._line(), self._section, unwatched=self._unwatched)
        step.inputs = [self.trace.store(array) for array in arrays]
        step.shapes = [list(array.shape) for array in arrays]
        step.is_dummy = kind.startswith(FORWARD) and all(len(np.unique(a)) < 2 for a in arrays)
        step.draws = f"{self.seeds.digest()} {self.noise.digest()}"
        step.replays = self._recorded_place(step)
        self.step, self._tapped, self._paused_at = step, set(), None
        step.before = self.weights.snapshot()
        if not self.recording or step.replays is None:
            return data
        recorded = self.recording.steps[step.replays]
        self.weights.put_in(recorded.before, step.before)
        if recorded.shapes != step.shapes:
            return data
        load, pairs = self.recording.load, zip(recorded.inputs, step.inputs)

        def replayed(array: Any) -> Any:
            old, new = next(pairs) if _is_data(array) else ("", "")
            return array if old == new else with_rows(array, load(old))

        return map_arrays(replayed, data)

    def end(self, values: dict[str, Array]) -> None:
        step, self.step = self.step, None
        if step is None:
            return
        self.meet(place=step.replays)
        for name, value in {**values, **self._metric_results(step)}.items():
            step.values[name] = self.trace.store(first_rows(value, MOST_ROWS))
        step.after = self.weights.snapshot()
        self.trace.add_step(step)
        if self.recording and step.replays is not None:
            self._next = step.replays + 1
            self.weights.put_in(self.recording.steps[step.replays].after, step.after)

    def meet(self, variables: list[Variable] | None = None, place: int | None = None) -> None:
        """Take in the weights that the call in progress has so far."""
        if variables is None:
            variables = variables_of(self.roots) if tf.executing_eagerly() else []
        if place is None:
            place = self.step.replays if self.step else None
        if place is None:
            place = self._next if self.recording else len(self.trace.steps)
        self.weights.meet(variables, place, self._section)

    def note_output(self, layer: Any, arrays: list[Array], outer: Sequence[Any] = ()) -> None:
        if self.step and id(layer) not in self._tapped:
            self._tapped.add(id(layer))
            stored = [self.trace.store(first_rows(to_numpy(a), LAYER_ROWS)) for a in arrays]
            within = "".join(f"{o.name}/" for o in map(origin_of, outer) if o.is_named)
            self.step.outputs.append(Output(replace(origin_of(layer), within=within), stored))

    def note_value(self, name: str, value: Any) -> None:
        if self.step:
            count = sum(key.startswith(name) for key in self.step.values)
            if count < self.settings.steps:
                key = f"{name} {count + 1}" if count else name
                self.step.values[key] = self.trace.store(to_numpy(value))

    def observe(
        self, kind: str, title: str, data: Any, run: Callable[[Any], Any], *roots: Any
    ) -> Any:
        """Make one step of a call that takes data and returns numbers."""
        with self.call(kind, *roots) as is_recorded:
            if not is_recorded:
                return run(data)
            data = self.begin(kind, title, data)
            self.meet()
            result = run(data)
            self.end(numbered("output", result))
        return result

    def finish(self) -> None:
        if self._is_claimed and os.getpid() == self._process:
            self.is_busy = True
            self._check_weights()
            self._sum_up(has_ended=True)

    def _claims(self) -> bool:
        """Of the processes that a command starts, the first to run a model is the one watched."""
        if self._is_claimed is None:
            try:
                os.mkdir(os.path.join(self.trace.folder, "claimed"))
                self._is_claimed = True
            except FileExistsError:
                self._is_claimed = False
                self.trace.add_gap("more than one process ran a model; only the first was watched")
        return self._is_claimed

    def _enter_section(self) -> None:
        section = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
        if section != self._section:
            self.is_busy = True
            self._check_weights()
            self._section, self._next, self._unwatched = section, 0, 0
            self.weights.watched.clear()

    def _pass(self, kind: str) -> None:
        if self._paused_at is None:
            self._check_weights()
            self._paused_at, self._passed_before = time.monotonic(), self._passed
            self.trace.add_gap(f"{self._line()}: {LOOP_CUT}")
        self._passed += 1
        self._unwatched += not kind.startswith(FORWARD)
        if self.recording:
            is_over = self._passed > 2 * self.recording.facts.get("passed", 0) + 100
        else:
            is_short = self._passed - self._passed_before <= FEWEST_PASSED
            waited = time.monotonic() - self._paused_at
            is_over = waited > (LONGEST_PATIENCE if is_short else PATIENCE)
        if is_over and not self._section:
            self._stop()

    def _check_weights(self) -> None:
        """A step that only looks at what has happened to the weights since the last one."""
        if self.trace.steps and self._paused_at is None:
            roots, self.roots = self.roots, []
            self.begin("weights", "weights")
            self.end({})
            self.roots = roots

    def _stop(self) -> None:
        self.trace.add_facts(stopped=self._line() or True)
        self._sum_up(has_ended=False)
        sys.stdout.flush()
        sys.stderr.flush()
        open(os.path.join(self.trace.folder, DONE), "w").close()
        os._exit(0)

    def _sum_up(self, has_ended: bool) -> None:
        self.planner.note("shuffling", "on" if self.noise.would_shuffle else "off")
        self.planner.finish(has_ended)
        files = (vars(module).get("__file__") for module in list(sys.modules.values()) if module)
        originals = tuple(folder + os.sep for folder in self.settings.originals)
        own = (self.settings.scratch, sys.prefix + os.sep, os.path.dirname(__file__))
        strays = [f for f in files if isinstance(f, str) and f.startswith(originals)]
        self.trace.add_facts(
            passed=self._passed,
            last_change=self._last_change,
            strays=[f for f in strays if not f.startswith(own)],
        )

    def _ahead(self) -> list[tuple[int, Step]]:
        steps = self.recording.steps if self.recording else []
        return [
            (i, s)
            for i, s in enumerate(steps[self._next :], self._next)
            if s.section == self._section
        ]

    def _recorded_place(self, step: Step) -> int | None:
        """A port may add or drop a forward call, but all other steps come in the same order."""
        for place, recorded in self._ahead():
            if recorded.kind == step.kind:
                is_build = recorded.is_dummy != step.is_dummy
                if not is_build:
                    return place
            if not (recorded.kind.startswith(FORWARD) or recorded.kind == "weights"):
                break
        return None

    def _metric_results(self, step: Step) -> dict[str, Array]:
        results: dict[str, Array] = {}
        if tf.executing_eagerly() and not self._unwatched:
            for metric in self.metrics:
                with suppress(Exception):
                    name = str(metric.name).rstrip("_0123456789")
                    count = sum(key.startswith(f"metric {name}") for key in results)
                    label = f"metric {name}" + (f" #{count + 1}" if count else "")
                    results.update(numbered(label, metric.result()))
        return results

    def _line(self) -> str:
        return next(iter(users_lines(self.settings.scratch)), "")


def _is_data(value: Any) -> bool:
    """A single number is a setting, such as a rate, which a port may feed in another form."""
    is_single = not isinstance(value, list) and len(getattr(value, "shape", [0])) == 0
    return not is_variable(value) and not is_single
