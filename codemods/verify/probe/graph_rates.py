"""The learning rates in a graph: now, and at the steps that a run never reaches."""

from __future__ import annotations

from typing import Any, Iterable, Mapping

import numpy as np
import tensorflow as tf

from .rates import STEPS
from .variables import Variable, is_a

HARMLESS = ("VariableV2", "VarHandleOp", "ReadVariableOp", "Assert", "If", "Case")


class GraphRate:
    def __init__(
        self, session: Any, optimizer: Any, tensor: Any, variables: list[Variable]
    ) -> None:
        self.session, self.optimizer, self.tensor = session, optimizer, tensor
        self.feed: dict[Any, Any] = {}
        self._runs = 0
        by_operation = {variable.variable.op: variable for variable in variables}
        above = ancestors([tensor.op])
        read = [by_operation[op] for op in above if op in by_operation]
        counters = [variable for variable in read if _is_counter(variable.variable.op)]
        self._counter = counters[0] if len(counters) == 1 else None
        self._fed = [op.outputs[0] for op in above if op.type.startswith("Placeholder")]
        self._is_set = bool(self._fed) or len(read) > bool(self._counter)
        self._is_pure = all(op.type in HARMLESS or not op.op_def.is_stateful for op in above)

    def ran(self, feed: Mapping[Any, Any]) -> None:
        self._runs += 1
        named = {getattr(key, "name", key): value for key, value in feed.items()}
        self.feed = {t: named[t.name] for t in (*self._fed, self.tensor) if t.name in named}
        self._is_set = self._is_set or bool(self.feed)

    def position(self) -> int:
        count: Any = self._counter.read() if self._counter and not self._is_set else self._runs
        return int(count)

    def now(self, step: int) -> float | None:
        """Beside a counter, the rate read after a step is already that of the next."""
        return self._value() if self._is_pure and self._is_set and not self._counter else None

    def ahead(self) -> dict[str, float] | None:
        if self._is_set or not self._is_pure:
            return None
        if self._counter is None:
            return dict.fromkeys((f"step {step}" for step in STEPS), self._value())
        count: Any = self._counter.read()
        rates = {}
        try:
            for step in STEPS:
                self._counter.write(np.array(step - 1, count.dtype))
                rates[f"step {step}"] = self._value()
        finally:
            self._counter.write(count)
        return rates

    def settings(self, has_shown: bool) -> dict[str, Any]:
        epsilon = self.optimizer._epsilon if is_a(self.optimizer, "AdamOptimizer") else None
        return {"Adam's epsilon": epsilon} if isinstance(epsilon, float) else {}

    def _value(self) -> float:
        return float(self.session.run(self.tensor, self.feed))


def rate_tensor(optimizer: Any) -> Any:
    """That of a `tf.train` optimizer which has just been applied, if it has one."""
    tensor = vars(optimizer).get("_learning_rate_tensor", vars(optimizer).get("_lr_t"))
    return tensor if isinstance(tensor, tf.Tensor) else None


def ancestors(operations: Iterable[Any]) -> set[Any]:
    found, pending = set(), list(operations)
    while pending:
        operation = pending.pop()
        if operation not in found:
            found.add(operation)
            pending += [*(tensor.op for tensor in operation.inputs), *operation.control_inputs]
    return found


def _is_counter(variable: Any) -> bool:
    return any(op.type.startswith("AssignAdd") for op in variable.outputs[0].consumers())
