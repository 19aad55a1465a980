"""The weights that a run has met. On replay, each takes the values of a recorded one."""

from __future__ import annotations

import numpy as np

from .jitter import jittered
from .layouts import forget_bias_of, in_recorded_layout
from .matching import paired_weights
from .trace import Array, Trace, Weight
from .variables import Variable, is_a, underlying


class Weights:
    def __init__(
        self, trace: Trace, recording: Trace | None, jitter: bool, drawn: set[tuple[int, ...]]
    ) -> None:
        self.trace, self.recording = trace, recording
        self.watched: dict[str, Variable] = {}
        self.given: set[int] = set()
        """The variables to which the program has handed values."""
        self.has_restored = False
        self._met: dict[tuple[int, int], Variable] = {}
        self._jitter, self._drawn = jitter, drawn

    def meet(self, variables: list[Variable], step: int, section: str) -> None:
        fresh = [v for v in variables if v.identity not in self._met and v.read() is not None]
        if not fresh:
            return
        self._met.update((variable.identity, variable) for variable in fresh)
        taken = {weight.key for weight in self.trace.weights}
        recorded = self.recording.weights if self.recording else []
        free = [w for w in recorded if w.key not in taken and w.section == section]
        fresh = in_recorded_layout(fresh, free)
        weights = [self._described(variable, step, section) for variable in fresh]
        pairs = paired_weights(weights, free)
        for place, (weight, variable) in enumerate(zip(weights, fresh)):
            weight.key = f"{'new ' if self.recording else ''}{len(self.trace.weights)}"
            if self.recording and place in pairs:
                weight.key = free[pairs[place]].key
                self._write(variable, self.recording.load(free[pairs[place]].start))
            self.watched[weight.key] = variable
            self.trace.add_weight(weight)

    def snapshot(self) -> dict[str, str]:
        values = {key: variable.read() for key, variable in self.watched.items()}
        return {key: self.trace.store(value) for key, value in values.items() if value is not None}

    def put_in(self, recorded: dict[str, str], own: dict[str, str]) -> None:
        """Go on from the recorded values, so that rounding errors do not grow from step to step."""
        for key in sorted(recorded.keys() & own.keys()):
            if self.recording and (recorded[key] != own[key] or self._jitter):
                value = self.recording.load(recorded[key])
                if value.shape == self.trace.load(own[key]).shape:
                    self._write(self.watched[key], value)

    def _write(self, variable: Variable, value: Array) -> None:
        variable.write(jittered(value) if self._jitter else value)

    def _may_be_drawn(self, variable: Variable) -> bool:
        # Standalone Keras draws orthogonal matrices with NumPy.
        if any(
            is_a(part, "Orthogonal") for part in getattr(variable.owner, "__dict__", {}).values()
        ):
            return True
        shape = tuple(map(int, variable.variable.shape))
        is_reshaped = any(np.prod(drawn) == np.prod(shape) for drawn in self._drawn)
        return shape in self._drawn or bool(variable.variable.trainable and is_reshaped)

    def _described(self, variable: Variable, step: int, section: str) -> Weight:
        value: Array = variable.read()
        is_given = self.has_restored or id(underlying(variable.variable)) in self.given
        is_constant = value.size and np.isin(value, (0, 1, value.flat[0])).all()
        if value.size == 1:
            is_constant = float(f"{value.item():.4g}") == float(f"{value.item():.7g}")
        return Weight(
            key="",
            name=variable.name,
            layer=variable.layer,
            shape=list(value.shape),
            trainable=bool(variable.variable.trainable),
            start=self.trace.store(value),
            is_random=not (is_given or is_constant) and self._may_be_drawn(variable),
            step=step,
            section=section,
            forget_bias=forget_bias_of(variable),
        )
