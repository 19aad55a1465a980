"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import functools


def with_weights(layer, weights):
    """The layer, which takes these weights as soon as it is built."""
    build = layer.build

    @functools.wraps(build)
    def build_with_weights(*args, **kwargs):
        build(*args, **kwargs)
        if weights is not None:
            layer.set_weights(weights)

    layer.build = build_with_weights
    return layer
