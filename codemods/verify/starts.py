"""Compares starting values: given ones number by number, and random ones by their distributions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from codemods.verify.measures import Measure, Tolerance, allowance, distance, size_of
from codemods.verify.probe.trace import Law, Trace, Weight

SCALE_RTOL = 0.01
"""Versions correct for the truncation of a normal distribution with slightly other constants."""


def starts(old: Trace, new: Trace, tolerance: Tolerance) -> Iterator[Measure]:
    recorded = {weight.key: weight for weight in old.weights}
    pairs = [(old.as_met_at(recorded[w.key], w.step), w) for w in new.weights if w.key in recorded]
    pairs = [pair for pair in pairs if not _is_loaded_over(pair[0], old)]
    old_twins, new_twins = _twins([p[0] for p in pairs]), _twins([p[1] for p in pairs])
    labels = {weight.key: weight.label for weight in new.weights}
    for first, second in pairs:
        values = old.load(first.start), new.load(second.start)
        error, detail = distance(*values)
        place, line = min(first.step, len(old.steps) - 1), second.layer.line
        allowed, scale = allowance(values[0], tolerance), size_of(values[0])
        label, key = second.label, first.key
        measure = Measure("start", label, place, line, error, allowed, scale, detail, key)
        twins = old_twins.get(first.key), new_twins.get(first.key)
        if not (first.law or second.law):
            yield measure
        elif measure.fails and not _is_alike(first.law, second.law):
            detail = f"{_described(first.law)} became {_described(second.law)}"
            yield replace(measure, error=np.inf, detail=detail)
        elif twins[0] != twins[1] and all(w.law and w.law.draw for w in (first, second)):
            words = (f"a copy of {labels[twin]}" if twin else "a draw of its own" for twin in twins)
            yield replace(measure, error=np.inf, detail=" became ".join(words))


def _twins(weights: list[Weight]) -> dict[str, str]:
    """For each weight that shares its draw with an earlier one, the first of those."""
    # Shapes with the same sizes in another order get the same seeds.
    draws = {w.key: (w.law.draw, *w.shape) for w in weights if w.law and w.law.draw}
    firsts = {draw: key for key, draw in reversed(draws.items())}
    return {key: firsts[draw] for key, draw in draws.items() if firsts[draw] != key}


def _is_loaded_over(weight: Weight, trace: Trace) -> bool:
    """Whether a draw is replaced before any real input meets it. The next step compares that."""
    uses = (step.before for step in trace.steps[weight.step :] if not step.is_dummy)
    return bool(weight.law) and next(uses, {}).get(weight.key, weight.start) != weight.start


def _is_alike(old: Law | None, new: Law | None) -> bool:
    if not (old and new and old.kind == new.kind):
        return False
    return max(abs(old.shift - new.shift), abs(old.scale - new.scale)) <= SCALE_RTOL * old.scale


def _described(law: Law | None) -> str:
    if law is None:
        return "a value that the program gives"
    if law.kind == "orthogonal":
        return f"orthogonal(gain={law.scale:.3g})"
    shift = law.shift if abs(law.shift) > 1e-4 * law.scale else 0.0
    if law.kind == "uniform":
        low = shift - law.scale if abs(shift - law.scale) > 1e-4 * law.scale else 0.0
        return f"uniform({low:.3g}, {shift + law.scale:.3g})"
    return f"{law.kind}({shift:.3g}, {law.scale:.3g})"
