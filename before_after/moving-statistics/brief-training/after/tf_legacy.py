"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


@keras.saving.register_keras_serializable("tf_legacy")
class DebiasedBatchNormalization(keras.layers.BatchNormalization):
    """As in Keras 2.2: moving statistics forget their start, and frozen, it uses the batch's."""

    def build(self, input_shape):
        super().build(input_shape)
        with tf.init_scope():
            # Not a weight, so that old weights load. Keras 2.2 did not save its count either.
            self._steps = tf.Variable(0.0, trainable=False, dtype=self.variable_dtype)

    def call(self, inputs, training=None):
        if not training:
            return super().call(inputs, training=False)
        axes = [axis for axis in range(len(inputs.shape)) if axis != self.axis % len(inputs.shape)]
        mean, variance = keras.ops.moments(inputs, axes, synchronized=self.synchronized)
        if self.trainable:
            count = tf.cast(tf.size(inputs) // tf.size(mean), variance.dtype)
            unbiased = variance * count / (count - 1 - self.epsilon)
            if len(inputs.shape) == 4 and self.axis in (-1, 3):
                unbiased *= count / tf.maximum(count - 1, 1)  # The fused kernel corrected it too.
            share = (1 - self.momentum) / (1 - self.momentum ** self._steps.assign_add(1))
            self.moving_mean.assign_add(share * (mean - self.moving_mean))
            self.moving_variance.assign_add(share * (unbiased - self.moving_variance))
        offset, scale = self.beta if self.center else None, self.gamma if self.scale else None
        return keras.ops.batch_normalization(
            inputs, mean, variance, self.axis, offset, scale, self.epsilon
        )
