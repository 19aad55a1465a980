"""Compares a loop that ended on both sides after its recorded steps: its length, and its result.

Rounding piles up over those steps, so the weights need only be near, and a second replay shows how
far rounding alone takes them.
"""

import math
from collections.abc import Callable, Iterator

from codemods.verify.compare import looks, replayed
from codemods.verify.measures import Measure, change, distance, rounding, size_of
from codemods.verify.probe.trace import Trace

DRIFT = 0.05
"""The tolerance, once training has gone on unrecorded."""
MARGIN = 10


def compare_drift(old: Trace, new: Trace, again: Callable[[], Trace]) -> Iterator[Measure | str]:
    steps = {place: step for place, _, step in replayed(old, new)}
    for place, step in steps.items():
        recorded = old.steps[place]
        if recorded.unwatched != step.unwatched and "stopped" not in {*old.facts, *new.facts}:
            twins = (s.unwatched for s in again().steps if s.replays == place)
            if next(twins, None) == step.unwatched and not _is_by_chance(old, new):
                name = "the number of calls that follow the recorded ones"
                detail = f"{recorded.unwatched} became {step.unwatched}"
                yield Measure(
                    "plan", name, place, new.facts.get("loop", ""), math.inf, 0, 0, detail
                )
            return
    weights = {weight.key: weight for weight in new.weights}
    for look in looks(old, new, drifted=True):
        recorded, step = old.steps[look.step], steps[look.step]
        if recorded.draws != step.draws or recorded.unwatched != step.unwatched:
            return
        before, after = old.load(look.old), new.load(look.new)
        if before.dtype.kind != "f":
            continue
        moved = size_of(change(before, old.load(look.previous)))
        (error, detail), allowed = distance(before, after), DRIFT * moved + 100 * rounding(before)
        if error > allowed:
            twin = next(
                (s.before.get(look.key) for s in again().steps if s.replays == look.step), None
            )
            allowed += MARGIN * distance(after, again().load(twin))[0] if twin else math.inf
        weight = weights[look.key]
        name = f"{weight.label} at the end of the loop"
        if math.isfinite(allowed):
            yield Measure("plan", name, look.step, weight.layer.line, error, allowed, moved, detail)


def _is_by_chance(old: Trace, new: Trace) -> bool:
    """Whether the sides drew other random numbers already in the recorded steps."""
    return any(a.draws != b.draws for _, a, b in replayed(old, new) if not a.unwatched)
