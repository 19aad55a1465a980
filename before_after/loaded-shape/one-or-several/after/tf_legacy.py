"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from typing import Any

import keras


def build_with_tuples(layer: Any, config: dict[str, Any]) -> None:
    """A layer's `build_from_config`. Each shape is a tuple again, not the list that JSON made."""
    keras.layers.Layer.build_from_config(layer, keras.tree.map_shape_structure(tuple, config))
