"""The optimizers and learning rate schedules of TensorFlow Addons."""

import re
from typing import Any

import keras
import tensorflow as tf


class AddonsOptimizer(keras.optimizers.Optimizer):
    """Takes the old `lr` and `decay`, and leaves it to `take_step` to decay the weights."""

    def __init__(
        self,
        learning_rate: Any,
        weight_decay: Any = 0.0,
        exclude_from_weight_decay: Any = None,
        lr: Any = None,
        decay: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate if lr is None else lr, **kwargs)
        if isinstance(weight_decay, dict):
            weight_decay = keras.optimizers.schedules.deserialize(weight_decay)
        if not callable(weight_decay) and not isinstance(weight_decay, tf.Variable):
            weight_decay = tf.Variable(float(weight_decay or 0), trainable=False)
        self.weight_decay, self.decay = weight_decay, decay
        self.undecayed = list(exclude_from_weight_decay or [])

    def build(self, variables: Any) -> None:
        super().build(variables)
        self.paths = [f"{v.path}:0" if hasattr(v, "path") else v.name for v in variables]

    def is_among(self, patterns: Any, variable: Any) -> bool:
        path = self.paths[self._get_variable_index(variable)]
        return any(re.search(pattern, path) for pattern in patterns)

    def decay_of(self, variable: Any) -> Any:
        share = 0.0 if self.is_among(self.undecayed, variable) else self.weight_decay
        if isinstance(share, keras.optimizers.schedules.LearningRateSchedule):
            share = share(self.iterations)
        return tf.cast(share() if callable(share) else share, variable.dtype) * variable

    def _apply_weight_decay(self, variables: Any) -> None:
        """Keras would multiply it by the learning rate."""

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        steps = tf.cast(self.iterations, variable.dtype)
        rate = tf.cast(learning_rate, variable.dtype) / (1 + self.decay * steps)
        rows = 1.0
        if isinstance(gradient, tf.IndexedSlices):
            ones = tf.ones_like(gradient.values)
            rows = tf.sign(tf.math.unsorted_segment_sum(ones, gradient.indices, variable.shape[0]))
        self.take_step(tf.convert_to_tensor(gradient), variable, rate, rows)

    def take_step(self, gradient: Any, variable: Any, rate: Any, rows: Any) -> None:
        """`rows` is 0 for the rows of an embedding that the batch did not use, and otherwise 1."""
        self.assign_sub(variable, rows * self.decay_of(variable))
        super().update_step(gradient, variable, rate)

    def get_config(self) -> dict[str, Any]:
        share = self.weight_decay
        if isinstance(share, keras.optimizers.schedules.LearningRateSchedule):
            share = keras.optimizers.schedules.serialize(share)
        else:
            share = float(share() if callable(share) else share)
        own = {"weight_decay": share, "exclude_from_weight_decay": self.undecayed}
        return {**super().get_config(), **own, "decay": self.decay}


@keras.saving.register_keras_serializable("tf_legacy")
class AdamW(AddonsOptimizer, keras.optimizers.Adam):
    """Each step takes `weight_decay` of each weight away, whatever the learning rate."""

    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        name: str = "AdamW",
        **kwargs: Any,
    ) -> None:
        kwargs.update(beta_1=beta_1, beta_2=beta_2, epsilon=epsilon, amsgrad=amsgrad, name=name)
        super().__init__(learning_rate, weight_decay, **kwargs)


@keras.saving.register_keras_serializable("tf_legacy")
class SGDW(AddonsOptimizer, keras.optimizers.SGD):
    """Each step takes `weight_decay` of each weight away, whatever the learning rate."""

    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any = 0.001,
        momentum: float = 0.0,
        nesterov: bool = False,
        name: str = "SGDW",
        **kwargs: Any,
    ) -> None:
        kwargs.update(momentum=float(momentum), nesterov=nesterov, name=name)
        super().__init__(learning_rate, weight_decay, **kwargs)

    def take_step(self, gradient: Any, variable: Any, rate: Any, rows: Any) -> None:
        if self.momentum or not tf.is_tensor(rows):  # Otherwise Addons forgot the embeddings.
            self.assign_sub(variable, rows * self.decay_of(variable))
        step = -rate * gradient
        if self.momentum:
            velocity = self.momentums[self._get_variable_index(variable)]
            self.assign_add(velocity, step + rows * (self.momentum - 1) * velocity)
            step = step + self.momentum * velocity if self.nesterov else velocity
        self.assign_add(variable, rows * step)


