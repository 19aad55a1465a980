"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import functools

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


class _JoinsMasks:
    """Merges masked steps like any other, and masks a step that any input masks."""

    def call(self, inputs):
        return super().call([tf.identity(x) for x in inputs])

    def compute_mask(self, inputs, mask=None):
        masks = [one for one in mask or [] if one is not None]
        return functools.reduce(keras.ops.logical_and, masks) if masks else None


@keras.saving.register_keras_serializable("tf_legacy")
class Multiply(_JoinsMasks, keras.layers.Multiply):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class Concatenate(_JoinsMasks, keras.layers.Concatenate):
    pass
