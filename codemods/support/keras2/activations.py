"""Activations whose meaning changed."""

from typing import Any

import keras


@keras.saving.register_keras_serializable("tf_legacy")
def keras2_hard_sigmoid(x: Any) -> Any:
    """The `hard_sigmoid` of Keras 2. Its slope is 1/5, where today's has 1/6."""
    line = 0.2 * x + 0.5
    clipped = keras.ops.stop_gradient(keras.ops.clip(line, 0.0, 1.0))
    return keras.ops.where(keras.ops.equal(line, clipped), line, clipped)  # A cheaper gradient.


def keras2_activation(identifier: Any) -> Any:
    """The activation that a name stood for in Keras 2."""
    is_changed = identifier == "hard_sigmoid"
    return keras.activations.get(keras2_hard_sigmoid if is_changed else identifier)
