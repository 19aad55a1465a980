"""Notes what would steer training after the recorded steps: learning rates and other settings."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from .callbacks import kinds_of, library_settings
from .trace import Plan, Trace
from .weights import Weights


@dataclass
class Followed:
    rate: Any
    """A `KerasRate` or a `GraphRate`."""
    variables: list[Any]
    plan: Plan
    position: int = 0
    is_foreseen: bool | None = None
    seen: dict[str, float] = field(default_factory=dict)
    last: float | None = None


class Planner:
    def __init__(self, trace: Trace, weights: Weights) -> None:
        self.trace, self.weights = trace, weights
        self.followed: dict[Any, Followed] = {}
        self.trained: WeakKeyDictionary[Any, list[Any]] = WeakKeyDictionary()
        """The variables that each of Keras's optimizers was last applied to."""
        self.augmentations: set[str] = set()
        self._program = Plan("", 0, ["the program"], is_whole=True)

    def follow(self, key: Any, rate: Any, variables: list[Any], plan: Plan) -> None:
        """Keep an eye on an optimizer that the program's own loop drives."""
        self.followed.setdefault(key, Followed(rate, variables, plan))

    def look(self, is_recorded: bool) -> bool:
        """Note the rates of the steps just taken. True if one is new or has been changed."""
        has_changed = False
        for followed in self.followed.values():
            # A schedule is the user's code, and may count on what the steps before it left.
            with suppress(Exception):
                has_changed |= _look(followed, is_recorded)
        return has_changed

    def add_fit(self, plan: Plan, rate: Any, variables: list[Any], course: Any) -> None:
        plan.weights = self.weights.keys_of(variables)
        plan.settings.update(library_settings(course.callbacks))
        plan.callbacks = kinds_of(course.callbacks)
        with suppress(Exception):
            plan.settings.update(rate.settings())
            ahead = rate.ahead(course)
            plan.rates, plan.is_whole = ahead or {}, plan.is_whole or ahead is not None
        self.trace.add_plan(plan)

    def note(self, name: str, value: Any) -> None:
        """A setting of something that the probe switches off."""
        self._program.settings.setdefault(name, value)

    def finish(self, has_ended: bool) -> None:
        for followed in self.followed.values():
            plan, last = followed.plan, followed.position if has_ended else math.inf
            ahead = {at: rate for at, rate in plan.rates.items() if int(at.split()[1]) <= last}
            plan.rates = {**ahead, **followed.seen} if followed.is_foreseen else followed.seen
            plan.weights = self.weights.keys_of(followed.variables)
            plan.is_whole = bool(followed.is_foreseen or (has_ended and followed.seen))
            self.trace.add_plan(plan)
        self.note("the set of Random* layers", " and ".join(sorted(self.augmentations)) or "none")
        self.trace.add_plan(self._program)


def _look(followed: Followed, is_recorded: bool) -> bool:
    rate, plan, position = followed.rate, followed.plan, followed.rate.position()
    if position == followed.position:
        return False
    followed.position = position
    is_new = followed.is_foreseen is None
    if is_new:
        followed.is_foreseen = False
        plan.settings = rate.settings(has_shown=is_recorded)
        plan.rates = rate.ahead() or {}
        followed.is_foreseen = bool(plan.rates)
    at, now, last = f"step {position}", rate.now(position), followed.last
    if now is None:
        return is_new
    followed.seen[at] = followed.last = now
    if not math.isclose(now, plan.rates.get(at, now), rel_tol=1e-5):
        followed.is_foreseen = False
    return is_new or (not followed.is_foreseen and now != last)
