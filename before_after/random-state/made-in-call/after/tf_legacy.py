"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


@keras.saving.register_keras_serializable("tf_legacy")
class StatelessDropout(keras.layers.Layer):
    """A `Dropout` that makes no variable, so traced code can make it anew on each call."""

    def __init__(self, rate, noise_shape=None, seed=None, **kwargs):
        super().__init__(**kwargs)
        self.rate, self.noise_shape, self.seed = rate, noise_shape, seed
        self.supports_masking = True

    def call(self, inputs, training=False):
        if not training:
            return inputs
        shape = self.noise_shape and [
            tf.shape(inputs)[axis] if size is None else size
            for axis, size in enumerate(self.noise_shape)
        ]
        return tf.nn.dropout(inputs, self.rate, shape, self.seed)
