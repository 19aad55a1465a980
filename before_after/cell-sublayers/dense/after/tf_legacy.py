"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def build_sublayers(cell, input_shape):
    """Trace one step, as Keras 2 did to connect a model, so that every weight exists."""

    def state(size):
        return keras.KerasTensor((input_shape[0], *tf.TensorShape(size)), cell.compute_dtype)

    sizes = list(cell.state_size) if tf.nest.is_nested(cell.state_size) else [cell.state_size]
    step = keras.KerasTensor(input_shape, cell.compute_dtype)
    keras.Operation.compute_output_spec(cell, step, tf.nest.map_structure(state, sizes))
