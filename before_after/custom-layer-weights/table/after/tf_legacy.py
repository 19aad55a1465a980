"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import functools
from typing import Any


def with_weights(layer: Any, weights: Any) -> Any:
    """The layer, which takes these weights as soon as it is built."""
    build = layer.build

    @functools.wraps(build)
    def build_with_weights(*args: Any, **kwargs: Any) -> None:
        build(*args, **kwargs)
        if weights is not None:
            layer.set_weights(weights)

    layer.build = build_with_weights
    return layer
