"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from typing import Any
from typing import NamedTuple

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


class CellState(NamedTuple):
    """Memory first, then output. Keras's own LSTM has them the other way round."""

    c: Any
    h: Any


class _FusedCell(keras.layers.Layer):
    """A cell that multiplies its input and its last output by one kernel."""

    def __init__(self, num_units, activation, **kwargs):
        super().__init__(**kwargs)
        self.num_units = self.output_size = int(num_units)
        self.activation = keras.activations.get(activation or "tanh")

    @property
    def state_size(self):
        return self.num_units

    def get_initial_state(self, batch_size=None):
        return tf.nest.map_structure(
            lambda size: tf.zeros((batch_size, size), self.compute_dtype), self.state_size
        )

    def get_config(self):
        # Keras cannot load TensorFlow's activations, but has the same ones under the same names.
        name = getattr(self.activation, "__name__", "")
        is_built_in = hasattr(keras.activations, name) and self.activation is getattr(
            tf.nn, name, None
        )
        activation = name if is_built_in else keras.activations.serialize(self.activation)
        return {**super().get_config(), "num_units": self.num_units, "activation": activation}

    @classmethod
    def from_config(cls, config):
        config = dict(config)
        for key, saved in config.items():
            if key.endswith("initializer") and isinstance(saved, dict):
                config[key] = _load_initializer(saved)
        return super().from_config(config)


def _load_initializer(saved):
    """Keras saves TensorFlow's own initializers, but does not find them again."""
    for known in [*vars(tf.compat.v1.initializers).values(), *vars(tf).values()]:
        if isinstance(known, type) and hasattr(known, "from_config"):
            if (known.__module__, known.__name__) == (saved["module"], saved["class_name"]):
                return known.from_config(saved["config"])
    return keras.saving.deserialize_keras_object(saved)


@keras.saving.register_keras_serializable("tf_legacy")
class FusedLSTMCell(_FusedCell):
    """TensorFlow 1's `LSTMCell`. The gates are in the order input, candidate, forget, output."""

    def __init__(
        self, num_units, use_peepholes=False, cell_clip=None, initializer=None, num_proj=None,
        proj_clip=None, num_unit_shards=None, num_proj_shards=None, forget_bias=1.0,
        state_is_tuple=True, activation=None, reuse=None, name=None, dtype=None, **kwargs
    ):
        super().__init__(num_units, activation, name=name, dtype=dtype, **kwargs)
        self.use_peepholes, self.forget_bias = use_peepholes, forget_bias
        self.cell_clip, self.proj_clip = cell_clip, proj_clip
        self.num_proj, self.state_is_tuple = num_proj, state_is_tuple
        self.output_size = int(num_proj or num_units)
        self.initializer = keras.initializers.get(
            "glorot_uniform" if initializer is None else initializer
        )

    @property
    def state_size(self):
        sizes = CellState(self.num_units, self.output_size)
        return sizes if self.state_is_tuple else sum(sizes)

    def build(self, input_shape):
        def weight(name, *shape):
            return self.add_weight(shape, self.initializer, name=name)

        self.kernel = weight("kernel", input_shape[-1] + self.output_size, 4 * self.num_units)
        self.bias = self.add_weight((4 * self.num_units,), "zeros", name="bias")
        if self.use_peepholes:
            self.w_f_diag = weight("w_f_diag", self.num_units)
            self.w_i_diag = weight("w_i_diag", self.num_units)
            self.w_o_diag = weight("w_o_diag", self.num_units)
        if self.num_proj:
            self.projection = weight("projection", self.num_units, self.num_proj)

    def call(self, inputs, state):
        if not self.state_is_tuple:
            state = tf.split(tf.nest.flatten(state)[0], [self.num_units, self.output_size], 1)
        c, h = state
        gates = tf.concat([inputs, h], 1) @ self.kernel + self.bias
        admit, candidate, forget, emit = tf.split(gates, 4, 1)
        forget += self.forget_bias
        if self.use_peepholes:
            admit += c * self.w_i_diag
            forget += c * self.w_f_diag
        c = tf.sigmoid(forget) * c + tf.sigmoid(admit) * self.activation(candidate)
        if self.cell_clip is not None:
            c = tf.clip_by_value(c, -self.cell_clip, self.cell_clip)
        if self.use_peepholes:
            emit += c * self.w_o_diag
        h = tf.sigmoid(emit) * self.activation(c)
        if self.num_proj:
            h = h @ self.projection
            if self.proj_clip is not None:
                h = tf.clip_by_value(h, -self.proj_clip, self.proj_clip)
        return h, CellState(c, h) if self.state_is_tuple else tf.concat([c, h], 1)

    def get_config(self):
        names = ("use_peepholes", "cell_clip", "num_proj", "proj_clip", "forget_bias")
        return {
            **super().get_config(),
            **{name: getattr(self, name) for name in names},
            "state_is_tuple": self.state_is_tuple,
            "initializer": keras.initializers.serialize(self.initializer),
        }


