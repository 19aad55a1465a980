"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def logged_as_mean(losses):
    """A loss whose value is the mean, and whose gradient is that of the sum."""
    total = keras.ops.sum(losses)
    return keras.ops.stop_gradient(keras.ops.mean(losses)) + (
        total - keras.ops.stop_gradient(total)
    )
