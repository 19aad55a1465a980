"""The learning rate of a Keras optimizer: now, and at the steps that a run never reaches."""

from __future__ import annotations

import inspect
import linecache
import re
import sys
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Callable

import numpy as np

from .frames import is_users
from .variables import is_a, is_library

MOST_EPOCHS = 1000
STEPS = sorted({digits * 10**power for digits in range(1, 101) for power in range(5)})
"""Every step with up to two leading digits, as far as a million."""
SHOWN = ("momentum", "nesterov", "rho", "beta_1", "beta_2", "amsgrad", "weight_decay")
SETS_RATE = re.compile(
    r"(lr|learning_rate)\.assign|set_value\([^,]*(lr|learning_rate)"
    r"|(?<!self)(?<!args)\.(lr|learning_rate) *[-+*/]?=[^=]|_set_hyper\(.(lr|learning_rate)"
)


@dataclass
class Course:
    """What a `fit` would have gone through."""

    callbacks: list[Any]
    epochs: range
    """Those that were left out."""
    steps_per_epoch: int | None
    last_step: float


class KerasRate:
    def __init__(self, optimizer: Any, evaluate: Callable[[Any], Any]) -> None:
        self.optimizer, self.evaluate = getattr(optimizer, "inner_optimizer", optimizer), evaluate
        self._is_known = is_library(self.optimizer) or (
            is_a(self.optimizer, "RateDecay") and not is_users(inspect.getfile(type(optimizer)))
        )

    def position(self) -> int:
        return int(self.evaluate(self.optimizer.iterations))

    def now(self, step: int) -> float | None:
        """The rate of the step just taken, where something outside the optimizer can set it."""
        rate = self._rate()
        if not self._is_known or is_a(rate, "LearningRateSchedule"):
            return None
        return float(self.evaluate(rate() if callable(rate) else rate)) / self._slowing(step)

    def ahead(self, course: Course | None = None) -> dict[str, float] | None:
        """None where the program's own code may decide."""
        rate, course = self._rate(), course or Course([], range(0), None, np.inf)
        steps = [step for step in STEPS if step <= course.last_step]
        if not self._is_known:
            return None
        if is_a(rate, "LearningRateSchedule"):
            rates = self._scheduled(rate, np.array(steps, "float32") - 1)
            return {f"step {s}": float(r) / self._slowing(s) for s, r in zip(steps, rates)}
        if callable(rate) or _program_sets_a_rate() or any(map(_is_foreign, course.callbacks)):
            return None
        now = float(self.evaluate(rate))
        if any(is_a(callback, "LearningRateScheduler") for callback in course.callbacks):
            return self._by_epoch(now, course, steps)
        constant = self._by_epoch(now, course, [])
        return {**constant, **{f"step {step}": now / self._slowing(step) for step in steps}}

    def settings(self, has_shown: bool = True) -> dict[str, Any]:
        """Those whose effect may not show in the first steps, or all if those made no update."""
        own, found = vars(self.optimizer), {}
        if self._is_known and not has_shown:
            config = self.optimizer.get_config()
            found = {f"the optimizer's {n}": float(config[n] or 0) for n in SHOWN if n in config}
        if is_a(self.optimizer, "Adam", "AdamW", "Adamax") and self._is_known:
            found["Adam's epsilon"] = float(self.optimizer.epsilon)
        is_global = hasattr(self.optimizer, "updates") and not hasattr(self.optimizer, "_hyper")
        names = {"clipnorm": "global_clipnorm"} if is_global else {}
        limits = {
            names.get(name, name): own.get(name) or own.get(f"_{name}")
            for name in ("clipnorm", "global_clipnorm", "clipvalue")
        }
        clipping = [f"{n}={v:g}" for n, v in limits.items() if v and isinstance(v, (int, float))]
        return {**found, "clipping": ", ".join(clipping)} if clipping else found

    def _by_epoch(self, now: float, course: Course, steps: list[int]) -> dict[str, float]:
        schedulers = [c.schedule for c in course.callbacks if is_a(c, "LearningRateScheduler")]
        by_epoch = {}
        for epoch in course.epochs[:MOST_EPOCHS]:
            for scheduler in schedulers:
                takes_rate = len(inspect.signature(scheduler).parameters) > 1
                now = float(scheduler(epoch, now) if takes_rate else scheduler(epoch))
            by_epoch[epoch] = now
        rates = {f"epoch {epoch + 1}": rate for epoch, rate in by_epoch.items()}
        rates = rates if self._slowing(2) == 1 else {}
        for step in steps if course.steps_per_epoch else ():
            epoch = (step - 1) // (course.steps_per_epoch or 1)
            if epoch in by_epoch:
                rates[f"step {step}"] = by_epoch[epoch] / self._slowing(step)
        return rates

    def _scheduled(self, schedule: Any, steps: Any) -> Any:
        """The commonest schedules take all steps at once, which is far quicker."""
        if is_library(schedule) and is_a(schedule, "ExponentialDecay", "InverseTimeDecay"):
            return self.evaluate(schedule(steps))
        return self.evaluate([schedule(step) for step in steps])

    def _rate(self) -> Any:
        """A variable, a number or a schedule, which each generation keeps elsewhere."""
        own = {**vars(self.optimizer), **vars(self.optimizer).get("_hyper", {})}
        return next((own[n] for n in ("_learning_rate", "learning_rate", "lr") if n in own), None)

    def _slowing(self, step: int) -> float:
        """What `decay` divides the rate by. Nadam's is that of its momentum."""
        own = vars(self.optimizer)
        name = "decay" if is_a(self.optimizer, "RateDecay") else "_initial_decay"
        decay = 0 if is_a(self.optimizer, "Nadam") else own.get(name) or own.get("initial_decay")
        return 1 + float(decay or 0) * (step - 1)


def _is_foreign(callback: Any) -> bool:
    """Whether it comes from another package, whose code is not searched."""
    file = getattr(sys.modules.get(type(callback).__module__), "__file__", "")
    return bool(file and not is_library(callback) and "-packages" in file)


@lru_cache(maxsize=None)
def _program_sets_a_rate() -> bool:
    modules = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    files = {module.get("__file__") for module in modules} | set(linecache.cache)
    own = (f for f in files if isinstance(f, str) and is_users(f) and re.search(r"\.py$|#cell", f))
    return any(SETS_RATE.search("".join(linecache.getlines(file))) for file in own)
