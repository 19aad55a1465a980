"""How far two arrays are apart, and how far they may be."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from codemods.verify.probe.trace import Array

Subject = Literal["data", "rows", "start", "value", "update", "layer", "plan", "result"]
ROUNDINGS = 3
"""The units in the last place by which a weight may be off, however small its update."""


@dataclass(frozen=True)
class Tolerance:
    rtol: float = 1e-4
    atol: float = 1e-6
    update_rtol: float = 1e-3
    """Relative to the update, since beside the weight itself a wrong update is tiny."""


@dataclass(frozen=True)
class Measure:
    subject: Subject
    name: str
    step: int
    """Its place in the recording."""
    line: str
    error: float
    allowed: float
    scale: float
    detail: str
    """The two numbers that are furthest apart, or the two shapes."""
    key: str = ""

    @property
    def fails(self) -> bool:
        return self.error > self.allowed

    @property
    def relative(self) -> float:
        return self.error / self.scale if self.scale else self.error

    @property
    def share(self) -> float:
        """The error as a multiple of what is allowed."""
        return self.error / self.allowed if self.allowed else np.inf if self.error else 0.0


def size_of(array: Array) -> float:
    if array.dtype.kind not in "fiubc":
        return 0.0
    sizes = np.abs(_wide(array))
    return float(sizes[np.isfinite(sizes)].max(initial=0))


def allowance(old: Array, tolerance: Tolerance) -> float:
    return tolerance.rtol * size_of(old) + tolerance.atol if old.dtype.kind in "fc" else 0.0


def rounding(weight: Array) -> float:
    if weight.dtype.kind != "f":
        return 0.0
    return ROUNDINGS * float(np.finfo(weight.dtype).eps) * size_of(weight)


def change(value: Array, previous: Array) -> Array:
    is_numeric = value.dtype.kind in "fiu" and value.shape == previous.shape
    return _wide(value) - _wide(previous) if is_numeric else value


def distance(old: Array, new: Array) -> tuple[float, str]:
    """The largest difference, and what each side has there."""
    if old.shape != new.shape and not old.size == new.size == 1:
        return np.inf, f"shape {old.shape} became {new.shape}"
    old, new = old.ravel(), new.ravel()
    if not old.size:
        return 0.0, ""
    if "S" in (old.dtype.kind, new.dtype.kind):
        gaps = np.where(old.astype("S") == new.astype("S"), 0, np.inf)
    else:
        with np.errstate(invalid="ignore"):
            gaps = np.nan_to_num(np.abs(_wide(old) - _wide(new)), nan=np.inf, posinf=np.inf)
        gaps[(old == new) | (np.isnan(old) & np.isnan(new))] = 0
    worst = gaps.argmax()
    return float(gaps[worst]), f"{_shown(old[worst])} became {_shown(new[worst])}"


def _wide(array: Array) -> Array:
    return array.astype("complex128" if array.dtype.kind == "c" else "float64")


def _shown(item: Array) -> str:
    return f"{item:.7g}" if item.dtype.kind == "f" else f"{item.item()!r:.40}"
