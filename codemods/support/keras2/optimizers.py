"""The optimizers of Keras 2.10 and earlier, where no argument gives their steps today."""

from typing import Any

import keras
import tensorflow as tf


@keras.saving.register_keras_serializable("tf_legacy")
class Keras2RMSprop(keras.optimizers.RMSprop):
    """Adds epsilon outside the square root. It has no `momentum`, `centered` or `decay`."""

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        gradient, rate = tf.convert_to_tensor(gradient), tf.cast(learning_rate, variable.dtype)
        square = self._velocities[self._get_variable_index(variable)]
        self.assign(square, self.rho * square + (1 - self.rho) * gradient**2)
        self.assign_sub(variable, rate * gradient / (tf.sqrt(square) + self.epsilon))


def _rows_summed(gradient: Any) -> Any:
    """An embedding's gradient with one row for each token, as optimizers had it before squaring."""
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    tokens, places = tf.unique(gradient.indices)
    rows = tf.math.unsorted_segment_sum(gradient.values, places, tf.size(tokens))
    return tf.IndexedSlices(rows, tokens, gradient.dense_shape)


class RateDecay(keras.optimizers.Optimizer):
    """Divides the rate by `1 + decay * steps`. Unlike with a schedule, it can still be set."""

    def __init__(self, *args: Any, decay: float = 0.0, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.decay = decay

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        steps = tf.cast(self.iterations, variable.dtype)
        rate = tf.cast(learning_rate, variable.dtype) / (1 + self.decay * steps)
        self.decayed_step(_rows_summed(gradient), variable, rate)

    def decayed_step(self, gradient: Any, variable: Any, rate: Any) -> None:
        super().update_step(gradient, variable, rate)

    def get_config(self) -> dict[str, Any]:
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


@keras.saving.register_keras_serializable("tf_legacy")
class LegacyRMSprop(RateDecay, keras.optimizers.RMSprop):
    """RMSprop that, without momentum, adds epsilon outside the square root."""

    def decayed_step(self, gradient: Any, variable: Any, rate: Any) -> None:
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

    def decayed_step(self, gradient: Any, variable: Any, rate: Any) -> None:
        total = self._accumulators[self._get_variable_index(variable)]
        self.assign_add(total, keras.ops.square(gradient))
        step = keras.ops.divide(keras.ops.multiply(rate, gradient), tf.sqrt(total) + self.epsilon)
        self.assign_sub(variable, step)


@keras.saving.register_keras_serializable("tf_legacy")
class LegacyNadam(keras.optimizers.Nadam):
    """Nadam whose momentum warms up at the pace of `schedule_decay`. Today that is fixed at 1."""

    def __init__(
        self, *args: Any, schedule_decay: float = 0.004, decay: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)  # Nadam always ignored `decay`.
        self.schedule_decay = schedule_decay

    def build(self, variables: Any) -> None:
        super().build(variables)
        self._product = self.add_variable((), "ones", name="momentum_product")

    def _momentum(self, ahead: int) -> Any:
        step = tf.cast(self.iterations + ahead, self._product.dtype)
        return self.beta_1 * (1 - 0.5 * 0.96 ** (self.schedule_decay * step))

    def _backend_update_step(self, gradients: Any, variables: Any, learning_rate: Any) -> None:
        self.assign(self._product, self._product * self._momentum(1))
        super()._backend_update_step(gradients, variables, learning_rate)

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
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

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "schedule_decay": self.schedule_decay}


class LazyRows(RateDecay):
    """Steps only the rows of an embedding whose tokens are in the batch, and only their state."""

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        gradient = _rows_summed(gradient)
        self.__dict__["_tokens"] = getattr(gradient, "indices", None)
        super().update_step(tf.convert_to_tensor(gradient), variable, learning_rate)
        del self.__dict__["_tokens"]

    def _present(self, value: Any) -> Any:
        tokens = vars(self).get("_tokens")
        return value if tokens is None else tf.IndexedSlices(tf.gather(value, tokens), tokens)

    def assign(self, variable: Any, value: Any) -> None:
        super().assign(variable, self._present(value))

    def assign_add(self, variable: Any, value: Any) -> None:
        super().assign_add(variable, self._present(value))

    def assign_sub(self, variable: Any, value: Any) -> None:
        super().assign_sub(variable, self._present(value))


