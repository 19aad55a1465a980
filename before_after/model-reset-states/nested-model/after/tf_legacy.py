"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from typing import Any

import keras


def reset_states(model: Any) -> None:
    """Zero the states of the model's stateful layers, also inside nested models."""
    for layer in model.layers:
        if isinstance(layer, keras.Model):
            reset_states(layer)
        elif getattr(layer, "stateful", False):
            layer.reset_states()
