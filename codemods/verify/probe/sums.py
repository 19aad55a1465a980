"""Sums up each row of some data in a few numbers, so that all of it can be compared."""

from __future__ import annotations

import sys
import zlib
from functools import lru_cache
from typing import Any

import numpy as np
import tensorflow as tf

from .arrays import to_numpy
from .trace import Array

CHUNK = 1 << 21
MOST_SUMS = 1 << 18


def sums_of(value: Any, most: int = sys.maxsize) -> Array:
    """For each row: a sum with random weights, the mean, the root mean square, and its inexactness.

    The first moves with any one number, and with the order of the numbers in the row.
    """
    if isinstance(value, (list, tf.SparseTensor, tf.RaggedTensor)) or not len(value.shape):
        value = np.atleast_1d(to_numpy(value))
    step = max(CHUNK // max(int(np.prod(value.shape[1:])), 1), 1)
    rows = min(int(value.shape[0]), most)
    chunks = (to_numpy(value[at : min(at + step, rows)]) for at in range(0, rows, step))
    return np.concatenate([np.zeros((0, 4)), *map(_of_rows, chunks)])


def merged(sums: Array) -> tuple[Array, int]:
    """Neighbouring rows are added up where there are very many. Also gives how many make one."""
    width = -(-len(sums) // MOST_SUMS)
    if width < 2:
        return sums, 1
    return np.add.reduceat(sums, np.arange(0, len(sums), width)), width


def _of_rows(array: Array) -> Array:
    is_inexact = array.dtype.kind in "fc"
    if array.dtype.kind == "S":
        array = np.array([zlib.crc32(text) for text in array.flat]).reshape(array.shape)
    elif array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], -1)
    rows = array.reshape(len(array), -1).astype("float64")
    rows[~np.isfinite(rows)] = -np.pi
    width = max(rows.shape[1], 1)
    length = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    weighed = np.einsum("ij,j->i", rows, _weights(rows.shape[1]))
    return np.stack([weighed, rows.sum(1) / width, length / width**0.5, length * is_inexact], 1)


@lru_cache(maxsize=8)
def _weights(count: int) -> Array:
    random = np.random.RandomState(0)
    return np.resize(random.uniform(0.5, 1.5, 65537) * random.choice([-1, 1], 65537), count)