class AddonsAdam(AddonsOptimizer, keras.optimizers.Adam):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, beta_1=beta_1, beta_2=beta_2, epsilon=epsilon, **kwargs)

    def moments(self, gradient: Any, variable: Any, rows: Any = 1.0) -> tuple[Any, Any]:
        """Move the means of the gradient and of its square, and give them without their bias."""
        index, step = self._get_variable_index(variable), self.step_for(variable)
        mean, square = self._momentums[index], self._velocities[index]
        self.assign_add(mean, rows * (gradient - mean) * (1 - self.beta_1))
        self.assign_add(square, rows * (gradient**2 - square) * (1 - self.beta_2))
        if self.amsgrad:
            square, latest = self._velocity_hats[index], square
            self.assign(square, tf.maximum(square, latest))
        return mean / (1 - self.beta_1**step), square / (1 - self.beta_2**step)

    def step_for(self, variable: Any) -> Any:
        return tf.cast(self.iterations + 1, variable.dtype)


@keras.saving.register_keras_serializable("tf_legacy")
class LazyAdam(AddonsAdam):
    """Adam that leaves alone the rows of an embedding that the batch did not use."""

    def take_step(self, gradient: Any, variable: Any, rate: Any, rows: Any) -> None:
        mean, square = self.moments(gradient, variable, rows)
        epsilon = self.epsilon / tf.sqrt(1 - self.beta_2 ** self.step_for(variable))
        self.assign_sub(variable, rows * rate * mean / (tf.sqrt(square) + epsilon))


@keras.saving.register_keras_serializable("tf_legacy")
class LAMB(AddonsAdam):
    """The decay of the weights is part of the step that is scaled, unlike in Keras's `Lamb`."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-6,
        weight_decay: Any = 0.0,
        exclude_from_weight_decay: Any = None,
        exclude_from_layer_adaptation: Any = None,
        **kwargs: Any,
    ) -> None:
        kwargs["weight_decay"] = kwargs.pop("weight_decay_rate", weight_decay)
        kwargs["exclude_from_weight_decay"] = exclude_from_weight_decay
        super().__init__(learning_rate, beta_1, beta_2, epsilon, **kwargs)
        self.unscaled = list(exclude_from_layer_adaptation or self.undecayed)

    def take_step(self, gradient: Any, variable: Any, rate: Any, rows: Any) -> None:
        mean, square = self.moments(gradient, variable)
        step = mean / (tf.sqrt(square) + self.epsilon) + self.decay_of(variable)
        if not self.is_among(self.unscaled, variable):
            size, length = tf.norm(variable), tf.norm(step)
            step *= tf.where((size > 0) & (length > 0), size / length, 1.0)
        self.assign_sub(variable, rate * step)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "exclude_from_layer_adaptation": self.unscaled}


@keras.saving.register_keras_serializable("tf_legacy")
class RectifiedAdam(AddonsAdam):
    """Steps by the mean gradient until its variance is known well enough, and can warm up."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        weight_decay: Any = 0.0,
        amsgrad: bool = False,
        sma_threshold: float = 5.0,
        total_steps: int = 0,
        warmup_proportion: float = 0.1,
        min_lr: float = 0.0,
        **kwargs: Any,
    ) -> None:
        kwargs.update(weight_decay=weight_decay, amsgrad=amsgrad)
        super().__init__(learning_rate, beta_1, beta_2, epsilon, **kwargs)
        self.sma_threshold, self.total_steps = sma_threshold, total_steps
        self.warmup_proportion, self.min_lr = warmup_proportion, min_lr

    def take_step(self, gradient: Any, variable: Any, rate: Any, rows: Any) -> None:
        (mean, square), step = self.moments(gradient, variable), self.step_for(variable)
        if self.total_steps > 0:
            warmup = self.total_steps * self.warmup_proportion
            done = tf.minimum((step - warmup) / max(self.total_steps - warmup, 1), 1)
            rate = tf.where(step > warmup, rate + (self.min_lr - rate) * done, rate * step / warmup)
        beta = tf.cast(self.beta_2, variable.dtype)
        most = 2 / (1 - beta) - 1
        span = most - 2 * step * beta**step * (1 / (1 - beta**step))
        trust = tf.sqrt((span - 4) / (most - 4) * (span - 2) / (most - 2) * most / span)
        adapted = trust * mean / (tf.sqrt(square) + self.epsilon)
        change = tf.where(span >= self.sma_threshold, adapted, mean) + self.decay_of(variable)
        self.assign_sub(variable, rows * rate * change)

    def get_config(self) -> dict[str, Any]:
        keys = ("sma_threshold", "total_steps", "warmup_proportion", "min_lr")
        return {**super().get_config(), **{key: getattr(self, key) for key in keys}}


