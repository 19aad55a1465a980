"""Sets aside the differences that a port is not to blame for, and says so.

Three kinds can be innocent. A starting value may be drawn in a way that the probe cannot trace.
Data may come from a random source that the probe does not hold still. And an optimizer such as Adam
blows up a gradient that is nothing but rounding. A second replay, with other starting draws and
with weights that are off in their last digits, shows all three: what moves between the two replays
cannot be held against the port.

The error of a long sum is much the same in both replays, and yet another on the old side. So where
only a few numbers are left, a third replay moves the gradients themselves.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from codemods.verify.compare import Comparison, looks, replayed
from codemods.verify.measures import Measure, Tolerance, allowance, change, distance, rounding
from codemods.verify.probe.jitter import jittered
from codemods.verify.probe.laws import FEWEST
from codemods.verify.probe.trace import Array, Trace, Weight

MARGIN = 10
"""One sample of the noise may be this much smaller than the next."""
NUDGE_MARGIN = 3
FEW = 0.01
"""A fault in an optimizer shows in more than this share of the weights."""
SWAPPED = "the data differs by chance and was put in, so what prepares it was not compared"


def excuse(
    comparison: Comparison,
    old: Trace,
    new: Trace,
    replay: Callable[[], Trace],
    nudged: Callable[[], Trace],
    tolerance: Tolerance,
) -> None:
    again = cache(replay)
    _excuse_starts(comparison, old, new, again, tolerance)
    _excuse_data(comparison, old, new, again, tolerance)
    differences = comparison.differences
    if differences and differences[0].subject == "update":
        _allow_for(comparison, _noise(old, new, again()))
        _excuse_small_gradients(comparison, old, new, nudged)
        _note_rounding(comparison, differences)
    elif differences and old.steps[differences[0].step].kind == "run":
        _excuse_pipeline(comparison, old, new, again)


def _excuse_starts(
    comparison: Comparison, old: Trace, new: Trace, again: Callable[[], Trace], tolerance: Tolerance
) -> None:
    def weight(trace: Trace, key: str) -> Weight | None:
        return next((weight for weight in trace.weights if weight.key == key), None)

    for measure in [m for m in comparison.differences if m.subject == "start"]:
        first, second = weight(old, measure.key), weight(new, measure.key)
        if not (first and second):
            continue
        recorded, own = old.load(first.start), new.load(second.start)
        is_equal = distance(recorded, own)[0] <= allowance(recorded, tolerance)
        if (second.law and not is_equal) or own.dtype.kind != "f" or _is_round(recorded):
            continue
        twin = weight(again(), first.key)
        other = again().load(twin.start) if twin else own
        is_fixed = np.abs(own - other) <= rounding(own) * 2
        if is_equal:
            if is_fixed.all():  # It was copied from a weight that had been given recorded values.
                comparison.measures.remove(measure)
        elif distance(recorded[is_fixed], own[is_fixed])[0] <= allowance(recorded, tolerance):
            comparison.measures.remove(measure)
            note = f"{measure.name} starts at random, by a distribution that could not be compared"
            may_be_given = not first.law and recorded.size >= FEWEST
            (comparison.doubts if may_be_given else comparison.gaps).append(note)


def _is_round(value: Array) -> bool:
    """Whether it has too few digits to have been drawn."""
    return all(float(f"{item:.4g}") == float(f"{item:.7g}") for item in value.flat[:100])


def _excuse_pipeline(
    comparison: Comparison, old: Trace, new: Trace, again: Callable[[], Trace]
) -> None:
    """A graph that reads its own data cannot be given the recorded batches."""
    first = comparison.differences[0]
    if first.subject != "value" or old.steps[first.step].inputs:
        return
    values = [
        trace.load(step.values[first.name])
        for trace in (new, again())
        for step in trace.steps
        if step.replays == first.step and first.name in step.values
    ]
    if len(values) == 2 and MARGIN * distance(*values)[0] > first.error + MARGIN * first.allowed:
        comparison.doubts.append(
            f"{first.line}: {first.name} changes from run to run; make the data repeatable"
        )
        comparison.measures = [m for m in comparison.measures if m.step < first.step]


def _excuse_data(
    comparison: Comparison, old: Trace, new: Trace, again: Callable[[], Trace], tolerance: Tolerance
) -> None:
    steps = {place: step for place, _, step in replayed(old, new)}

    @cache
    def is_by_chance(place: int) -> bool:
        recorded, step = old.steps[place], steps[place]
        if recorded.shapes != step.shapes:
            return False
        if recorded.draws != step.draws or recorded.unwatched:
            return True
        twin = next((s for s in again().steps if s.replays == place), step)
        pairs = zip(map(new.load, step.inputs), map(again().load, twin.inputs), strict=False)
        return any(distance(one, other)[0] > allowance(one, tolerance) for one, other in pairs)

    for measure in comparison.differences:
        if measure.subject != "data" or not is_by_chance(measure.step):
            if old.steps[measure.step].kind == "gradient" and _swapped(comparison):
                comparison.doubts.append(
                    "the loop's data differs by chance, and only the model's inputs can be put in; "
                    "make the data repeatable"
                )
                comparison.measures = [m for m in comparison.measures if m.step < measure.step]
            return
        comparison.measures.remove(measure)
        gap = f"{measure.line}: {SWAPPED}"
        comparison.gaps += [] if gap in comparison.gaps else [gap]


def _swapped(comparison: Comparison) -> bool:
    return any(gap.endswith(SWAPPED) for gap in comparison.gaps)


def _noise(old: Trace, new: Trace, again: Trace) -> dict[str, float]:
    """For each weight, how far its updates move when the weights are off in their last digits."""
    twins = {look[:3]: look.new for look in looks(old, again)}
    noise: dict[str, float] = defaultdict(float)
    for look in looks(old, new):
        if look.previous != look.old and look[:3] in twins:
            previous = old.load(look.previous)
            first = change(new.load(look.new), previous)
            second = change(again.load(twins[look[:3]]), jittered(previous))
            if first.shape == second.shape:
                moved = distance(first, second)[0] - rounding(previous)
                noise[look.key] = max(noise[look.key], moved)
    return noise


def _allow_for(comparison: Comparison, noise: dict[str, float]) -> None:
    def eased(measure: Measure) -> Measure:
        is_noisy = measure.subject == "update" and measure.fails
        return (
            replace(measure, allowed=measure.allowed + MARGIN * noise[measure.key])
            if is_noisy
            else measure
        )

    comparison.measures = list(map(eased, comparison.measures))


def _excuse_small_gradients(
    comparison: Comparison, old: Trace, new: Trace, nudged: Callable[[], Trace]
) -> None:
    """Number by number, so that those whose gradients are not small must agree as before."""
    left = comparison.differences
    if not left or any(m.subject != "update" or np.isinf(m.error) for m in left):
        return
    allowed = {(m.step, m.key): m.allowed for m in left}
    excess: dict[str, Array] = {}
    for look in looks(old, new):
        if limit := allowed.get((look.place, look.key)):
            over = np.abs(change(new.load(look.new), old.load(look.old))) - limit
            excess[look.key] = np.maximum(excess.get(look.key, 0), over)
    updated = {m.key for m in comparison.measures if m.subject == "update"}
    count = sum(math.prod(weight.shape) for weight in old.weights if weight.key in updated)
    if sum(map(np.count_nonzero, excess.values())) > FEW * count:
        return
    twins = {look[:3]: look.new for look in looks(old, nudged())}
    for look in looks(old, new):
        if look.key in excess and look[:3] in twins:
            over = excess[look.key]
            moved = np.abs(change(nudged().load(twins[look[:3]]), new.load(look.new)))
            excess[look.key] = np.where(over <= NUDGE_MARGIN * moved, 0, over)
    explained = {key for key, over in excess.items() if not over.any()}
    comparison.measures = [
        replace(m, allowed=m.error)
        if m.subject == "update" and m.fails and m.key in explained
        else m
        for m in comparison.measures
    ]


def _note_rounding(comparison: Comparison, excused: list[Measure]) -> None:
    noisy = {measure.key: measure for measure in excused}
    if not comparison.differences:
        names = ", ".join(measure.name for measure in list(noisy.values())[:5])
        note = f"rounding alone moves the updates of {names} by more than the tolerance"
        updated = {m.key for m in comparison.measures if m.subject == "update"}
        is_blind = sum(m.relative > 0.1 for m in noisy.values()) * 2 > len(updated)
        (comparison.doubts if is_blind else comparison.gaps).append(note)
