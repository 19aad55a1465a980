"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from typing import Any


def conv_output_length(
    input_length: int | None, filter_size: int, padding: str, stride: int, dilation: int = 1
) -> int | None:
    """The length of one axis after a convolution."""
    if input_length is None:
        return None
    overhang = (filter_size - 1) * dilation
    change = {"same": 0, "causal": 0, "valid": -overhang, "full": overhang}[padding]
    return -(-(input_length + change) // stride)


def normalize_tuple(value: Any, n: int, name: str, allow_zero: bool = True) -> tuple[Any, ...]:
    """One integer for each of `n` axes, given either those or a single one."""
    sizes = (value,) * n if isinstance(value, int) else tuple(value)
    if len(sizes) != n or (not allow_zero and 0 in sizes):
        raise ValueError(f"`{name}` must be an integer or {n} of them, not {value!r}")
    return sizes


def to_list(x: Any, allow_tuple: bool = False) -> list[Any]:
    if isinstance(x, list):
        return x
    return list(x) if allow_tuple and isinstance(x, tuple) else [x]
