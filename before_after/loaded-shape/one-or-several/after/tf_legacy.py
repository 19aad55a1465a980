"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def build_with_tuples(layer, config):
    """A layer's `build_from_config`. Each shape is a tuple again, not the list that JSON made."""
    keras.layers.Layer.build_from_config(layer, keras.tree.map_shape_structure(tuple, config))
