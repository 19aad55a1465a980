"""Measures a replay against its recording."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from codemods.verify.measures import (
    Measure,
    Subject,
    Tolerance,
    allowance,
    change,
    distance,
    rounding,
    size_of,
)
from codemods.verify.plans import plans
from codemods.verify.probe.matching import paired
from codemods.verify.probe.trace import FORWARD, Array, Output, Step, Trace, Weight
from codemods.verify.starts import starts
from codemods.verify.value_names import OPTIONAL, paired_names

AVERAGED = "is averaged otherwise over batches of unequal size"
TINY = 3e-8
"""An update this small is nothing but rounding."""


@dataclass
class Comparison:
    steps: list[Step] = field(default_factory=list)
    """Those of the recording."""
    measures: list[Measure] = field(default_factory=list)
    """In the order in which things happened, and then what was planned."""
    weights: int = 0
    unmatched_weights: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Reasons why finding no difference would prove nothing."""
    gaps: list[str] = field(default_factory=list)
    step_lines: dict[int, str] = field(default_factory=dict)
    """The new side's line for each recorded step."""

    @property
    def differences(self) -> list[Measure]:
        """Layers only say where: a right port may cut the same model into other layers."""
        return [m for m in self.measures if m.fails and m.subject != "layer"]

    def sifted(self, found: Iterable[Measure | str]) -> list[Measure]:
        """The measures. Each sentence among them says what was not covered."""
        measures = []
        for item in found:
            if isinstance(item, str):
                self.add_gap(item)
            else:
                measures.append(item)
        return measures

    def add_gap(self, gap: str) -> None:
        if gap not in self.gaps:
            self.gaps.append(gap)

    def add_doubt(self, doubt: str) -> None:
        if doubt not in self.doubts:
            self.doubts.append(doubt)

    def lose_track(self, place: int, reason: str) -> None:
        """From this step on the calls cannot be paired, so their differences say nothing."""
        self.measures = [m for m in self.measures if m.step < place]
        self.add_doubt(reason)

    def add(self, other: "Comparison") -> None:
        """Take in that of another process."""
        self.measures += [replace(m, step=m.step + len(self.steps)) for m in other.measures]
        self.step_lines |= {at + len(self.steps): line for at, line in other.step_lines.items()}
        self.steps += other.steps
        self.weights += other.weights
        self.unmatched_weights += other.unmatched_weights
        self.doubts += other.doubts
        self.sifted(other.gaps)


def compare(old: Trace, new: Trace, tolerance: Tolerance) -> Comparison:
    return _Comparer(old, new, tolerance).run()


def replayed(old: Trace, new: Trace) -> Iterator[tuple[int, Step, Step]]:
    for step in new.steps:
        if step.replays is not None:
            yield step.replays, old.steps[step.replays], step


class Look(NamedTuple):
    """One sight of a weight on both sides, as digests."""

    step: int
    is_before: bool
    key: str
    previous: str
    old: str
    new: str

    @property
    def place(self) -> int:
        """What happened between two steps belongs to the first."""
        return max(self.step - self.is_before, 0)


def looks(old: Trace, new: Trace, drifted: bool = False) -> Iterator[Look]:
    """Either those that follow unrecorded training, or all the others."""
    previous, unwatched = {weight.key: weight.start for weight in old.weights}, (0, 0)
    for place, recorded, step in replayed(old, new):
        # Where the sides have trained on unwatched, they have drifted apart.
        has_drifted = unwatched != (recorded.unwatched, step.unwatched)
        unwatched = recorded.unwatched, step.unwatched
        phases = (True, recorded.before, step.before), (False, recorded.after, step.after)
        for is_before, first, second in phases:
            for key in (key for key in first if key in second):
                if (is_before and has_drifted) == drifted:
                    yield Look(place, is_before, key, previous[key], first[key], second[key])
                previous[key] = first[key]


