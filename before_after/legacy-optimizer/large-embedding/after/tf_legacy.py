"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def _rows_summed(gradient):
    """An embedding's gradient with one row for each token, as optimizers had it before squaring."""
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    tokens, places = tf.unique(gradient.indices)
    rows = tf.math.unsorted_segment_sum(gradient.values, places, tf.size(tokens))
    return tf.IndexedSlices(rows, tokens, gradient.dense_shape)


class RateDecay(keras.optimizers.Optimizer):
    """Divides the rate by `1 + decay * steps`. Unlike with a schedule, it can still be set."""

    def __init__(self, *args, decay=0.0, **kwargs):
        super().__init__(*args, **kwargs)
        self.decay = decay

    def update_step(self, gradient, variable, learning_rate):
        steps = tf.cast(self.iterations, variable.dtype)
        rate = tf.cast(learning_rate, variable.dtype) / (1 + self.decay * steps)
        self.decayed_step(_rows_summed(gradient), variable, rate)

    def decayed_step(self, gradient, variable, rate):
        super().update_step(gradient, variable, rate)

    def get_config(self):
        return {**super().get_config(), "decay": self.decay}


@keras.saving.register_keras_serializable("tf_legacy")
class LegacyAdam(RateDecay, keras.optimizers.Adam):
    """Adam with `decay`, which sums an embedding's gradients for a repeated token."""


@keras.saving.register_keras_serializable("tf_legacy")
class LegacyRMSprop(RateDecay, keras.optimizers.RMSprop):
    """RMSprop that, without momentum, adds epsilon outside the square root."""

    def decayed_step(self, gradient, variable, rate):
        if self.momentum > 0:
            super().decayed_step(gradient, variable, rate)
            return
        index = self._get_variable_index(variable)
        news = keras.ops.multiply(1 - self.rho, keras.ops.square(gradient))
        square = keras.ops.add(self.rho * self._velocities[index], news)
        self.assign(self._velocities[index], square)
        if self.centered:
            news = keras.ops.multiply(1 - self.rho, gradient)
            mean = keras.ops.add(self.rho * self._average_gradients[index], news)
            self.assign(self._average_gradients[index], mean)
            square -= mean**2
        step = keras.ops.divide(keras.ops.multiply(rate, gradient), tf.sqrt(square) + self.epsilon)
        self.assign_sub(variable, step)


@keras.saving.register_keras_serializable("tf_legacy")
class LegacyAdagrad(RateDecay, keras.optimizers.Adagrad):
    """Adagrad that adds epsilon outside the square root."""

    def decayed_step(self, gradient, variable, rate):
        total = self._accumulators[self._get_variable_index(variable)]
        self.assign_add(total, keras.ops.square(gradient))
        step = keras.ops.divide(keras.ops.multiply(rate, gradient), tf.sqrt(total) + self.epsilon)
        self.assign_sub(variable, step)