@keras.saving.register_keras_serializable("tf_legacy")
class LazySGD(LazyRows, keras.optimizers.SGD):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class LazyRMSprop(LazyRows, LegacyRMSprop):
    def _present(self, value: Any) -> Any:
        return super()._present(value) if self.momentum else value


@keras.saving.register_keras_serializable("tf_legacy")
class LazyAdamax(LazyRows, keras.optimizers.Adamax):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class LazyAdadelta(LazyRows, keras.optimizers.Adadelta):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class LazyFtrl(LazyRows, keras.optimizers.Ftrl):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class LazyNadam(LegacyNadam):
    """Moves only the rows of an embedding whose tokens are in the batch. All their state decays."""

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        if isinstance(gradient, tf.IndexedSlices):
            tokens = gradient.indices[:, None]
            rates = tf.fill(tf.shape(gradient.indices), learning_rate)
            rates = tf.tensor_scatter_nd_update(
                tf.zeros(variable.shape[0], rates.dtype), tokens, rates
            )
            learning_rate = tf.reshape(rates, [-1, *[1] * (len(variable.shape) - 1)])
        super().update_step(gradient, variable, learning_rate)


def summed_gradients(pairs: Any) -> list[tuple[Any, Any]]:
    """Sum the gradient rows of a repeated token, as optimizers did before squaring them."""
    return [(_rows_summed(gradient), variable) for gradient, variable in pairs]


def dense_gradients(pairs: Any) -> list[tuple[Any, Any]]:
    """Sum the gradient rows of a repeated token, as optimizers did before squaring them."""
    return [(g if g is None else tf.convert_to_tensor(g), variable) for g, variable in pairs]


def sibling_optimizer(optimizer: Any) -> Any:
    """An optimizer for another model, which shares this one's step count and learning rate."""
    sibling = optimizer.from_config(optimizer.get_config())
    for name in ("_iterations", "_learning_rate"):
        own, shared = getattr(sibling, name), getattr(optimizer, name)
        sibling._variables[:] = [shared if v is own else v for v in sibling._variables]
        vars(sibling)[name] = shared  # Plain assignment would track it a second time.
    return sibling


def widened_optimizer(optimizer: Any, model: Any) -> Any:
    """An optimizer for what the model trains now, which carries on from this one."""
    if not optimizer.built:
        return optimizer
    wider = sibling_optimizer(optimizer)
    wider.build(model.trainable_variables)
    slots = {slot.name: slot for slot in optimizer.variables}
    for slot in wider.variables:
        if slot.name in slots:
            slot.assign(slots[slot.name])
    return wider


def apply_to_any(optimizer: Any, pairs: Any) -> None:
    """`apply_gradients`, also for variables that are new to the optimizer. Siblings serve those."""
    pairs, key = list(pairs), optimizer._var_key
    servers = vars(optimizer).setdefault("servers", {})
    if optimizer.built and not servers:
        servers.update(dict.fromkeys(optimizer._trainable_variables_indices, optimizer))
    if new := [variable for _, variable in pairs if key(variable) not in servers]:
        with tf.init_scope():
            server = sibling_optimizer(optimizer) if optimizer.built else optimizer
            server.build(new)
        servers.update(dict.fromkeys(map(key, new), server))
    shares: dict[Any, list[Any]] = {}
    for gradient, variable in pairs:
        if gradient is not None:
            shares.setdefault(servers[key(variable)], []).append((gradient, variable))
    for place, (server, share) in enumerate(shares.items()):
        optimizer._iterations.assign_sub(min(place, 1))  # Together they take one step.
        server.apply_gradients(share)
