"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from typing import Any

import keras


def logged_as_mean(losses: Any) -> Any:
    """A loss whose value is the mean, and whose gradient is that of the sum."""
    total = keras.ops.sum(losses)
    return keras.ops.stop_gradient(keras.ops.mean(losses)) + (
        total - keras.ops.stop_gradient(total)
    )
