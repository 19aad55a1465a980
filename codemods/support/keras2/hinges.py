"""The hinge losses of Keras 2.2."""

from typing import Any

import keras


@keras.saving.register_keras_serializable("tf_legacy")
def hinge(y_true: Any, y_pred: Any) -> Any:
    """Takes labels as they come, where today's turns 0 into -1."""
    return keras.ops.mean(_shortfall(y_true, y_pred), axis=-1)


@keras.saving.register_keras_serializable("tf_legacy")
def squared_hinge(y_true: Any, y_pred: Any) -> Any:
    """Takes labels as they come, where today's turns 0 into -1."""
    return keras.ops.mean(_shortfall(y_true, y_pred) ** 2, axis=-1)


def _shortfall(y_true: Any, y_pred: Any) -> Any:
    labels = keras.ops.cast(y_true, y_pred.dtype)
    if len(labels.shape) < len(y_pred.shape):
        labels = labels[..., None]
    return keras.ops.maximum(1.0 - labels * y_pred, 0.0)
