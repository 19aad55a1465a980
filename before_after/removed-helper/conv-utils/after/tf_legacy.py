"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""


def conv_output_length(input_length, filter_size, padding, stride, dilation=1):
    """The length of one axis after a convolution."""
    if input_length is None:
        return None
    overhang = (filter_size - 1) * dilation
    change = {"same": 0, "causal": 0, "valid": -overhang, "full": overhang}[padding]
    return -(-(input_length + change) // stride)


def normalize_tuple(value, n, name, allow_zero=True):
    """One integer for each of `n` axes, given either those or a single one."""
    sizes = (value,) * n if isinstance(value, int) else tuple(value)
    if len(sizes) != n or (not allow_zero and 0 in sizes):
        raise ValueError(f"`{name}` must be an integer or {n} of them, not {value!r}")
    return sizes


def to_list(x, allow_tuple=False):
    if isinstance(x, list):
        return x
    return list(x) if allow_tuple and isinstance(x, tuple) else [x]
