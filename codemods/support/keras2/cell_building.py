"""Builds the sublayers of a recurrent cell."""

from typing import Any

import keras
import tensorflow as tf


def build_sublayers(cell: Any, input_shape: Any) -> None:
    """Trace one step, as Keras 2 did to connect a model, so that every weight exists."""

    def state(size: Any) -> Any:
        return keras.KerasTensor((input_shape[0], *tf.TensorShape(size)), cell.compute_dtype)

    sizes = list(cell.state_size) if tf.nest.is_nested(cell.state_size) else [cell.state_size]
    step = keras.KerasTensor(input_shape, cell.compute_dtype)
    keras.Operation.compute_output_spec(cell, step, tf.nest.map_structure(state, sizes))
