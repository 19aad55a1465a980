"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def reset_states(model):
    """Zero the states of the model's stateful layers, also inside nested models."""
    for layer in model.layers:
        if isinstance(layer, keras.Model):
            reset_states(layer)
        elif getattr(layer, "stateful", False):
            layer.reset_states()
