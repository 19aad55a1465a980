"""What standalone Keras, up to 2.3, computed differently from `tf.keras`."""

from typing import Any

import keras
import tensorflow as tf


@keras.saving.register_keras_serializable("tf_legacy")
class SummedOverBatch(keras.regularizers.Regularizer):
    """An activity penalty for the whole batch. It undoes Keras's division by the batch size."""

    def __init__(self, regularizer: Any) -> None:
        self.regularizer = keras.regularizers.get(regularizer)

    def __call__(self, x: Any) -> Any:
        penalty = self.regularizer(x) if self.regularizer else keras.ops.zeros((), x.dtype)
        return penalty * keras.ops.cast(keras.ops.shape(x)[0], penalty.dtype)

    def get_config(self) -> dict[str, Any]:
        return {"regularizer": keras.regularizers.serialize(self.regularizer)}


@keras.saving.register_keras_serializable("tf_legacy")
class UpSampling2D(keras.layers.UpSampling2D):
    """Interpolates from the corners of pixels, where today's layer starts from their centres."""

    def call(self, inputs: Any) -> Any:
        if self.interpolation != "bilinear":
            return super().call(inputs)
        is_channels_first = self.data_format == "channels_first"
        images = tf.transpose(inputs, [0, 2, 3, 1]) if is_channels_first else inputs
        images = tf.compat.v1.image.resize_bilinear(images, tf.shape(images)[1:3] * self.size)
        return tf.transpose(images, [0, 3, 1, 2]) if is_channels_first else images


def batch_dot(x: Any, y: Any, axes: Any = None) -> Any:
    """`K.batch_dot` up to Keras 2.2.4: a matrix product, with all but two axes for the batch."""
    x_rank, y_rank = len(x.shape), len(y.shape)
    rank = max(x_rank, y_rank)
    if axes is None:
        axes = x_rank - 1, y_rank - 2
    x_axis, y_axis = (axes, axes) if isinstance(axes, int) else axes
    if rank == 2:
        x = x if x_axis == y_axis else keras.ops.transpose(x)
        return keras.ops.expand_dims(keras.ops.sum(x * y, y_axis), 1)
    # The shorter tensor gets axes of size one at its end, which the product then loses.
    x, y = (t[(..., *[None] * (rank - len(t.shape)))] for t in (x, y))
    product = keras.ops.matmul(
        x if x_axis == rank - 1 else keras.ops.swapaxes(x, -1, -2),
        keras.ops.swapaxes(y, -1, -2) if y_axis == rank - 1 else y,
    )
    for _ in range(abs(x_rank - y_rank)):
        product = keras.ops.squeeze(product, x_rank + y_rank - 3 if x_rank > y_rank else x_rank - 1)
    return product
