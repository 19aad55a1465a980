"""What one run of a program did, as a folder: files of events, and an `.npy` file for each array.

Events are appended as they happen, so a run that is killed leaves all that it had seen. They name
arrays by the digest of their contents. Nothing is pickled.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

FORMAT = 2
EVENTS = "events.jsonl"
DONE = "done"
FORWARD = "forward"
"""The start of the kind of a step that only computes outputs."""
CUT = "fit was cut"
BETWEEN_EPOCHS_OF_ARRAYS = "of the rows from epoch to epoch"
Array = Any


@dataclass
class Origin:
    """The layer that a weight or an output belongs to."""

    name: str = ""
    kind: str = ""
    is_named: bool = False
    """The program chose the name, so it is the same on every version."""
    role: str = ""
    """The attribute under which its parent holds it."""
    line: str = ""
    within: str = ""
    """The names that the program gave to the layers round it, each with a slash."""

    @property
    def label(self) -> str:
        return self.within + self.name

    @property
    def prefix(self) -> str:
        """What `within` is for the layers inside it."""
        return f"{self.label}/" if self.is_named else self.within


@dataclass
class Law:
    """The distribution that a starting value was drawn from."""

    kind: str
    shift: float
    scale: float
    draw: str
    """Weights that have the same one are copies of each other. Empty where that is not known."""


@dataclass
class Weight:
    key: str
    """A replayed weight has the key of the recorded one that it was matched with."""
    name: str
    layer: Origin
    shape: list[int]
    trainable: bool
    start: str
    """The value that the program itself gave it."""
    law: Law | None
    step: int
    section: str
    settings: dict[str, float | str] = field(default_factory=dict)
    """Those of its own and of its layer, whose effect may not show in the first steps."""
    forget_bias: float | None = None
    """Set for the fused weights of a TensorFlow 1 LSTM cell."""

    @property
    def label(self) -> str:
        return f"{self.layer.label}/{self.name}" if self.layer.name else self.name


@dataclass
class Output:
    layer: Origin
    arrays: list[str]


@dataclass
class Form:
    inputs: int
    """How many of a step's inputs the data makes."""
    is_arrays: bool
    has_class_weights: bool


@dataclass
class Step:
    kind: str
    """Only steps of one kind can stand for each other."""
    title: str
    line: str
    section: str = ""
    """The test that was running."""
    inputs: list[str] = field(default_factory=list)
    shapes: list[list[int]] = field(default_factory=list)
    is_dummy: bool = False
    """A call on constant input, as is made to build a model."""
    draws: str = ""
    """A digest of the state of the program's random generators."""
    values: dict[str, str] = field(default_factory=dict)
    lines: dict[str, str] = field(default_factory=dict)
    """The lines that made the values, where they are not the step's own."""
    outputs: list[Output] = field(default_factory=list)
    before: dict[str, str] = field(default_factory=dict)
    after: dict[str, str] = field(default_factory=dict)
    unwatched: int = 0
    """How many calls that may train had gone by unrecorded."""
    whole: list[str] = field(default_factory=list)
    """All that `predict` gave, of which `values` has the first rows."""
    forms: list[Form] = field(default_factory=list)
    """Those of the data of `fit` or `evaluate`, and of the validation data."""
    is_random: bool = False
    """Making its later batches drew random numbers."""
    fetches: str | None = None
    """The keys under which `Session.run` was asked for its values."""
    replays: int | None = None
    """The place of the recorded step that this one stands for."""

    def has_other_form(self, replay: Step) -> bool:
        return bool(self.forms) and self.forms != replay.forms


@dataclass
class Plan:
    """What would steer the training of some weights after the recorded steps."""

    line: str
    step: int
    weights: list[str] = field(default_factory=list)
    rates: dict[str, float] = field(default_factory=dict)
    """By the moment at which each holds, such as `step 4100` or `epoch 30`."""
    settings: dict[str, float | str] = field(default_factory=dict)
    callbacks: list[str] | None = None
    is_whole: bool = False
    """The rates reach to the end of training."""


@dataclass
class Feed:
    """All the data of a call, or what one epoch would read of it, or how its loop goes."""

    name: str
    step: int
    sums: list[str] = field(default_factory=list)
    """For each array, a few numbers for each row."""
    width: int = 1
    """The rows that each of those stands for."""
    batches: int = 0
    """How many they came in, if from a stream."""
    read: int = 0
    """The batches that a replay may read of it, where time sets the limit for a recording."""
    is_whole: bool = False
    draws: str = ""
    """Set if reading it drew random numbers. The same draws must give the same data."""
    steps: int | None = None
    order: dict[str, str] = field(default_factory=dict)
    error: str = ""
    traits: list[str] = field(default_factory=list)
    """Set for the samples of a random layer, where it names the numbers of a row."""


