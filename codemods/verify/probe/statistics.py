"""Works out the statistics of a large batch, and normalizes by them, in double precision.

A sum of 200,000 numbers in float32 can be 0.1% off, and differently so in each version. Every later
layer and update would inherit that. A replay does this only if its recording did.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import tensorflow as tf

from .patching import bound, wrap
from .trace import Trace

FACT = "has_wide_statistics"
MANY = 1000
"""Numbers in a sum, not counting the axes whose sizes are open."""


class Statistics:
    def __init__(self, trace: Trace, recording: str) -> None:
        self.trace, self.recording = trace, recording

    def install(self) -> None:
        if not self.recording or Trace.read(self.recording).facts.get(FACT):
            for module in {tf.nn, tf.compat.v1.nn}:
                wrap(module, "moments", self._moments)
                wrap(module, "batch_normalization", self._normalized)

    def _moments(self, original: Any, *args: Any, **kwargs: Any) -> Any:
        call = bound(original, *args, **kwargs)
        sizes = _sizes(call.arguments["x"]) if call else []
        axes = call.arguments["axes"] if call else None
        if not (sizes and isinstance(axes, (list, tuple)) and all(type(a) is int for a in axes)):
            return original(*args, **kwargs)
        if np.prod([sizes[axis] for axis in axes if -len(sizes) <= axis < len(sizes)]) < MANY:
            return original(*args, **kwargs)
        if FACT not in self.trace.facts:
            self.trace.add_facts(**{FACT: True})
        return _widely(original, args, kwargs)

    def _normalized(self, original: Any, *args: Any, **kwargs: Any) -> Any:
        """Its gradient has sums of the same length."""
        call = bound(original, *args, **kwargs)
        whole, each = (_sizes(call.arguments[name]) if call else [] for name in ("x", "mean"))
        if FACT in self.trace.facts and each and np.prod(whole) >= MANY * np.prod(each):
            return _widely(original, args, kwargs)
        return original(*args, **kwargs)


def _sizes(value: Any) -> list[int]:
    """Those of a float32 tensor, with 1 for an open one."""
    is_single = tf.is_tensor(value) and value.dtype.base_dtype == tf.float32
    is_ranked = is_single and value.shape.rank is not None
    return [size or 1 for size in value.shape.as_list()] if is_ranked else []


def _widely(original: Any, args: Any, kwargs: Any) -> Any:
    def widened(value: Any) -> Any:
        is_float = "float" in str(getattr(value, "dtype", ""))
        return tf.cast(value, "float64") if is_float else value

    result = original(*map(widened, args), **{k: widened(v) for k, v in kwargs.items()})
    return tf.nest.map_structure(lambda part: tf.cast(part, "float32"), result)
