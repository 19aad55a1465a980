"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import functools
from typing import Any

import keras
import tensorflow as tf


class _JoinsMasks:
    """Merges masked steps like any other, and masks a step that any input masks."""

    def call(self, inputs: Any) -> Any:
        return super().call([tf.identity(x) for x in inputs])

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        masks = [one for one in mask or [] if one is not None]
        return functools.reduce(keras.ops.logical_and, masks) if masks else None


@keras.saving.register_keras_serializable("tf_legacy")
class Multiply(_JoinsMasks, keras.layers.Multiply):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class Concatenate(_JoinsMasks, keras.layers.Concatenate):
    pass
