"""The weights that a run has met. On replay, each takes the values of a recorded one."""

from __future__ import annotations

from typing import Any

from .jitter import jittered
from .laws import Draws
from .layouts import forget_bias_of, in_recorded_layout
from .matching import paired_weights
from .trace import Array, Trace, Weight
from .variables import Variable, is_library, underlying


class Weights:
    def __init__(self, trace: Trace, jitter: bool, draws: Draws) -> None:
        self.trace = trace
        self.recording: Trace | None = None
        self.watched: dict[str, Variable] = {}
        self._met: dict[tuple[int, int], Variable] = {}
        self._keys: dict[int, str] = {}
        self._jitter, self._draws = jitter, draws

    def meet(self, variables: list[Variable], step: int, section: str) -> None:
        fresh = [v for v in variables if v.identity not in self._met and v.read() is not None]
        if not fresh:
            return
        self._met.update((variable.identity, variable) for variable in fresh)
        taken = {weight.key for weight in self.trace.weights}
        recorded = self.recording.weights if self.recording else []
        free = [w for w in recorded if w.key not in taken and w.section == section]
        free = [self.recording.as_met_at(w, step) for w in free] if self.recording else []
        fresh = in_recorded_layout(fresh, free)
        weights = [self._described(variable, step, section) for variable in fresh]
        pairs = paired_weights(weights, free, self._given(weights))
        for place, (weight, variable) in enumerate(zip(weights, fresh)):
            weight.key = f"{'new ' if self.recording else ''}{len(self.trace.weights)}"
            if self.recording and place in pairs:
                weight.key = free[pairs[place]].key
                self._write(variable, self.recording.load(free[pairs[place]].start))
            self.watched[weight.key] = variable
            self._keys[variable.identity[0]] = weight.key
            self.trace.add_weight(weight)

    def _given(self, weights: list[Weight]) -> set[str]:
        """The starting values that are neither drawn nor constant, as loaded ones are."""
        values = {w.start: self.trace.load(w.start) for w in weights if w.law is None}
        return {digest for digest, value in values.items() if (value != value.flat[:1]).any()}

    def keys_of(self, variables: list[Any]) -> list[str]:
        return [self._keys[i] for i in map(id, map(underlying, variables)) if i in self._keys]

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

    def _described(self, variable: Variable, step: int, section: str) -> Weight:
        value: Array = variable.read()
        return Weight(
            key="",
            name=variable.name,
            layer=variable.layer,
            shape=list(value.shape),
            trainable=bool(variable.variable.trainable),
            start=self.trace.store(value),
            law=self._draws.law_of(value),
            step=step,
            section=section,
            settings=_settings_of(variable),
            forget_bias=forget_bias_of(variable),
        )


def _settings_of(variable: Variable) -> dict[str, Any]:
    found, constraint = {}, getattr(variable.variable, "constraint", None)
    if constraint is not None and is_library(constraint):
        limits = [getattr(constraint, name, None) for name in ("min_value", "max_value", "rate")]
        numbers = ", ".join(f"{limit:g}" for limit in limits if isinstance(limit, (int, float)))
        found["the constraint on"] = f"{type(constraint).__name__}({numbers})"
    epsilon = getattr(variable.owner, "epsilon", None) if variable.name == "gamma" else None
    return {**found, "the epsilon beside": epsilon} if isinstance(epsilon, float) else found
