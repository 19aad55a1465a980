"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


@keras.saving.register_keras_serializable("tf_legacy")
def keras2_hard_sigmoid(x):
    """The `hard_sigmoid` of Keras 2. Its slope is 1/5, where today's has 1/6."""
    line = 0.2 * x + 0.5
    clipped = keras.ops.stop_gradient(keras.ops.clip(line, 0.0, 1.0))
    return keras.ops.where(keras.ops.equal(line, clipped), line, clipped)  # A cheaper gradient.


def keras2_activation(identifier):
    """The activation that a name stood for in Keras 2."""
    is_changed = identifier == "hard_sigmoid"
    return keras.activations.get(keras2_hard_sigmoid if is_changed else identifier)
