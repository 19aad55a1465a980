"""Gets NumPy arrays out of nested data, and puts others in their place."""

from __future__ import annotations

import numbers
from typing import Any, Callable, Mapping

import numpy as np
import tensorflow as tf

from .trace import Array


def is_array(value: Any) -> bool:
    """Whether it is an array, a tensor, a data frame or a plain list of numbers."""
    if isinstance(value, list):
        first: Any = value
        while isinstance(first, list) and first:
            first = first[0]
        return isinstance(first, (numbers.Number, np.generic))
    is_tensor = isinstance(value, (tf.SparseTensor, tf.RaggedTensor, tf.IndexedSlices))
    return is_tensor or hasattr(value, "__array__")


def is_concrete(value: Any) -> bool:
    is_symbolic = type(value).__name__.endswith("KerasTensor") or (
        isinstance(value, tf.Tensor) and not hasattr(value, "_numpy")
    )
    return not is_symbolic


def map_arrays(change: Callable[[Any], Any], data: Any) -> Any:
    """The data with its arrays changed. A part in which nothing changes stays the same object."""
    if is_array(data):
        return change(data)
    if isinstance(data, Mapping):
        changed = {key: map_arrays(change, data[key]) for key in sorted(data, key=str)}
        is_same = all(changed[key] is data[key] for key in data)
        return data if is_same else {key: changed[key] for key in data}
    if isinstance(data, (list, tuple)):
        parts = [map_arrays(change, part) for part in data]
        if any(new is not old for new, old in zip(parts, data)):
            return type(data)(*parts) if hasattr(data, "_fields") else type(data)(parts)
    return data


def arrays_in(data: Any) -> list[Any]:
    found: list[Any] = []

    def keep(array: Any) -> Any:
        found.append(array)
        return array

    map_arrays(keep, data)
    return found


def to_numpy(value: Any) -> Array:
    if isinstance(value, tf.IndexedSlices):
        value = tf.convert_to_tensor(value)
    elif isinstance(value, tf.RaggedTensor):
        value = value.flat_values
    elif isinstance(value, tf.SparseTensor):
        value = value.values
    array = np.array(value.numpy() if hasattr(value, "numpy") else value)
    if array.dtype.kind in "OSU":
        texts = [item if isinstance(item, bytes) else str(item).encode() for item in array.flat]
        return np.array(texts, "S").reshape(array.shape)
    return array.astype("float32") if array.dtype.kind == "V" else array


def eager_value(value: Any) -> Array:
    return np.array(list(map(to_numpy, value))) if isinstance(value, list) else to_numpy(value)


def numbered(name: str, data: Any) -> dict[str, Array]:
    """The numbers in nested data, as `name`, `name 2` and so on."""
    leaves = arrays_in(tf.nest.map_structure(_boxed, data))
    arrays = [array for array in map(to_numpy, leaves) if array.dtype.kind != "S" or array.ndim]
    return {f"{name} {i + 1}" if i else name: array for i, array in enumerate(arrays)}


def _boxed(value: Any) -> Any:
    return np.array(value) if isinstance(value, numbers.Number) else value


def first_rows(value: Any, count: int) -> Any:
    is_sliceable = not isinstance(value, tf.SparseTensor) and len(getattr(value, "shape", [0]))
    return value[:count] if is_sliceable else value


def with_rows(value: Any, rows: Array) -> Any:
    """The value, of the same type where that matters, with other first rows."""
    if isinstance(value, (tf.SparseTensor, tf.RaggedTensor)):
        return value
    whole = np.array(value)
    if whole.dtype.kind in "OSU":
        is_text = isinstance(whole.flat[0], str)
        rows = (np.char.decode(rows) if is_text else rows).astype(object)
        whole = whole.astype(object)
    whole[: len(rows)] = rows
    if not isinstance(value, tf.Tensor):
        return whole
    constant = tf.constant(whole, value.dtype)
    # A tape still has to find its way back through the value.
    return constant + (value - tf.stop_gradient(value)) if value.dtype.is_floating else constant
