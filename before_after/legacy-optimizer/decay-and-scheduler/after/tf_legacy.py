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
class LegacySGD(RateDecay, keras.optimizers.SGD):
    """SGD with `decay`."""


@keras.saving.register_keras_serializable("tf_legacy")
class LegacyAdam(RateDecay, keras.optimizers.Adam):
    """Adam with `decay`, which sums an embedding's gradients for a repeated token."""


@keras.saving.register_keras_serializable("tf_legacy")
class LegacyAdamax(RateDecay, keras.optimizers.Adamax):
    """Adamax with `decay`."""


@keras.saving.register_keras_serializable("tf_legacy")
class LegacyAdadelta(RateDecay, keras.optimizers.Adadelta):
    """Adadelta with `decay`."""
