"""What `verify` found."""

from dataclasses import dataclass, field
from enum import IntEnum

from codemods.verify.compare import Comparison
from codemods.verify.edited import Edited
from codemods.verify.failures import Failure
from codemods.verify.measures import Measure, Tolerance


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
    is_new_stopped: bool = False
    """The new side was stopped in a long loop, so the rest of it did not run."""
    tests_passed: int = 0
    """On both sides."""
    broken: dict[Failure, list[str]] = field(default_factory=dict)
    """The tests that passed on the old side only, by their causes."""
    edited: Edited = field(default_factory=Edited)
    edits_not_run: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """The dependencies that an environment lacks, each with the reason."""
    concerns: dict[str, list[str]] = field(default_factory=dict)
    """The findings and fixes at the lines where the proof failed."""
    has_other_functions: bool = False
    """The port has added or dropped a `tf.function`."""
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
    def tests_broken(self) -> list[str]:
        return [name for names in self.broken.values() for name in names]

    @property
    def edits_run(self) -> int:
        return len(self.edited.places) - len(self.edits_not_run)

    @property
    def places(self) -> set[str]:
        """The new side's lines where the proof failed."""
        failures = filter(None, [self.new_failure, *self.broken])
        found = {place for failure in failures for place in (failure.line, *failure.callers)}
        for measure in filter(None, [self.first_layer, *self.differences[:20]]):
            found |= {measure.line, self.line_of(measure)}
        return found - {""}

    def line_of(self, measure: Measure) -> str:
        """That of the call in which it was measured."""
        is_result = measure.subject == "result"
        return "" if is_result else self.comparison.step_lines.get(measure.step, "")

    @property
    def differences(self) -> list[Measure]:
        """With a weight unmatched, the sides started apart, so their differences say nothing."""
        return [] if self.comparison.unmatched_weights else self.comparison.differences

    @property
    def doubts(self) -> list[str]:
        comparison = self.comparison
        if self.old_failure or self.new_failure or self.broken:
            return []
        doubts = comparison.unmatched_weights + comparison.doubts
        if not doubts and not self.tests_passed and not self.evidence:
            return [
                "nothing was compared: the old side never called fit, evaluate, predict, a layer, "
                "a gradient tape, a tf.function or Session.run"
            ]
        if self.edits_not_run and not self.edits_run:
            return [*doubts, "none of the edits ran, so this command says nothing about them"]
        return doubts

    @property
    def evidence(self) -> list[Measure]:
        steps = self.comparison.steps
        measures = (m for m in self.comparison.measures if m.subject in ("value", "update"))
        found = [m for m in measures if steps[m.step].kind != "fit"]
        # With no model and no edit, a printed number may have nothing to do with TensorFlow.
        results = (m for m in self.comparison.measures if m.subject == "result")
        return [*found, *results] if found or self.edits_run else []

    @property
    def first_layer(self) -> Measure | None:
        """The layer at which the runs part, if they do so in the first step that differs."""
        first = next(iter(self.differences), None)
        layers = (m for m in self.comparison.measures if m.subject == "layer" and m.fails)
        if first is None or first.subject in ("data", "rows", "start", "plan", "result"):
            return None
        return next((m for m in layers if m.step == first.step), None)