@keras.saving.register_keras_serializable("tf_legacy")
class Lookahead(keras.optimizers.Optimizer):
    """Every few steps of another optimizer, goes part of the way back."""

    def __init__(
        self, optimizer: Any, sync_period: int = 6, slow_step_size: float = 0.5, **kwargs: Any
    ) -> None:
        super().__init__(**{**kwargs, "learning_rate": 0.0})
        self.optimizer = keras.optimizers.get(optimizer)
        self.sync_period, self.slow_step_size = sync_period, slow_step_size

    @property
    def learning_rate(self) -> Any:
        return self.optimizer.learning_rate

    @learning_rate.setter
    def learning_rate(self, rate: Any) -> None:
        self.optimizer.learning_rate = rate

    def build(self, variables: Any) -> None:
        super().build(variables)
        self.optimizer.build(variables)
        self.slow = [self.add_variable_from_reference(v, "slow") for v in variables]

    def _backend_update_step(self, gradients: Any, variables: Any, learning_rate: Any) -> None:
        pairs = [(v, self.slow[self._get_variable_index(v)]) for v in variables]
        for variable, slow in pairs:
            self.assign(slow, tf.where(self.iterations > 0, slow, variable))
        self.optimizer._backend_update_step(gradients, variables, learning_rate)
        self.optimizer._iterations.assign_add(1)
        is_due = tf.equal((self.iterations + 1) % self.sync_period, 0)
        for variable, slow in pairs:
            self.assign(
                slow, tf.where(is_due, slow + self.slow_step_size * (variable - slow), slow)
            )
            self.assign(variable, tf.where(is_due, slow, variable))

    def get_config(self) -> dict[str, Any]:
        own = {"sync_period": self.sync_period, "slow_step_size": self.slow_step_size}
        inner = keras.optimizers.serialize(self.optimizer)
        return {**super().get_config(), **own, "optimizer": inner}


@keras.saving.register_keras_serializable("tf_legacy")
class CyclicalLearningRate(keras.optimizers.schedules.LearningRateSchedule):
    """Rises for `step_size` steps, and falls for as many. `scale_fn` gives each peak's height."""

    def __init__(
        self,
        initial_learning_rate: Any,
        maximal_learning_rate: Any,
        step_size: Any,
        scale_fn: Any,
        scale_mode: str = "cycle",
        name: str = "CyclicalLearningRate",
    ) -> None:
        self.initial_learning_rate = initial_learning_rate
        self.maximal_learning_rate = maximal_learning_rate
        self.step_size, self.scale_fn, self.scale_mode = step_size, scale_fn, scale_mode

    def __call__(self, step: Any) -> Any:
        step = tf.cast(step, tf.float32)
        cycle = tf.floor(1 + step / (2 * self.step_size))
        height = tf.nn.relu(1 - abs(step / self.step_size - 2 * cycle + 1))
        height *= self.scale_fn(cycle if self.scale_mode == "cycle" else step)
        lowest = self.initial_learning_rate
        return lowest + (self.maximal_learning_rate - lowest) * height

    def get_config(self) -> dict[str, Any]:
        return dict(vars(self))


@keras.saving.register_keras_serializable("tf_legacy")
class TriangularCyclicalLearningRate(CyclicalLearningRate):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{**kwargs, "scale_fn": self.peak})

    def peak(self, cycle: Any) -> Any:
        return 1.0

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "scale_fn": None}


@keras.saving.register_keras_serializable("tf_legacy")
class Triangular2CyclicalLearningRate(TriangularCyclicalLearningRate):
    def peak(self, cycle: Any) -> Any:
        return 0.5 ** (cycle - 1)
