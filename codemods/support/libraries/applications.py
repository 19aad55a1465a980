"""What copies of Keras's own networks import from `keras_applications`."""

from typing import Any


def obtain_input_shape(
    input_shape: Any,
    default_size: int,
    min_size: int,
    data_format: str,
    require_flatten: bool = False,
    weights: str | None = None,
    include_top: bool = False,
) -> Any:
    """A network's input shape, as given or by default. `include_top` is the older keyword."""
    is_fixed, is_first = require_flatten or include_top, data_format == "channels_first"
    side = default_size if is_fixed else None
    default = (3, side, side) if is_first else (side, side, 3)
    if not input_shape:
        return default
    channels, *sides = input_shape if is_first else input_shape[::-1]
    if weights == "imagenet" and (channels != 3 or (is_fixed and tuple(input_shape) != default)):
        raise ValueError(f"the weights from ImageNet need the shape {default}, not {input_shape}")
    if len(sides) != 2 or any(is_fixed if side is None else side < min_size for side in sides):
        raise ValueError(f"the input needs two sides of {min_size} or more, unlike {input_shape}")
    return input_shape
