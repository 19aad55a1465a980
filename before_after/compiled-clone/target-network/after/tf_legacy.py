"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def clone_uncompiled(model, *args, **kwargs):
    """`clone_model`, which leaves the loss, the metrics and the optimizer behind."""
    was_compiled, model.compiled = model.compiled, False
    try:
        return keras.models.clone_model(model, *args, **kwargs)
    finally:
        model.compiled = was_compiled
