"""Shows the weights of a Keras LSTM cell in the fused layout of a TensorFlow 1 cell."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from .trace import Array, Weight
from .variables import Variable, is_a


def forget_bias_of(variable: Variable) -> float | None:
    is_fused = is_a(variable.owner, "LSTMCell", "BasicLSTMCell")
    return getattr(variable.owner, "_forget_bias", None) if is_fused else None


def _gates_swapped(array: Array) -> Array:
    """One layout has the forget gate second and the candidate third; the other, the reverse."""
    first, second, third, fourth = np.split(array, 4, axis=-1)
    return np.concatenate([first, third, second, fourth], axis=-1)


@dataclass
class FusedKernel(Variable):
    parts: list[Variable] = field(default_factory=list)

    def read(self) -> Array:
        return _gates_swapped(np.concatenate([part.read() for part in self.parts]))

    def write(self, value: Array) -> None:
        inputs = int(self.variable.shape[0])
        for part, rows in zip(self.parts, np.split(_gates_swapped(value), [inputs])):
            part.write(rows)


@dataclass
class FusedBias(Variable):
    forget_bias: float = 0.0

    def read(self) -> Array:
        return _gates_swapped(super().read()) - self._offset()

    def write(self, value: Array) -> None:
        super().write(_gates_swapped(value + self._offset()))

    def _offset(self) -> Array:
        gates = np.array([0, 0, self.forget_bias, 0], "float32")
        return np.repeat(gates, int(self.variable.shape[0]) // 4)


def in_recorded_layout(variables: list[Variable], recorded: list[Weight]) -> list[Variable]:
    """Fuse each Keras cell that stands where the recording has a TensorFlow 1 cell."""
    cells = [w for w in recorded if w.name == "recurrent_kernel" or _is_fused_kernel(w)]
    for recurrent in [v for v in variables if v.name == "recurrent_kernel"]:
        own = {v.name: v for v in variables if v.owner is recurrent.owner}
        if not {"kernel", "bias"} <= set(own):
            continue
        kernel, bias = own["kernel"], own["bias"]
        units, width = int(recurrent.variable.shape[0]), int(recurrent.variable.shape[-1])
        fused = [int(kernel.variable.shape[0]) + units, width]
        cell = next(
            (c for c in cells if c.shape == (fused if _is_fused_kernel(c) else [units, width])),
            None,
        )
        if cell is None:
            continue
        cells.remove(cell)
        if cell.forget_bias is not None:
            swaps = {
                id(kernel): FusedKernel(**vars(kernel), parts=[kernel, recurrent]),
                id(bias): FusedBias(**vars(bias), forget_bias=cell.forget_bias),
            }
            variables = [swaps.get(id(v), v) for v in variables if v is not recurrent]
    return variables


def _is_fused_kernel(weight: Weight) -> bool:
    return weight.forget_bias is not None and weight.name == "kernel"
