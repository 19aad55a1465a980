"""Tells from a weight's starting value whether it was drawn, and from what distribution.

The probe chooses every seed, so it can make each draw again. A value that is one of them, scaled
and shifted, is random. Any other was given by the program, in whatever way.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from .trace import Array, Law

FEWEST = 3
"""Fewer numbers than this are any draw, scaled and shifted."""
SAMPLE = 16
LAWS = {
    "stateless_random_uniform": "uniform",
    "stateless_random_normal": "normal",
    "stateless_truncated_normal": "truncated normal",
}


@dataclass(frozen=True)
class Draw:
    operation: Any
    kind: str
    dtype: Any
    seed: tuple[int, ...]
    is_unique: bool
    """Whether its seed is its own. Those of a layer's masks are all the same."""

    def numbers(self, count: int) -> Array:
        """Its first numbers, which do not depend on how many are asked for."""
        from tensorflow.python.eager import context

        with context.eager_mode():
            drawn = self.operation(shape=[count], seed=self.seed, dtype=self.dtype).numpy()
        return drawn.astype(float) * 2 - 1 if self.kind == "uniform" else drawn.astype(float)


class Draws:
    def __init__(self) -> None:
        self._by_size: dict[int, dict[Draw, Array]] = defaultdict(dict)
        """Each with a sample of its numbers, once that has been needed."""
        self._orthogonal: set[int] = set()

    def add(self, draw: Draw, sizes: tuple[int, ...]) -> None:
        self._by_size[int(np.prod(sizes))].setdefault(draw, None)

    def add_orthogonal(self, sizes: tuple[int, ...]) -> None:
        self._orthogonal.add(int(np.prod(sizes)))

    def drawing_orthogonal(self, original: Any, own: Any, shape: Any, *args: Any, **kw: Any) -> Any:
        """Standalone Keras draws these with NumPy."""
        self.add_orthogonal(shape)
        return original(own, shape, *args, **kw)

    def law_of(self, value: Array) -> Law | None:
        if value.dtype.kind != "f" or value.size < FEWEST or not 0 < np.ptp(value) < np.inf:
            return None
        flat, draws = value.ravel(), self._by_size[value.size]
        for draw in reversed(list(draws)):
            if draws[draw] is None:
                draws[draw] = draw.numbers(min(SAMPLE, value.size))
            line = _line(draws[draw], flat[:SAMPLE]) and _line(draw.numbers(value.size), flat)
            if line:
                name = f"{draw.kind} {draw.seed} {value.size}" if draw.is_unique else ""
                return Law(draw.kind, *line, name)
        return _orthogonal(value) if value.size in self._orthogonal else None


def _line(drawn: Array, value: Array) -> tuple[float, float] | None:
    """The shift and the scale that turn the draw into the value, if any do."""
    wide, centred = value.astype(float), drawn - drawn.mean()
    scale = float(np.sum(centred * wide) / np.sum(centred**2))
    shift = float(wide.mean() - scale * drawn.mean())
    rounding = 8 * max(np.finfo(value.dtype).eps, 1e-7) * max(np.abs(wide).max(), abs(scale))
    fits = np.abs(shift + scale * drawn - wide).max() <= rounding < np.ptp(wide)
    return (shift, abs(scale)) if fits else None


def _orthogonal(value: Array) -> Law | None:
    if value.ndim < 2 or np.count_nonzero(value) * 2 <= value.size:
        return None
    matrix = value.reshape(-1, value.shape[-1]).astype(float)
    rows = (matrix if len(matrix) <= matrix.shape[1] else matrix.T)[:SAMPLE]
    products = np.einsum("ik,jk", rows, rows)
    if np.abs(products / products[0, 0] - np.eye(len(rows))).max() > 1e-3:
        return None
    return Law("orthogonal", 0.0, float(np.sqrt(products[0, 0])), "")
