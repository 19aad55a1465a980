"""Builds the sublayers of a recurrent cell."""

from typing import Any

import keras


def build_sublayers(cell: Any, input_shape: Any) -> None:
    """Trace one step, as Keras 2 did to connect a model, so that every weight exists."""

    def state(size: Any) -> Any:
        return keras.KerasTensor((input_shape[0], size), cell.compute_dtype)

    sizes = [cell.state_size] if isinstance(cell.state_size, int) else list(cell.state_size)
    step = keras.KerasTensor(input_shape, cell.compute_dtype)
    keras.Operation.compute_output_spec(cell, step, keras.tree.map_structure(state, sizes))
