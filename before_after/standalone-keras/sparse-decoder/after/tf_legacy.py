"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


@keras.saving.register_keras_serializable("tf_legacy")
class SummedOverBatch(keras.regularizers.Regularizer):
    """An activity penalty for the whole batch. It undoes Keras's division by the batch size."""

    def __init__(self, regularizer):
        self.regularizer = keras.regularizers.get(regularizer)

    def __call__(self, x):
        penalty = self.regularizer(x) if self.regularizer else keras.ops.zeros((), x.dtype)
        return penalty * keras.ops.cast(keras.ops.shape(x)[0], penalty.dtype)

    def get_config(self):
        return {"regularizer": keras.regularizers.serialize(self.regularizer)}


@keras.saving.register_keras_serializable("tf_legacy")
class UpSampling2D(keras.layers.UpSampling2D):
    """Interpolates from the corners of pixels, where today's layer starts from their centres."""

    def call(self, inputs):
        if self.interpolation != "bilinear":
            return super().call(inputs)
        is_channels_first = self.data_format == "channels_first"
        images = tf.transpose(inputs, [0, 2, 3, 1]) if is_channels_first else inputs
        images = tf.compat.v1.image.resize_bilinear(images, tf.shape(images)[1:3] * self.size)
        return tf.transpose(images, [0, 3, 1, 2]) if is_channels_first else images
