"""Names the losses and metrics that Keras logs and returns."""

from __future__ import annotations

from typing import Any

from .arrays import arrays_in, to_numpy
from .trace import Array


def logged(logs: Any) -> dict[str, Array]:
    numbers = {name: to_numpy(value) for name, value in (logs or {}).items()}
    return {n: v for n, v in numbers.items() if n not in ("batch", "size") and v.dtype.kind != "S"}


def scores_of(result: Any, labels: Any) -> dict[str, Array]:
    """The loss, then that of each output if there are several, then the metrics."""
    if isinstance(result, dict):
        return logged(result)
    loss, *others = result if isinstance(result, (list, tuple)) else [result]
    outputs = len(arrays_in(labels))
    scores = {"loss": to_numpy(loss)}
    for place, value in enumerate(others, 1):
        is_loss = outputs > 1 and place <= outputs
        scores[f"output_{place}_loss" if is_loss else f"score {place + 1}"] = to_numpy(value)
    return scores
