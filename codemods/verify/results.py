"""Compares the numbers that the program prints, and the arrays and tables that it saves."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from codemods.verify.drift import DRIFT, MARGIN
from codemods.verify.measures import Measure, Tolerance, allowance, distance, size_of
from codemods.verify.probe.matching import paired
from codemods.verify.probe.trace import Array, Result, Trace
from codemods.verify.saved import ARRAYS, TABLES
from codemods.verify.value_names import short_name

SLACK = 10
"""A result is worked out from outputs that are each only within the tolerance."""


@dataclass(frozen=True)
class Results:
    trace: Trace
    statement_at: Callable[[str], object]
    """Stands for the text of a line, wherever that has moved."""


def compare_results(
    old: Results,
    new: Results,
    again: Callable[[], Trace],
    tolerance: Tolerance,
    is_stopped: bool,
) -> Iterator[Measure | str]:
    firsts, seconds = old.trace.results, new.trace.results
    pairs = _pairs(old, new)
    counts = [Counter(r.line for r in side) for side in (firsts, seconds)]
    for place, first in enumerate(firsts):
        if place not in pairs:
            if not is_stopped:
                what = f"{first.file} was saved" if first.file else f"{first.line} printed numbers"
                yield f"{what} only on the old side"
            continue
        second = seconds[pairs[place]]
        for label, measure in _measures(old.trace, first, new.trace, second, tolerance, is_stopped):
            where = second.file or second.line
            if not (measure and measure.fails):
                yield measure or f"{where}: {_name(second, label)} has another form"
            elif first.draws != second.draws:
                yield f"{where}: {measure.name} differs, as the sides drew other random numbers"
            elif counts[0][first.line] != counts[1][second.line] and not (first.file or is_stopped):
                yield f"{where} printed more or less often, so its numbers could not be paired"
            elif _moves(measure, label, new, pairs[place], again()):
                yield f"{where}: {measure.name} changes from run to run"
            else:
                yield measure


def _pairs(old: Results, new: Results) -> dict[int, int]:
    def keys(side: Results) -> list[tuple[object, ...]]:
        return [
            (r.file, re.sub(r"\d+", "", r.file), None)
            if r.file
            else ((text := side.statement_at(r.line), r.form), r.form, text)
            for r in side.trace.results
        ]

    by: Sequence[Callable[[tuple[object, ...]], object]] = (
        lambda key: key[0],
        lambda key: key[2],
        lambda key: key[1],
    )
    return paired(keys(old), keys(new), by)


def _measures(
    old: Trace, first: Result, new: Trace, second: Result, tolerance: Tolerance, is_stopped: bool
) -> Iterator[tuple[str, Measure | None]]:
    """None for a group of numbers that has no like."""
    rtol = max(SLACK * tolerance.rtol, DRIFT * first.has_drifted)
    loose = replace(
        tolerance, rtol=rtol, atol=max(SLACK * tolerance.atol, 1e-3 * first.has_drifted)
    )
    labels = list(first.numbers), list(second.numbers)
    pairs = paired(*labels, [lambda label: (label,), short_name])
    if len(labels[0]) == len(labels[1]) == 1:
        pairs = {0: 0}
    for place, label in enumerate(labels[0]):
        if place not in pairs:
            yield label, None
            continue
        label, before = labels[1][pairs[place]], old.load(first.numbers[label])
        after, name = new.load(second.numbers[label]), _name(second, label)
        is_array, is_table = (first.file.lower().endswith(kind) for kind in (ARRAYS, TABLES))
        if is_array:
            error, detail = distance(before, after)
            amounts = error, allowance(before, loose), size_of(before), detail
        elif before.shape == after.shape:
            amounts = _worst(before, after, loose, first.has_drifted)
        elif is_table and not is_stopped:
            amounts = math.inf, 0.0, 0.0, f"{before.shape[1]} numbers became {after.shape[1]}"
        else:
            yield label, None
            continue
        yield label, Measure("result", name, first.step, second.line, *amounts)


def _worst(
    old: Array, new: Array, tolerance: Tolerance, has_drifted: bool
) -> tuple[float, float, float, str]:
    """Each number by its own size. Rounding to a few digits may move the last by one."""
    is_whole = (old[1] == 0) & (new[1] == 0)
    sizes = np.nan_to_num(np.abs(old[0]), posinf=0)
    sizes = np.maximum(sizes, np.median(sizes[~is_whole]) if not is_whole.all() else 0)
    allowed = tolerance.rtol * sizes + tolerance.atol
    digit = np.minimum(old[1], new[1])
    allowed += np.where(digit <= 100 * allowed, digit, 0)
    allowed = allowed if has_drifted else np.where(is_whole, 0, allowed)
    with np.errstate(invalid="ignore"):
        errors = np.nan_to_num(np.abs(old[0] - new[0]), nan=np.inf, posinf=np.inf)
    errors[(old[0] == new[0]) | (np.isnan(old[0]) & np.isnan(new[0]))] = 0
    at = int(np.argmax(errors / np.maximum(allowed, 1e-30)))
    detail = f"{old[0, at]:.7g} became {new[0, at]:.7g}"
    return float(errors[at]), float(allowed[at]), float(sizes[at]), detail


def _moves(measure: Measure, label: str, new: Results, place: int, again: Trace) -> bool:
    """Whether a second replay, with a faster clock and other rounding, moves it about as far."""
    own, partner = new.trace.results[place], _pairs(new, replace(new, trace=again)).get(place)
    if partner is None or label not in again.results[partner].numbers:
        return False
    values = new.trace.load(own.numbers[label]), again.load(again.results[partner].numbers[label])
    if not own.file.lower().endswith(ARRAYS):
        values = values[0][0], values[1][0]
    moved = distance(*values)[0]
    is_beyond_rounding = moved > measure.allowed
    return is_beyond_rounding and (
        MARGIN * moved > measure.error or moved > 0.3 * size_of(values[0])
    )


def _name(result: Result, label: str) -> str:
    if result.file:
        return f"{label} in {result.file}" if label else result.file
    return f"the printed {label or 'number'}"
