"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def input_shape(layer):
    """The shape of the layer's input; a list of shapes for several, and for an input layer."""
    if isinstance(layer, keras.layers.InputLayer):
        return [layer.output.shape]
    if isinstance(layer, keras.Model):
        return layer.input_shape
    return keras.tree.map_structure(lambda tensor: tensor.shape, layer.input)


def output_shape(layer):
    """The shape of the layer's output; a list of shapes for several, and for an input layer."""
    if isinstance(layer, keras.layers.InputLayer):
        return [layer.output.shape]
    if isinstance(layer, keras.Model):
        return layer.output_shape
    return keras.tree.map_structure(lambda tensor: tensor.shape, layer.output)
