"""Moves numbers by about as much as rounding does."""

from __future__ import annotations

import numpy as np

from .trace import Array

JITTER = 3e-7


def jittered(value: Array) -> Array:
    if value.dtype.kind != "f":
        return value
    factors = 1 + JITTER * np.random.RandomState(0).uniform(-1, 1, value.shape)
    return np.asarray(value * factors, value.dtype)
