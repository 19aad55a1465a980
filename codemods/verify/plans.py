"""Compares what the two sides had planned for the steps that were not run."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest

from codemods.verify.measures import Measure, Tolerance
from codemods.verify.probe.trace import Plan, Trace

NEGLIGIBLE = 1e-6
"""A rate that has decayed to this share of the largest is as good as zero."""


def plans(old: Trace, new: Trace, tolerance: Tolerance) -> Iterator[Measure | str]:
    """Measures, and a sentence for each thing that could not be compared."""
    recorded = {weight.key: weight for weight in old.weights}
    for weight in (weight for weight in new.weights if weight.key in recorded):
        before, line = recorded[weight.key].settings, weight.layer.line
        for name in {**before, **weight.settings}:
            values = before.get(name), weight.settings.get(name)
            yield from _setting(f"{name} {weight.label}", *values, line, 0)
    for first, second in _pairs(old.plans, new.plans):
        if not (first and second):
            if first and first.line:
                yield f"{first.line}: the learning rates of later steps could not be told"
            continue
        place = min(first.step, len(old.steps) - 1)
        for name in {**first.settings, **second.settings}:
            values = first.settings.get(name), second.settings.get(name)
            yield from _setting(name, *values, second.line, place)
        yield from _callbacks(first, second, place)
        yield from _rates(first, second, place, tolerance)


def _pairs(old: list[Plan], new: list[Plan]) -> list[tuple[Plan | None, Plan | None]]:
    """Optimizers are paired by the weights that they train, since a port may split one in two."""
    by_weight: dict[str, tuple[list[Plan], list[Plan]]] = defaultdict(lambda: ([], []))
    for side, side_plans in enumerate((old, new)):
        for plan in side_plans:
            for key in plan.weights:
                by_weight[key][side].append(plan)
    pairs: dict[tuple[int, int], tuple[Plan | None, Plan | None]] = {}
    for firsts, seconds in by_weight.values():
        is_even = len(firsts) == len(seconds)
        for a, b in zip_longest(firsts, seconds) if is_even else zip_longest(firsts or seconds, []):
            pairs[id(a), id(b)] = a, b
    return list(pairs.values())


def _setting(
    name: str, old: float | str | None, new: float | str | None, line: str, place: int
) -> Iterator[Measure | str]:
    """One that is missing may have become code of the port's own."""
    first, second = (f"{v:.5g}" if isinstance(v, int | float) else v for v in (old, new))
    if first is not None and second is not None:
        is_close = (
            isinstance(old, float) and isinstance(new, float) and abs(old - new) < 1e-5 * abs(old)
        )
        error = 0.0 if first == second or is_close else math.inf
        yield Measure("plan", name, place, line, error, 0, 0, f"{first} became {second}")
    elif first != second:
        side = "new" if first is None else "old"
        yield f"{line}{': ' * bool(line)}{name} was found only on the {side} side"


def _callbacks(old: Plan, new: Plan, place: int) -> Iterator[Measure]:
    """One that is gone is a difference, unless a callback of the port's own may do its work."""
    if old.callbacks is None or new.callbacks is None:
        return
    before, after = Counter(old.callbacks), Counter(new.callbacks)
    lost, gained = before - after, after - before
    # A port may set in a schedule the rates that a callback did, and those are compared.
    for kind in sorted({*lost, *gained} - {"own", "LearningRateScheduler"}):
        if not (gained if kind in lost else lost)["own"]:
            detail = "it is gone" if kind in lost else "it is new"
            yield Measure("plan", f"the {kind} callback", place, new.line, math.inf, 0, 0, detail)


def _rates(old: Plan, new: Plan, place: int, tolerance: Tolerance) -> Iterator[Measure | str]:
    common = [at for at in old.rates if at in new.rates]
    floor = NEGLIGIBLE * max(map(abs, old.rates.values()), default=0)
    measures = []
    for at in sorted(common, key=lambda at: (at.split()[0], int(at.split()[1]))):
        first, second = old.rates[at], new.rates[at]
        name, detail = f"the learning rate for {at}", f"{first:.6g} became {second:.6g}"
        allowed = tolerance.update_rtol * abs(first) + floor
        measures.append(
            Measure("plan", name, place, new.line, abs(first - second), allowed, abs(first), detail)
        )
    if measures:
        yield next((measure for measure in measures if measure.fails), measures[-1])
    if not (old.is_whole and new.is_whole and (common or not old.rates)):
        extent = (
            f"after {measures[-1].name.rpartition('for ')[2]}" if measures else "of later steps"
        )
        yield f"{new.line}: the learning rates {extent} are up to code that did not run"
