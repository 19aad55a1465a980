"""The activations of TensorFlow Addons that Keras lacks, or has with other defaults."""

from typing import Any

import keras


@keras.saving.register_keras_serializable("tf_legacy")
def approximate_gelu(x: Any, approximate: bool = True) -> Any:
    """The `gelu` of Addons. That of Keras is exact unless told otherwise."""
    return keras.ops.gelu(x, approximate)


@keras.saving.register_keras_serializable("tf_legacy")
def lisht(x: Any) -> Any:
    return x * keras.ops.tanh(x)


@keras.saving.register_keras_serializable("tf_legacy")
def snake(x: Any, frequency: Any = 1) -> Any:
    return x + keras.ops.sin(frequency * x) ** 2 / frequency


@keras.saving.register_keras_serializable("tf_legacy")
def hardshrink(x: Any, lower: float = -0.5, upper: float = 0.5) -> Any:
    return keras.ops.where(keras.ops.logical_or(x < lower, x > upper), x, 0.0)


@keras.saving.register_keras_serializable("tf_legacy")
def softshrink(x: Any, lower: float = -0.5, upper: float = 0.5) -> Any:
    return x - keras.ops.clip(x, lower, upper)
