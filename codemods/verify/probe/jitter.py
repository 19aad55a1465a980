"""Moves numbers by about as much as rounding does."""

from __future__ import annotations

import numpy as np

from .trace import Array

JITTER = 3e-7
NUDGE = 3e-5
"""The share of a step's largest gradient by which a sum of thousands of terms may be off."""


def jittered(value: Array) -> Array:
    if value.dtype.kind != "f":
        return value
    factors = 1 + JITTER * np.random.RandomState(0).uniform(-1, 1, value.shape)
    return np.asarray(value * factors, value.dtype)
