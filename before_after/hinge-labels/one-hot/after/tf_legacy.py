"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


@keras.saving.register_keras_serializable("tf_legacy")
def hinge(y_true, y_pred):
    """Takes labels as they come, where today's turns 0 into -1."""
    return keras.ops.mean(_shortfall(y_true, y_pred), axis=-1)


@keras.saving.register_keras_serializable("tf_legacy")
def squared_hinge(y_true, y_pred):
    """Takes labels as they come, where today's turns 0 into -1."""
    return keras.ops.mean(_shortfall(y_true, y_pred) ** 2, axis=-1)


def _shortfall(y_true, y_pred):
    labels = keras.ops.cast(y_true, y_pred.dtype)
    if len(labels.shape) < len(y_pred.shape):
        labels = labels[..., None]
    return keras.ops.maximum(1.0 - labels * y_pred, 0.0)
