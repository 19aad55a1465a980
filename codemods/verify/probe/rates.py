"""The learning rates of the epochs that a shortened `fit` never reaches."""

from __future__ import annotations

import inspect
from typing import Any, Callable

import numpy as np

from .trace import PLANNED_RATE, Array
from .variables import is_a, is_library

MOST_EPOCHS = 1000
SAMPLED = {digit * power for digit in (1, 2, 3, 5, 7) for power in (1, 10, 100)}


def planned_rates(
    optimizer: Any,
    callbacks: list[Any],
    epochs: range,
    steps_per_epoch: int | None,
    evaluate: Callable[[Any], Any],
) -> dict[str, Array]:
    """The rate at the start of some epochs. Nothing where the program's own code may set it."""
    optimizer = getattr(optimizer, "inner_optimizer", optimizer)
    if not all(is_library(o) and not is_a(o, "LambdaCallback") for o in (optimizer, *callbacks)):
        return {}
    rate, decay = _rate_of(optimizer), _decay_of(optimizer)
    is_schedule = is_a(rate, "LearningRateSchedule")
    if rate is None or (callable(rate) and not is_schedule):
        return {}
    if (is_schedule or decay) and not steps_per_epoch:
        return {}
    schedulers = [c.schedule for c in callbacks if is_a(c, "LearningRateScheduler")]
    rates, epochs = {}, epochs[:MOST_EPOCHS]
    try:
        now = 0.0 if is_schedule else float(evaluate(rate))
        for epoch in epochs:
            for scheduler in schedulers:
                takes_rate = len(inspect.signature(scheduler).parameters) > 1
                now = float(scheduler(epoch, now) if takes_rate else scheduler(epoch))
            if epoch + 1 in SAMPLED or epoch == epochs[-1]:
                step = epoch * (steps_per_epoch or 0)
                base = float(evaluate(rate(np.float32(step)))) if is_schedule else now
                rates[f"{PLANNED_RATE} {epoch + 1}"] = np.array(base / (1 + decay * step))
    except Exception:  # A schedule may count on what the epochs before it would have left.
        return {}
    return rates


def _rate_of(optimizer: Any) -> Any:
    """A variable, a number or a schedule, which each generation of optimizers keeps elsewhere."""
    own = {**vars(optimizer), **vars(optimizer).get("_hyper", {})}
    return next((own[n] for n in ("_learning_rate", "learning_rate", "lr") if n in own), None)


def _decay_of(optimizer: Any) -> float:
    return float(vars(optimizer).get("_initial_decay") or vars(optimizer).get("initial_decay") or 0)
