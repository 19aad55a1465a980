"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


@keras.saving.register_keras_serializable("tf_legacy")
class NestedRNN(keras.layers.Layer):
    """Steps a cell whose inputs and outputs may be nested, and whose states have any shape."""

    stateful = False

    def __init__(
        self, cell, return_sequences=False, return_state=False, go_backwards=False, **kwargs
    ):
        super().__init__(**kwargs)
        self.cell, self.go_backwards = cell, go_backwards
        self.return_sequences, self.return_state = return_sequences, return_state

    def get_initial_state(self, batch_size):
        if hasattr(self.cell, "get_initial_state"):
            return self.cell.get_initial_state(batch_size=batch_size)
        shapes = map(tf.TensorShape, tf.nest.flatten(self.cell.state_size))
        return [tf.zeros([batch_size, *shape], self.compute_dtype) for shape in shapes]

    def call(self, inputs, initial_state=None, mask=None):
        def step(part, states):
            output, states = self.cell(part, tf.nest.pack_sequence_as(start, list(states)))
            return output, tf.nest.flatten(states)

        if initial_state is None:
            initial_state = self.get_initial_state(tf.shape(tf.nest.flatten(inputs)[0])[0])
        start = initial_state if tf.nest.is_nested(initial_state) else [initial_state]
        last, outputs, states = tf.keras.backend.rnn(
            step, inputs, tf.nest.flatten(start), self.go_backwards, tf.nest.flatten(mask)[0]
        )
        result = outputs if self.return_sequences else last
        return [result, *states] if self.return_state else result

    def compute_mask(self, inputs, previous_mask):
        return tf.nest.flatten(previous_mask)[0] if self.return_sequences else None

    def get_config(self):
        options = ("return_sequences", "return_state", "go_backwards")
        config = {name: getattr(self, name) for name in options}
        config["cell"] = keras.saving.serialize_keras_object(self.cell)
        return {**super().get_config(), **config}

    @classmethod
    def from_config(cls, config):
        return cls(**{**config, "cell": keras.saving.deserialize_keras_object(config["cell"])})
