"""Compares all the data of each call, and what each epoch of the whole loop would read of it."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from codemods.verify.compare import Comparison, replayed
from codemods.verify.measures import Measure, Subject, Tolerance, allowance, distance, size_of
from codemods.verify.probe.matching import paired
from codemods.verify.probe.trace import BETWEEN_EPOCHS_OF_ARRAYS, Array, Feed, Trace

FEWEST_GROUPS, MOST_GROUPS = 8, 16
STANDARD_ERRORS = 8
"""Two samples of one distribution are this far apart less than once in 100,000 times."""
BY_CHANCE = "differs by chance; beyond its first batches only statistics were compared"
ONE_ORDER = "Keras itself now shuffles arrays once for all epochs, and not anew for each"
Found = Iterator[Measure | str]


def compare_feeds(
    comparison: Comparison, old: Trace, new: Trace, again: Callable[[], Trace], tolerance: Tolerance
) -> list[Measure]:
    lines = {step.replays: step.line for step in new.steps}
    pairs = paired(old.feeds, new.feeds, [lambda feed: (feed.name, feed.step)])
    measures = []
    for place, first in enumerate(old.feeds):
        second = new.feeds[pairs[place]] if place in pairs else None
        line = "" if first.traits else lines.get(first.step, "")
        if second:
            found = _Pair(old, first, new, second, line, again, tolerance).compared()
            measures += comparison.sifted(found)
            if any(measure.fails for measure in measures):
                break
        elif line and not first.name.startswith("epoch"):
            comparison.add_gap(f"{line}: {first.name} could be read ahead only on the old side")
    return measures + list(_later_outputs(old, new, comparison, tolerance))


def _later_outputs(
    old: Trace, new: Trace, comparison: Comparison, tolerance: Tolerance
) -> Iterator[Measure]:
    """Only the first rows of data that differs by chance are put in, so only theirs must agree."""
    for place, recorded, step in replayed(old, new):
        is_by_chance = any(
            g.startswith(f"{step.line}: ") and "by chance" in g for g in comparison.gaps
        )
        if not (is_by_chance or recorded.is_random or step.is_random):
            for digests in zip(recorded.whole, step.whole, strict=False):
                before, after = old.load(digests[0]), new.load(digests[1])
                amounts = distance(before, after)
                allowed, scale = allowance(before, tolerance), size_of(before)
                name = "the whole output of predict"
                yield Measure(
                    "value", name, place, step.line, amounts[0], allowed, scale, amounts[1]
                )


class _Pair:
    def __init__(
        self,
        old: Trace,
        first: Feed,
        new: Trace,
        second: Feed,
        line: str,
        again: Callable[[], Trace],
        tolerance: Tolerance,
    ) -> None:
        self.old, self.first, self.new, self.second = old, first, new, second
        self.line, self.again, self.tolerance = line, again, tolerance

    def compared(self) -> Found:
        first, second = self.first, self.second
        if first.error:
            yield f"{self.line}: the whole loop could not be rehearsed: {_gist(first.error)}"
        elif second.error:
            yield self._measure("rows", first.name, f"it would fail: {_gist(second.error)}")
        elif first.traits:
            yield self._samples()
        elif first.steps != second.steps:
            detail = f"{first.steps} became {second.steps}"
            yield self._measure("plan", f"the number of steps in {first.name}", detail)
        else:
            for span in first.order.keys() & second.order.keys():
                words = first.order[span], second.order[span]
                detail = " became ".join(f"{word} order" for word in words)
                if span == BETWEEN_EPOCHS_OF_ARRAYS and words == ("another", "the same"):
                    yield f"{self.line}: {ONE_ORDER}"
                else:
                    yield self._measure(
                        "plan", f"the shuffle {span}", detail * (words[0] != words[1])
                    )
            yield from self._contents()

    def _contents(self) -> Found:
        first, second = self.first, self.second
        subject: Subject = "rows" if first.steps is None else "plan"
        steps = self.old.steps[first.step], *(s for s in self.new.steps if s.replays == first.step)
        # A port may have worked the weights of the classes into those of the samples.
        count = 2 if len({f.has_class_weights for s in steps for f in s.forms}) > 1 else None
        if first.steps is None and len(first.sums) != len(second.sums):
            counts = f"{len(first.sums)} arrays on the old side and {len(second.sums)} on the new"
            yield f"{self.line}: {first.name} has {counts}; only the first were compared"
        for number, digests in enumerate(zip(first.sums[:count], second.sums, strict=False)):
            name = f"array {number + 1} in {first.name}" if first.sums[1:] else first.name
            old, new = self.old.load(digests[0]), self.new.load(digests[1])
            if first.is_whole and second.is_whole and len(old) != len(new) and first.width == 1:
                yield self._measure(subject, name, f"{len(old)} rows became {len(new)}")
            elif first.width != second.width:
                yield f"{self.line}: {first.name} is too long to be compared in another form"
            elif not (detail := self._rows_apart(old, new)):
                yield self._measure(subject, name, "")
            elif (twin := new if self._is_drawn_otherwise() else self._twin(number, new)) is None:
                yield self._measure(subject, name, detail)
            else:
                if not self._statistics_apart(new, twin):
                    yield self._measure(subject, name, self._statistics_apart(old, new))
                if subject == "rows":
                    yield f"{self.line}: {first.name} {BY_CHANCE}"

    def _is_drawn_otherwise(self) -> bool:
        own = next((step for step in self.new.steps if step.replays == self.first.step), None)
        recorded = self.old.steps[self.first.step]
        is_apart = own is None or recorded.draws != own.draws or bool(recorded.unwatched)
        return is_apart or self.first.draws != self.second.draws

    def _twin(self, number: int, new: Array) -> Array | None:
        """The same array in a second replay, if it has come out otherwise there."""
        again = self.again()
        for feed in again.feeds:
            if (feed.name, feed.step) == (self.first.name, self.first.step) and feed.sums[number:]:
                twin = again.load(feed.sums[number])
                return twin if self._rows_apart(new, twin) else None
        return None

    def _rows_apart(self, old: Array, new: Array) -> str:
        count = min(len(old), len(new))
        old, new = old[:count], new[:count]
        inexact = max(old[:, 3].max(initial=0), new[:, 3].max(initial=0))
        allowed = self.tolerance.rtol * inexact + self.tolerance.atol + 1e-12 * np.abs(old[:, 0])
        rows = np.flatnonzero(np.abs(old[:, 0] - new[:, 0]) > allowed)
        if not len(rows):
            return ""
        width, means = self.first.width, (old[rows[0], 1], new[rows[0], 1])
        means_text = " became ".join(f"{mean / width:.6g}" for mean in means)
        extent = f"{len(rows) * width} of {count * width} rows differ"
        return f"{extent}, first the one at index {rows[0] * width}, whose mean {means_text}"

    def _statistics_apart(self, old: Array, new: Array) -> str:
        """The rows of one batch may be alike, so no group is smaller than a batch."""
        count = min(MOST_GROUPS, len(old), len(new), self.first.batches or MOST_GROUPS)
        if count < FEWEST_GROUPS:
            return ""
        groups = [
            np.array([rows[:, 1:3].mean(0) for rows in np.array_split(side, count)])
            for side in (old, new)
        ]
        return _apart(groups[0], groups[1], ["mean", "root mean square"], self.tolerance.rtol)

    def _samples(self) -> Measure:
        samples = self.old.load(self.first.sums[0]), self.new.load(self.second.sums[0])
        detail = _apart(*samples, self.first.traits, 0.02)
        return self._measure("plan", self.first.name, detail)

    def _measure(self, subject: Subject, name: str, fault: str) -> Measure:
        error = math.inf if fault else 0.0
        return Measure(subject, name, self.first.step, self.line, error, 0, 0, fault)


def _apart(old: Array, new: Array, names: list[str], rtol: float) -> str:
    """The first column whose means are too far apart for chance."""
    means = old.mean(0), new.mean(0)
    error = np.sqrt(old.var(0, ddof=1) / len(old) + new.var(0, ddof=1) / len(new))
    allowed = STANDARD_ERRORS * error + rtol * np.abs(old).max(0) + 1e-6
    columns = np.flatnonzero(np.abs(means[0] - means[1]) > allowed)
    return next((f"the {names[c]} {means[0][c]:.4g} became {means[1][c]:.4g}" for c in columns), "")


def _gist(error: str) -> str:
    """TensorFlow wraps what a generator raises in an error of its own."""
    lines = [line.strip() for line in error.splitlines() if "Error: " in line]
    inner = [line for line in lines if "Graph execution error" not in line]
    return (inner or lines or [error])[0][:300]
