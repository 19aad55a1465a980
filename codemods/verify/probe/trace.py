"""What one run of a program did, as a folder: `events.jsonl`, and an `.npy` file for each array.

Events are appended as they happen, so a run that is killed leaves all that it had seen. They name
arrays by the digest of their contents. Nothing is pickled.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

FORMAT = 1
EVENTS = "events.jsonl"
DONE = "done"
FORWARD = "forward"
"""The start of the kind of a step that only computes outputs."""
CUT = "fit was cut"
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
    replays: int | None = None
    """The place of the recorded step that this one stands for."""


@dataclass
class Plan:
    """What would steer the training of some weights after the recorded steps."""

    line: str
    step: int
    weights: list[str] = field(default_factory=list)
    rates: dict[str, float] = field(default_factory=dict)
    """By the moment at which each holds, such as `step 4100` or `epoch 30`."""
    settings: dict[str, float | str] = field(default_factory=dict)
    is_whole: bool = False
    """The rates reach to the end of training."""


class Trace:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.weights: list[Weight] = []
        self.steps: list[Step] = []
        self.plans: list[Plan] = []
        self.gaps: list[str] = []
        """What the run did that was not covered."""
        self.facts: dict[str, Any] = {}

    @classmethod
    def read(cls, folder: str) -> Trace:
        trace = cls(folder)
        if os.path.exists(os.path.join(folder, EVENTS)):
            with open(os.path.join(folder, EVENTS), encoding="utf-8") as lines:
                for line in lines:
                    if line.endswith("\n"):
                        trace._take(*json.loads(line))
        return trace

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
        return found

    def _path(self, digest: str) -> str:
        if not re.fullmatch("[0-9a-f]{40}", digest):
            raise ValueError(f"{digest!r} does not name an array")
        return os.path.join(self.folder, f"{digest}.npy")

    def _append(self, kind: str, event: Any) -> None:
        with open(os.path.join(self.folder, EVENTS), "a", encoding="utf-8") as lines:
            lines.write(json.dumps([kind, event]) + "\n")
        self._take(kind, event)

    def _take(self, kind: str, event: Any) -> None:
        if kind == "weight":
            parts = {"layer": Origin(**event["layer"]), "law": event["law"] and Law(**event["law"])}
            self.weights.append(Weight(**{**event, **parts}))
        elif kind == "step":
            outputs = [Output(Origin(**o["layer"]), o["arrays"]) for o in event["outputs"]]
            self.steps.append(Step(**{**event, "outputs": outputs}))
        elif kind == "plan":
            self.plans.append(Plan(**event))
        elif kind == "gap":
            self.gaps.append(event)
        else:
            self.facts.update(event)
