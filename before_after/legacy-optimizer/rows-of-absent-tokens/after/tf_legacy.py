"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


@keras.saving.register_keras_serializable("tf_legacy")
class LegacyNadam(keras.optimizers.Nadam):
    """Nadam whose momentum warms up at the pace of `schedule_decay`. Today that is fixed at 1."""

    def __init__(self, *args, schedule_decay=0.004, decay=None, **kwargs):
        super().__init__(*args, **kwargs)  # Nadam always ignored `decay`.
        self.schedule_decay = schedule_decay

    def build(self, variables):
        super().build(variables)
        self._product = self.add_variable((), "ones", name="momentum_product")

    def _momentum(self, ahead):
        step = tf.cast(self.iterations + ahead, self._product.dtype)
        return self.beta_1 * (1 - 0.5 * 0.96 ** (self.schedule_decay * step))

    def _backend_update_step(self, gradients, variables, learning_rate):
        self.assign(self._product, self._product * self._momentum(1))
        super()._backend_update_step(gradients, variables, learning_rate)

    def update_step(self, gradient, variable, learning_rate):
        scalars = (
            self._momentum(1),
            self._momentum(2),
            self._product,
            self.iterations,
            learning_rate,
        )
        now, later, product, steps, rate = (tf.cast(scalar, variable.dtype) for scalar in scalars)
        gradient, index = tf.convert_to_tensor(gradient), self._get_variable_index(variable)
        mean, square = self._momentums[index], self._velocities[index]
        self.assign_add(mean, (gradient - mean) * (1 - self.beta_1))
        self.assign_add(square, (gradient**2 - square) * (1 - self.beta_2))
        ahead = (1 - now) * gradient / (1 - product) + later * mean / (1 - product * later)
        spread = tf.sqrt(square / (1 - self.beta_2 ** (steps + 1)))
        self.assign_sub(variable, rate * ahead / (spread + self.epsilon))

    def get_config(self):
        return {**super().get_config(), "schedule_decay": self.schedule_decay}


@keras.saving.register_keras_serializable("tf_legacy")
class LazyNadam(LegacyNadam):
    """Moves only the rows of an embedding whose tokens are in the batch. All their state decays."""

    def update_step(self, gradient, variable, learning_rate):
        if isinstance(gradient, tf.IndexedSlices):
            tokens = gradient.indices[:, None]
            rates = tf.fill(tf.shape(gradient.indices), learning_rate)
            rates = tf.tensor_scatter_nd_update(
                tf.zeros(variable.shape[0], rates.dtype), tokens, rates
            )
            learning_rate = tf.reshape(rates, [-1, *[1] * (len(variable.shape) - 1)])
        super().update_step(gradient, variable, learning_rate)
