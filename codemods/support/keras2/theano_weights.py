"""Helpers of Keras 2 for weights that were trained on Theano, or in the other data format."""

from typing import Any

import numpy as np


def convert_all_kernels_in_model(model: Any) -> None:
    """Theano flipped each kernel before it applied it, and TensorFlow does not."""
    for layer in model.layers:
        if type(layer).__name__ in ("Conv1D", "Conv2D", "Conv3D", "Conv2DTranspose"):
            kernel = layer.kernel.numpy()
            layer.kernel.assign(np.flip(kernel, tuple(range(kernel.ndim - 2))))


def convert_dense_weights_data_format(
    dense: Any, previous_feature_map_shape: Any, target_data_format: str = "channels_first"
) -> None:
    """Reorder the rows of the layer after a `Flatten`. The shape is in the target's order."""
    first, second, third = previous_feature_map_shape
    shape, axes = {
        "channels_first": ((second, third, first), (2, 0, 1)),
        "channels_last": ((third, first, second), (1, 2, 0)),
    }[target_data_format]
    kernel = dense.kernel.numpy()
    dense.kernel.assign(kernel.reshape(*shape, -1).transpose(*axes, 3).reshape(kernel.shape))