class _Comparer:
    def __init__(self, old: Trace, new: Trace, tolerance: Tolerance) -> None:
        self.old, self.new, self.tolerance = old, new, tolerance
        self.result = Comparison(old.steps, gaps=list(old.gaps))
        self.result.step_lines = {place: step.line for place, _, step in replayed(old, new)}
        self.lost: list[tuple[int, str]] = []
        self.old_weights = {weight.key: weight for weight in old.weights}
        self.new_weights = {weight.key: weight for weight in new.weights}

    def run(self) -> Comparison:
        early = self._starts() if self.old.steps else []
        late = list(filter(None, map(self._update, looks(self.old, self.new))))
        during = [m for pair in replayed(self.old, self.new) for m in self._step(*pair)]
        self.result.measures = sorted(early + during + late, key=lambda measure: measure.step)
        if self.old.steps:
            self.result.measures += self.result.sifted(plans(self.old, self.new, self.tolerance))
        for place, reason in self.lost[:1]:
            self.result.lose_track(place, reason)
        self._note_unmatched_steps()
        return self.result

    def _starts(self) -> list[Measure]:
        for weight in self.old.weights:
            if weight.key not in self.new_weights:
                self.result.unmatched_weights.append(
                    f"{_described(weight)} is only on the old side"
                )
        for weight in self.new.weights:
            if weight.key not in self.old_weights:
                self.result.unmatched_weights.append(
                    f"{_described(weight)} is only on the new side"
                )
        self.result.weights = len(self.old_weights.keys() & self.new_weights.keys())
        return list(starts(self.old, self.new, self.tolerance))

    def _step(self, place: int, recorded: Step, step: Step) -> Iterator[Measure]:
        yield from self._data(place, recorded, step)
        yield from self._layers(place, recorded.outputs, step.outputs)
        for name, new_name in self._paired_values(place, recorded, step):
            old = self.old.load(recorded.values[name])
            if (
                old.dtype.kind == "f"
                and np.isnan(old).any()
                and name.startswith(("loss", "output"))
            ):
                self.result.add_doubt(
                    f"{recorded.line}: the old side's {name} is NaN, which proves nothing"
                )
            if new_name is not None:
                new = self.new.load(step.values[new_name])
                line = step.lines.get(new_name) or step.line
                measure = self._measure("value", name, place, line, old, new)
                if measure.fails and _is_mean_part_of_loss(name, recorded):
                    self.result.add_gap(f"{line}: {name} {AVERAGED}")
                else:
                    yield measure
            elif name == "penalty" and not old:
                continue  # `predict` gives none.
            elif not OPTIONAL.fullmatch(name):
                yield Measure("value", name, place, step.line, np.inf, 0, 0, "it is gone")
            else:
                self.result.add_gap(f"{name} is not there on the new side")

    def _paired_values(
        self, place: int, recorded: Step, step: Step
    ) -> Iterable[tuple[str, str | None]]:
        """A port may fetch the same values in another order or form, or along with others."""
        names = list(recorded.values), list(step.values)
        if step.kind != "run":
            return paired_names(*names)

        def agree(name: str, new_name: str) -> bool:
            old, new = self.old.load(recorded.values[name]), self.new.load(step.values[new_name])
            return distance(old, new)[0] <= allowance(old, self.tolerance)

        pairs: dict[str, str] = {}
        for name in names[0]:
            free = sorted(set(names[1]) - set(pairs.values()), key=lambda other: other != name)
            pairs.update(islice(((name, other) for other in free if agree(name, other)), 1))
        has_same_keys = recorded.fetches in (None, step.fetches)
        if len(pairs) == len(names[0]):
            return pairs.items()
        if len(names[0]) == len(names[1]) and has_same_keys:
            return paired_names(*names)
        reason = f"{step.line}: Session.run fetches other things than on the old side"
        self.lost.append((place, f"{reason}, and they could not be paired"))
        return ()

    def _data(self, place: int, recorded: Step, step: Step) -> Iterator[Measure]:
        if recorded.has_other_form(step):
            return  # The data has another form, and is compared row by row.
        if len(recorded.inputs) != len(step.inputs):
            counts = (
                f"{len(recorded.inputs)} arrays on the old side and {len(step.inputs)} on the new"
            )
            self.result.add_doubt(f"{step.line}: {step.title} is given {counts}")
            self.lost += [(place, self.result.doubts[-1])] if step.kind == "run" else []
            return
        for number, (old, new) in enumerate(zip(recorded.inputs, step.inputs, strict=True), 1):
            arrays = self.old.load(old).squeeze(), self.new.load(new).squeeze()
            yield self._measure("data", f"input {number}", place, step.line, *arrays)

    def _layers(self, place: int, old: list[Output], new: list[Output]) -> Iterator[Measure]:
        def shapes(output: Output) -> tuple[tuple[int, ...], ...]:
            trace = self.old if any(output is other for other in old) else self.new
            return tuple(trace.load(digest).shape[1:] for digest in output.arrays)

        def kind(output: Output) -> tuple[object, ...] | None:
            """Layers of a kind are paired in order only if both sides have as many."""
            counts = {sum(o.layer.kind == output.layer.kind for o in side) for side in (old, new)}
            return (output.layer.kind, shapes(output)) if len(counts) == 1 else None

        keys: list[Callable[[Output], object]] = [
            lambda output: output.layer.name if output.layer.is_named else None,
            kind,
        ]
        for index, partner in sorted(paired(new, old, keys).items()):
            layer, digests = (
                new[index].layer,
                zip(old[partner].arrays, new[index].arrays, strict=False),
            )
            arrays = [_common_rows(self.old.load(a), self.new.load(b)) for a, b in digests]
            each = [self._measure("layer", layer.label, place, layer.line, *a) for a in arrays]
            yield max(each, key=lambda measure: measure.share)

    def _update(self, look: Look) -> Measure | None:
        if look.previous == look.old == look.new:
            return None
        weight, previous = self.new_weights[look.key], self.old.load(look.previous)
        old, new = self.old.load(look.old), self.new.load(look.new)
        moved = change(old, previous)
        error, detail = distance(moved, change(new, previous))
        allowed = self.tolerance.update_rtol * size_of(moved) + rounding(old) + TINY
        if forget_bias := self.old_weights[look.key].forget_bias:
            allowed += rounding(np.float32(forget_bias))  # A Keras cell stores it in its bias.
        if not self.old_weights[weight.key].trainable:
            allowed = max(allowed, allowance(old, self.tolerance) - self.tolerance.atol)
        if old.dtype.kind != "f":
            allowed = 0.0
        place, line = look.place, weight.layer.line
        return Measure(
            "update", weight.label, place, line, error, allowed, size_of(moved), detail, weight.key
        )

    def _measure(
        self, subject: Subject, name: str, place: int, line: str, old: Array, new: Array
    ) -> Measure:
        error, detail = distance(old, new)
        allowed = allowance(old, self.tolerance)
        return Measure(subject, name, place, line, error, allowed, size_of(old), detail)

    def _note_unmatched_steps(self) -> None:
        reached = {place for place, *_ in replayed(self.old, self.new)}
        for place, step in enumerate(self.old.steps):
            is_covered_later = step.kind == "weights" and place < max(reached, default=0)
            if place not in reached and not step.is_dummy and not is_covered_later:
                self.result.add_doubt(
                    f"{step.line}: the new side has nothing that stands for {step.title}"
                )
                break
        for step in (s for s in self.new.steps if s.replays is None and s.kind != "weights"):
            note = f"{step.line}: the old side has nothing that stands for {step.title}"
            if step.kind.startswith(FORWARD):
                if not step.is_dummy:
                    self.result.add_gap(note)
            else:
                self.result.add_doubt(note)
                break


def _common_rows(old: Array, new: Array) -> tuple[Array, Array]:
    """An earlier release recorded more rows of a large output."""
    return (old[: len(new)] if old.ndim and new.ndim else old), new


def _is_mean_part_of_loss(name: str, step: Step) -> bool:
    """Keras 3 logs an output's loss without regard to batch sizes, and no port can change that.

    The total is still compared, and so is each part in the first batch of every epoch.
    """
    is_part = name.endswith("_loss") and name != "val_loss" and "loss" in step.values
    return is_part and step.kind in ("epoch", "evaluate")


def _described(weight: Weight) -> str:
    place = f"{weight.layer.line}: " if weight.layer.line else ""
    return f"{place}the weight {weight.label}, of shape {tuple(weight.shape)},"
