"""What Keras 2 could tell about, and do to, the layers of a model."""

from typing import Any

import keras

from codemods.support.keras2.keras_graphs import _nodes_behind


def input_shape(layer: Any) -> Any:
    """The shape of the layer's input; a list of shapes for several, and for an input layer."""
    if isinstance(layer, keras.layers.InputLayer):
        return [layer.output.shape]
    if isinstance(layer, keras.Model):
        return layer.input_shape
    return keras.tree.map_structure(lambda tensor: tensor.shape, layer.input)


def output_shape(layer: Any) -> Any:
    """The shape of the layer's output; a list of shapes for several, and for an input layer."""
    if isinstance(layer, keras.layers.InputLayer):
        return [layer.output.shape]
    if isinstance(layer, keras.Model):
        return layer.output_shape
    return keras.tree.map_structure(lambda tensor: tensor.shape, layer.output)


def layer_input(layer: Any) -> Any:
    """`layer.input`, which for an input layer is now an empty list."""
    return layer.output if isinstance(layer, keras.layers.InputLayer) else layer.input


def model_input(model: Any) -> Any:
    """`model.input`, which a `Sequential` no longer has."""
    return model.inputs[0] if isinstance(model, keras.Sequential) else model.input


def model_output(model: Any) -> Any:
    """`model.output`, which a `Sequential` no longer has."""
    return model.outputs[0] if isinstance(model, keras.Sequential) else model.output


def output_within(model: Any, layer: Any) -> Any:
    """The layer's output on the way to the model's. A `Sequential` calls its layers many times."""
    nodes = _nodes_behind(model.outputs) if isinstance(model, keras.Sequential) else []
    return next((node.outputs[0] for node in nodes if node.operation is layer), layer.output)


def reset_states(model: Any) -> None:
    """Zero the states of the model's stateful layers, also inside nested models."""
    for layer in model.layers:
        if isinstance(layer, keras.Model):
            reset_states(layer)
        elif getattr(layer, "stateful", False):
            layer.reset_states()
