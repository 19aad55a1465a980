"""The layers of TensorFlow Addons and keras-contrib that Keras lacks."""

from typing import Any

import keras
import tensorflow as tf


@keras.saving.register_keras_serializable("tf_legacy")
class InstanceNormalization(keras.layers.GroupNormalization):
    """Normalizes each channel of each sample."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "groups": -1})


@keras.saving.register_keras_serializable("tf_legacy")
class ContribInstanceNormalization(keras.layers.Layer):
    """keras-contrib's: epsilon joins the deviation, and with no axis a sample is one group."""

    def __init__(
        self,
        axis: int | None = None,
        epsilon: float = 1e-3,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        **kwargs: Any,
    ) -> None:
        keys = [f"{w}_{kind}" for w in ("gamma", "beta") for kind in ("regularizer", "constraint")]
        options = {key: kwargs.pop(key, None) for key in keys}
        super().__init__(**kwargs)
        self.axis, self.epsilon, self.center, self.scale = axis, epsilon, center, scale
        self.options = dict(
            options, beta_initializer=beta_initializer, gamma_initializer=gamma_initializer
        )
        self.supports_masking = True

    def build(self, input_shape: Any) -> None:
        def weight(name: str) -> Any:
            kinds = ("initializer", "regularizer", "constraint")
            options = {kind: self.options[f"{name}_{kind}"] for kind in kinds}
            size = 1 if self.axis is None else input_shape[self.axis]
            return self.add_weight(shape=(size,), name=name, **options)

        self.gamma = weight("gamma") if self.scale else 1.0
        self.beta = weight("beta") if self.center else 0.0

    def call(self, inputs: Any) -> Any:
        rank = len(inputs.shape)
        axes = [axis for axis in range(1, rank) if self.axis not in (axis, axis - rank)]
        mean, variance = tf.nn.moments(inputs, axes, keepdims=True)
        shape = [1 if axis in (0, *axes) else -1 for axis in range(rank)]
        normalized = (inputs - mean) / (tf.sqrt(variance) + self.epsilon)
        return normalized * tf.reshape(self.gamma, shape) + tf.reshape(self.beta, shape)


@keras.saving.register_keras_serializable("tf_legacy")
class WeightNormalization(keras.layers.Wrapper):
    """Trains the length `g` of each of a kernel's columns apart from its direction."""

    def __init__(self, layer: Any, data_init: bool = True, **kwargs: Any) -> None:
        super().__init__(layer, **kwargs)
        self.data_init = data_init

    @property
    def v(self) -> Any:
        is_recurrent = isinstance(self.layer, keras.layers.RNN)
        return self.layer.cell.recurrent_kernel if is_recurrent else self.layer.kernel

    def build(self, input_shape: Any) -> None:
        super().build(input_shape)
        self.g = self.add_weight(self.v.shape[-1:], "ones", name="g", autocast=False)
        self.initialized = self.add_weight((), "zeros", "bool", trainable=False, name="ready")

    def call(self, inputs: Any) -> Any:
        bias = getattr(self.layer, "bias", None) if self.data_init else None
        weights = [self.g] if bias is None else [self.g, bias]
        values = tf.cond(
            self.initialized.value,
            lambda: [tf.cast(tf.identity(weight), weight.dtype) for weight in weights],
            lambda: [tf.cast(x, self.g.dtype) for x in self._first_values(inputs)[: len(weights)]],
        )
        for weight, value in zip(weights, values, strict=True):
            weight.assign(value)
        self.initialized.assign(True)
        direction = tf.nn.l2_normalize(tf.cast(self.v, self.g.dtype), range(self.v.ndim - 1))
        with keras.StatelessScope([(self.v, direction * self.g)], initialize_variables=False):
            return self.layer(inputs)

    def _first_values(self, inputs: Any) -> list[Any]:
        """The lengths and the bias, which the first call sets."""
        if not self.data_init:
            return [tf.norm(tf.reshape(self.v, [-1, self.v.shape[-1]]), axis=0)]
        members = self.layer.__dict__
        activation, members["activation"] = members.get("activation"), None
        try:
            outputs = tf.cast(self.layer(inputs), self.g.dtype)
        finally:
            members["activation"] = activation
        mean, variance = tf.nn.moments(outputs, list(range(len(outputs.shape) - 1)))
        scale = tf.math.rsqrt(variance + 1e-10)
        return [self.g * tf.tile(scale, [self.g.shape[0] // scale.shape[0]]), -mean * scale]

    def compute_output_shape(self, input_shape: Any) -> Any:
        return self.layer.compute_output_shape(input_shape)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "data_init": self.data_init}


@keras.saving.register_keras_serializable("tf_legacy")
class GELU(keras.layers.Layer):
    def __init__(self, approximate: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.approximate, self.supports_masking = approximate, True

    def call(self, inputs: Any) -> Any:
        return keras.ops.gelu(inputs, self.approximate)


@keras.saving.register_keras_serializable("tf_legacy")
class Maxout(keras.layers.Layer):
    """The largest of each set of features that lie `num_units` apart."""

    def __init__(self, num_units: int, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.num_units, self.axis = num_units, axis

    def call(self, inputs: Any) -> Any:
        sizes = [self.num_units] * (inputs.shape[self.axis] // self.num_units)
        return tf.reduce_max(tf.split(inputs, sizes, self.axis), axis=0)


@keras.saving.register_keras_serializable("tf_legacy")
class StochasticDepth(keras.layers.Layer):
    """Adds a residual to a shortcut: in training at random, and otherwise scaled."""

    def __init__(self, survival_probability: float = 0.5, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.survival_probability = survival_probability

    def call(self, x: Any, training: Any = None) -> Any:
        (shortcut, residual), share = x, self.survival_probability
        if training:
            share = tf.cast(tf.random.uniform([]) <= share, residual.dtype)
        return shortcut + share * residual