@keras.saving.register_keras_serializable("tf_legacy")
class FusedBasicLSTMCell(FusedLSTMCell):
    """TensorFlow 1's `BasicLSTMCell`, which takes its arguments in another order."""

    def __init__(
        self, num_units, forget_bias=1.0, state_is_tuple=True, activation=None, reuse=None,
        name=None, dtype=None, **kwargs
    ):
        super().__init__(
            num_units,
            forget_bias=forget_bias,
            state_is_tuple=state_is_tuple,
            activation=activation,
            name=name,
            dtype=dtype,
            **kwargs,
        )


@keras.saving.register_keras_serializable("tf_legacy")
class FusedGRUCell(_FusedCell):
    """TensorFlow 1's `GRUCell`. It resets before the kernel, and its gate biases start at 1."""

    def __init__(
        self, num_units, activation=None, reuse=None, kernel_initializer=None,
        bias_initializer=None, name=None, dtype=None, **kwargs
    ):
        super().__init__(num_units, activation, name=name, dtype=dtype, **kwargs)
        self.kernel_initializer = keras.initializers.get(kernel_initializer)
        self.bias_initializer = keras.initializers.get(bias_initializer)

    def build(self, input_shape):
        def kernel_and_bias(name, size, start):
            shape = input_shape[-1] + self.num_units, size
            return (
                self.add_weight(shape, self.kernel_initializer, name=f"{name}_kernel"),
                self.add_weight((size,), self.bias_initializer or start, name=f"{name}_bias"),
            )

        self.gate_kernel, self.gate_bias = kernel_and_bias("gates", 2 * self.num_units, "ones")
        self.kernel, self.bias = kernel_and_bias("candidate", self.num_units, "zeros")

    def call(self, inputs, state):
        [h] = tf.nest.flatten(state)
        gates = tf.sigmoid(tf.concat([inputs, h], 1) @ self.gate_kernel + self.gate_bias)
        reset, keep = tf.split(gates, 2, 1)
        candidate = self.activation(tf.concat([inputs, reset * h], 1) @ self.kernel + self.bias)
        h = keep * h + (1 - keep) * candidate
        return h, tf.nest.pack_sequence_as(state, [h])

    def get_config(self):
        return {
            **super().get_config(),
            "kernel_initializer": keras.initializers.serialize(self.kernel_initializer),
            "bias_initializer": keras.initializers.serialize(self.bias_initializer),
        }


@keras.saving.register_keras_serializable("tf_legacy")
class FusedRNNCell(_FusedCell):
    """TensorFlow 1's `BasicRNNCell`."""

    def __init__(self, num_units, activation=None, reuse=None, name=None, dtype=None, **kwargs):
        super().__init__(num_units, activation, name=name, dtype=dtype, **kwargs)

    def build(self, input_shape):
        shape = input_shape[-1] + self.num_units, self.num_units
        self.kernel = self.add_weight(shape, "glorot_uniform", name="kernel")
        self.bias = self.add_weight((self.num_units,), "zeros", name="bias")

    def call(self, inputs, state):
        joined = tf.concat([inputs, *tf.nest.flatten(state)], 1)
        h = self.activation(joined @ self.kernel + self.bias)
        return h, tf.nest.pack_sequence_as(state, [h])
