"""What `verify` found."""

from dataclasses import dataclass, field
from enum import IntEnum

from codemods.verify.compare import Comparison
from codemods.verify.measures import Measure, Tolerance
from codemods.verify.runs import Failure


class Status(IntEnum):
    """The values are the exit statuses."""

    SAME = 0
    DIFFERS = 1
    UNPROVED = 2


@dataclass
class Verdict:
    command: list[str]
    tolerance: Tolerance
    old_versions: str
    new_versions: str
    comparison: Comparison = field(default_factory=Comparison)
    old_failure: Failure | None = None
    new_failure: Failure | None = None
    tests_passed: int = 0
    """On both sides."""
    tests_broken: list[str] = field(default_factory=list)
    has_other_functions: bool = False
    """The port has added or dropped a `tf.function`."""
    step_lines: dict[int, str] = field(default_factory=dict)
    """The new side's line for each recorded step."""
    source: dict[str, str] = field(default_factory=dict)
    """The text of the new side's lines that are mentioned, by `path:line`."""

    @property
    def status(self) -> Status:
        if self.old_failure:
            return Status.UNPROVED
        if self.tests_broken or (self.new_failure and self.new_failure.is_programs):
            return Status.DIFFERS
        if self.differences:
            return Status.DIFFERS
        return Status.UNPROVED if self.doubts or self.new_failure else Status.SAME

    @property
    def differences(self) -> list[Measure]:
        """With a weight unmatched, the sides started apart, so their differences say nothing."""
        return [] if self.comparison.unmatched_weights else self.comparison.differences

    @property
    def doubts(self) -> list[str]:
        comparison = self.comparison
        if self.old_failure or self.new_failure:
            return []
        doubts = comparison.unmatched_weights + comparison.doubts
        if not doubts and not self.tests_passed and not self.evidence:
            return [
                "nothing was compared: the old side never called fit, evaluate, predict, a layer, "
                "a gradient tape, a tf.function or Session.run"
            ]
        return doubts

    @property
    def evidence(self) -> list[Measure]:
        steps = self.comparison.steps
        measures = (m for m in self.comparison.measures if m.subject in ("value", "update"))
        return [m for m in measures if steps[m.step].kind != "fit"]

    @property
    def first_layer(self) -> Measure | None:
        """The layer at which the runs part, if they do so in the first step that differs."""
        first = next(iter(self.differences), None)
        layers = (m for m in self.comparison.measures if m.subject == "layer" and m.fails)
        if first is None or first.subject in ("data", "start", "plan"):
            return None
        return next((m for m in layers if m.step == first.step), None)
