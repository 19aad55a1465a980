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
from .processes import claim, is_first_process
from .seeds import Seeds
from .settings import Settings
from .threads import is_programs_thread
from .trace import DONE, FORWARD, Array, Feed, Form, Output, Plan, Step, Trace
from .variables import Variable, is_variable, origin_of, variables_of
from .weights import Weights

FEWEST_CALLS = 3
PATIENCE = 2.0
"""Seconds of work for which a loop runs on unrecorded, in case it ends and more follows."""
FEWEST_PASSED, LONGEST_PATIENCE = 30, 30.0
"""A short loop gets longer, so that what is covered does not depend on the machine's speed."""
LOOP_CUT = "only the loop's first calls were compared one by one"
MOST_ROWS = 512
MOST_BYTES = 64 << 20
LAYER_ROWS, LAYER_NUMBERS = 8, 1 << 18


class Recorder:
    def __init__(self, settings: Settings, seeds: Seeds) -> None:
        self.settings, self.seeds = settings, seeds
        self.whole_run = Trace(settings.trace)
        recording = Trace.read(settings.recording) if settings.recording else None
        self.is_thorough = not recording or recording.facts.get("format") != 1
        """A recording of format 1 has only the first batches of the main thread's calls."""
        self.layers: list[Any] = []
        """The layers that are being called, outermost first."""
        self.noise = Noise(self.layers, settings.jitter)
        self.is_busy = False
        self._start()

    def _start(self) -> None:
        self.trace = Trace(self.settings.trace)
        self.recording: Trace | None = None
        self.weights = Weights(self.trace, self.settings.jitter, self.noise.draws)
        self.planner = Planner(self.trace, self.weights)
        self.metrics: list[Any] = []
        self.roots: list[Any] = []
        """The models and layers of the call in progress."""
        self.step: Step | None = None
        self.last_place: int | None = None
        """That of the last step in the recording, unless it has none there."""
        self.kind = ""
        """That of the call in progress."""
        self.section = ""
        self.at_end: list[Callable[[], None]] = []
        self._process = os.getpid()
        self._thread, self._threads = threading.current_thread(), {threading.main_thread()}
        self._calls: Counter[tuple[str, ...]] = Counter()
        self._steps: Counter[tuple[str, ...]] = Counter()
        self._next = self._passed = self._passed_before = self._last_change = self._unwatched = 0
        self._paused_at: float | None = None
        self._waiting: dict[Any, Callable[[], None]] = {}
        self._tapped: set[int] = set()
        self._has_finished, self._work_before = False, 0.0

    def forked(self) -> None:
        """A child that was forked during a call only helps with that, and stays busy."""
        if not self.is_busy:
            self._start()

    @property
    def is_free(self) -> bool:
        """Whether a call made now is the program's own, and not part of one being watched."""
        thread = threading.current_thread()
        is_watched = is_programs_thread() if self.is_thorough else thread is threading.main_thread()
        if not is_watched:
            if not self.is_busy:
                self.trace.add_gap("what ran in a library's threads was not watched")
            return False
        if thread is not self._thread and os.getpid() == self._process:
            others = self._threads - {thread, threading.main_thread()}
            if self.is_busy or any(other.is_alive() for other in others):
                self._note_tangle()
        if self.is_busy:
            return False
        self._thread = thread
        self._threads.add(thread)
        return self._claims()

    def hears_prints(self) -> bool:
        """Workers that run no model print in any order."""
        is_own = self.trace.part or is_first_process()
        is_main = threading.current_thread() in self._threads
        return bool(is_own and is_main and self._claims())

    def moment(self) -> tuple[int, bool, str]:
        """The last step, whether training has gone on unrecorded, and the state of chance."""
        return self.last_place or 0, bool(self._unwatched), self._draws()

    def if_compared(self, key: Any, note: Callable[[], None]) -> None:
        """Note something, unless it turns out to lie among a loop's unrecorded calls."""
        if self._paused_at is None:
            note()
        else:
            self._waiting[key] = note

    def recorded_feeds(self, place: int) -> dict[str, Feed]:
        feeds = self.recording.feeds if self.recording else []
        return {feed.name: feed for feed in feeds if feed.step == place}

    def exchange(self, outputs: list[Array]) -> None:
        """Keep the whole outputs of the step, and write the recorded ones over them."""
        step = self.step
        if not (step and self.is_thorough and 0 < sum(a.nbytes for a in outputs) <= MOST_BYTES):
            return
        step.whole = [self.trace.store(to_numpy(array)) for array in outputs]
        if self.recording and step.replays is not None:
            for array, digest in zip(outputs, self.recording.steps[step.replays].whole):
                recorded = self.recording.load(digest)
                is_like = (recorded.shape, recorded.dtype.kind) == (array.shape, "f")
                if is_like and array.flags.writeable and np.allclose(array, recorded, 1e-3, 1e-4):
                    array[...] = recorded

    @contextmanager
    def call(self, kind: str, *roots: Any) -> Iterator[bool]:
        """Enclose one of the program's calls. Yields whether it is to be recorded."""
        self._enter_section()
        site = (self.section, kind, *users_lines(self.settings.scratch))
        is_recorded = self._calls[site] < FEWEST_CALLS or self._steps[site] < self.settings.steps
        self.is_busy, self.roots, steps = True, list(roots), len(self.trace.steps)
        self.kind = kind
        try:
            if not is_recorded:
                self._pass(kind)
            yield is_recorded
            if not is_recorded:
                self._waiting.clear()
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
        return Plan(self.line(), max(done - (self.step is None), 0))

    @contextmanager
    def between_steps(self) -> Iterator[None]:
        """Enclose work of the probe's own that belongs to no call."""
        self._enter_section()
        self.is_busy = True
        try:
            yield
        finally:
            self.is_busy = False

    def begin(
        self,
        kind: str,
        title: str,
        data: Any = None,
        rows: int | None = None,
        forms: Sequence[Form] = (),
    ) -> Any:
        """Open a step. Returns the data, with the recorded arrays in it where they differ."""
        arrays = [
            to_numpy(first_rows(a, rows) if rows else a) for a in arrays_in(data) if _is_data(a)
        ]
        step = Step(kind, title, self.line(), self.section, unwatched=self._unwatched)
        step.forms = list(forms)
        step.inputs = [self.trace.store(array) for array in arrays]
        step.shapes = [list(array.shape) for array in arrays]
        step.is_dummy = kind.startswith(FORWARD) and all(len(np.unique(a)) < 2 for a in arrays)
        step.draws = self._draws()
        self._take_waiting()
        step.replays = self._recorded_place(step)
        self.step, self._tapped, self._paused_at = step, set(), None
        step.before = self.weights.snapshot()
        if not self.recording or step.replays is None:
            return data
        recorded = self.recording.steps[step.replays]
        self.weights.put_in(recorded.before, step.before)
        if recorded.shapes != step.shapes or recorded.has_other_form(step):
            return data
        load, pairs = self.recording.load, zip(recorded.inputs, step.inputs)

        def replayed(array: Any) -> Any:
            old, new = next(pairs) if _is_data(array) else ("", "")
            return array if old == new else with_rows(array, load(old))

        return map_arrays(replayed, data)

    def end(self, values: dict[str, Array]) -> None:
        step = self.step
        if step is None:
            return
        self.meet(place=step.replays)
        self.step = None
        for name, value in {**values, **self._metric_results(step)}.items():
            step.values[name] = self.trace.store(first_rows(value, MOST_ROWS))
        step.after = self.weights.snapshot()
        self.last_place = step.replays if self.recording else len(self.trace.steps)
        self.trace.add_step(step)
        if self.recording and step.replays is not None:
            self._next = step.replays + 1
            self.weights.put_in(self.recording.steps[step.replays].after, step.after)

    def meet(self, variables: list[Variable] | None = None, place: int | None = None) -> None:
        """Take in the weights that the call in progress has so far."""
        step = self.step
        if self.recording and step and step.replays is None and step.kind.startswith(FORWARD):
            return  # A port may call a model only to build it, and then load its weights.
        if variables is None:
            variables = variables_of(self.roots) if tf.executing_eagerly() else []
        if place is None:
            place = self.step.replays if self.step else None
        if place is None:
            place = self._next if self.recording else len(self.trace.steps)
        self.weights.meet(variables, place, self.section)

    def note_output(self, layer: Any, arrays: list[Array], outer: Sequence[Any] = ()) -> None:
        if self.step and id(layer) not in self._tapped:
            self._tapped.add(id(layer))
            stored = [self.trace.store(_head(a)) for a in arrays]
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
        if self.trace.part and os.getpid() == self._process and not self._has_finished:
            self.is_busy = True
            self._take_waiting()
            self._paused_at = None if self.is_thorough else self._paused_at
            self._check_weights()
            self._sum_up(has_ended=True)

    def _claims(self) -> bool:
        if not self.trace.part:
            if not self.is_thorough and os.path.exists(Trace(self.trace.folder, 1).events):
                self.trace.add_gap("more than one process ran a model; only the first was watched")
                return False
            folder = self.settings.recording
            claim(self.trace, Trace(folder) if folder else None)
            self.recording = Trace.read(folder, self.trace.part) if folder else None
            self.weights.recording = self.recording
        return True

    def _note_tangle(self) -> None:
        if self.trace.part and "tangled_at" not in self.trace.facts:
            self.trace.add_facts(tangled_at=self.last_place or 0)

    def _take_waiting(self) -> None:
        waiting, self._waiting = self._waiting, {}
        for note in waiting.values():
            note()

    def _draws(self) -> str:
        return f"{self.seeds.digest()} {self.noise.digest()}"

    def _enter_section(self) -> None:
        section = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
        if section != self.section:
            self.is_busy = True
            self._check_weights()
            self.section, self._next, self._unwatched = section, 0, 0
            self.weights.watched.clear()

    def _pass(self, kind: str) -> None:
        if self._paused_at is None:
            self._check_weights()
            self._paused_at, self._passed_before = time.monotonic(), self._passed
            self.trace.add_gap(f"{self.line()}: {LOOP_CUT}")
            self.trace.add_facts(loop=self.line())
            self._work_before = time.process_time()
        self._passed += 1
        self._unwatched += not kind.startswith(FORWARD)
        if self.recording:
            is_over = self._passed > 2 * self.recording.facts.get("passed", 0) + 100
        else:
            is_short = self._passed - self._passed_before <= FEWEST_PASSED
            waited = time.monotonic() - self._paused_at
            worked = min(waited, time.process_time() - self._work_before)
            is_over = waited > LONGEST_PATIENCE or (worked > PATIENCE and not is_short)
        if is_over and not self.section:
            self._stop()

    def _check_weights(self) -> None:
        """A step that only looks at what has happened to the weights since the last one."""
        if self.trace.steps and self._paused_at is None:
            roots, self.roots = self.roots, []
            self.begin("weights", "weights")
            self.end({})
            self.roots = roots

    def _stop(self) -> None:
        self.trace.add_facts(stopped=self.line() or True)
        self._sum_up(has_ended=False)
        sys.stdout.flush()
        sys.stderr.flush()
        open(os.path.join(self.trace.folder, DONE), "w").close()
        os._exit(0)

    def _sum_up(self, has_ended: bool) -> None:
        self._has_finished = True
        for job in self.at_end:
            job()
        if self.noise.shuffles:
            self.planner.note("Dataset.shuffle", " and ".join(sorted(self.noise.shuffles)))
        would_shuffle = self.noise.would_shuffle or self.seeds.would_shuffle
        self.planner.note("shuffling", "on" if would_shuffle else "off")
        self.planner.finish(has_ended)
        files = (vars(module).get("__file__") for module in list(sys.modules.values()) if module)
        originals = tuple(folder + os.sep for folder in self.settings.originals)
        own = (self.settings.scratch, sys.prefix + os.sep, os.path.dirname(__file__))
        strays = [f for f in files if isinstance(f, str) and f.startswith(originals)]
        self.trace.add_facts(
            passed=self._passed,
            moment=self.moment(),
            last_change=self._last_change,
            strays=[f for f in strays if not f.startswith(own)],
        )

    def _ahead(self) -> list[tuple[int, Step]]:
        steps = self.recording.steps if self.recording else []
        return [
            (i, s)
            for i, s in enumerate(steps[self._next :], self._next)
            if s.section == self.section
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

    def line(self) -> str:
        return next(iter(users_lines(self.settings.scratch)), "")


def _head(output: Any) -> Array:
    """Cut before it is copied, since a layer's output may be far larger than the model."""
    array = np.asarray(output)
    rows = LAYER_NUMBERS // max(int(np.prod(array.shape[1:])), 1)
    return to_numpy(first_rows(array, min(max(rows, 1), LAYER_ROWS)))


def _is_data(value: Any) -> bool:
    """A single number is a setting, such as a rate, which a port may feed in another form."""
    is_single = not isinstance(value, list) and len(getattr(value, "shape", [0])) == 0
    return not is_variable(value) and not is_single