@dataclass
class Result:
    """The numbers in one thing that the program printed, or in a file that it saved."""

    file: str
    line: str
    form: str
    """A digest of the words round the numbers."""
    numbers: dict[str, str]
    """By their labels. Each holds the values, and then the worth of their last digits."""
    step: int = 0
    has_drifted: bool = False
    """Training had gone on unrecorded."""
    draws: str = ""


class Trace:
    def __init__(self, folder: str, part: int = 0) -> None:
        self.folder, self.part = folder, part
        """Each process has a part of its own, from 1. Part 0 is about the run as a whole."""
        self.marks: dict[int, list[str]] = {}
        """The marks in the code that were reached, with the values seen there."""
        self.feeds: list[Feed] = []
        self.results: list[Result] = []
        self.weights: list[Weight] = []
        self.steps: list[Step] = []
        self.plans: list[Plan] = []
        self.gaps: list[str] = []
        """What the run did that was not covered."""
        self.facts: dict[str, Any] = {}

    @classmethod
    def read(cls, folder: str, part: int = 0) -> Trace:
        trace = cls(folder, part)
        if os.path.exists(trace.events):
            with open(trace.events, encoding="utf-8") as lines:
                for line in lines:
                    if line.endswith("\n"):
                        trace._take(*json.loads(line))
        return trace

    @property
    def events(self) -> str:
        return os.path.join(self.folder, f"events-{self.part}.jsonl" if self.part else EVENTS)

    def parts(self) -> list[Trace]:
        found = (re.fullmatch(r"events-(\d+)\.jsonl", name) for name in os.listdir(self.folder))
        return [Trace.read(self.folder, n) for n in sorted(int(name[1]) for name in found if name)]

    def as_met_at(self, weight: Weight, place: int) -> Weight:
        """A weight that has been loaded since it was made starts with what was loaded."""
        now = self.steps[place].before.get(weight.key) if place < len(self.steps) else None
        return weight if now in (None, weight.start) else replace(weight, start=now, law=None)

    def add_mark(self, number: int, value: str) -> None:
        self._append("mark", [number, value])

    def add_feed(self, feed: Feed) -> None:
        self._append("feed", asdict(feed))

    def add_result(self, result: Result) -> None:
        self._append("result", asdict(result))

    def add_weight(self, weight: Weight) -> None:
        self._append("weight", asdict(weight))

    def add_step(self, step: Step) -> None:
        self._append("step", asdict(step))

    def add_plan(self, plan: Plan) -> None:
        self._append("plan", asdict(plan))

    def add_gap(self, gap: str) -> None:
        if gap not in self.gaps:
            self._append("gap", gap)

    def add_facts(self, **facts: Any) -> None:
        self._append("facts", facts)

    def store(self, array: Array) -> str:
        header = f"{array.dtype}{array.shape}".encode()
        digest = hashlib.sha1(header + array.tobytes()).hexdigest()
        if not os.path.exists(self._path(digest)):
            np.save(self._path(digest), array, allow_pickle=False)
        return digest

    def load(self, digest: str) -> Array:
        return np.load(self._path(digest), allow_pickle=False)

    def digests(self) -> set[str]:
        found = {weight.start for weight in self.weights}
        for step in self.steps:
            found.update(step.inputs, *(output.arrays for output in step.outputs))
            found.update(step.values.values(), step.before.values(), step.after.values())
            found.update(step.whole)
        found.update(*(feed.sums for feed in self.feeds))
        found.update(*(result.numbers.values() for result in self.results))
        return found

    def _path(self, digest: str) -> str:
        if not re.fullmatch("[0-9a-f]{40}", digest):
            raise ValueError(f"{digest!r} does not name an array")
        return os.path.join(self.folder, f"{digest}.npy")

    def _append(self, kind: str, event: Any) -> None:
        with open(self.events, "a", encoding="utf-8") as lines:
            lines.write(json.dumps([kind, event]) + "\n")
        self._take(kind, event)

    def _take(self, kind: str, event: Any) -> None:
        if kind == "weight":
            parts = {"layer": Origin(**event["layer"]), "law": event["law"] and Law(**event["law"])}
            self.weights.append(Weight(**{**event, **parts}))
        elif kind == "step":
            outputs = [Output(Origin(**o["layer"]), o["arrays"]) for o in event["outputs"]]
            forms = [Form(**form) for form in event.get("forms", ())]
            self.steps.append(Step(**{**event, "outputs": outputs, "forms": forms}))
        elif kind == "plan":
            self.plans.append(Plan(**event))
        elif kind == "mark":
            self.marks.setdefault(event[0], []).append(event[1])
        elif kind == "feed":
            self.feeds.append(Feed(**event))
        elif kind == "result":
            self.results.append(Result(**event))
        elif kind == "gap":
            self.gaps.append(event)
        else:
            self.facts.update(event)
