"""Describes a loaded model as plain data: its layers, how they are wired, and their weights."""

from __future__ import annotations

from itertools import count
from typing import Any

import numpy as np
import tensorflow as tf

from codemods.convert.inside.anatomy import is_a, is_graph, is_of_keras, shape_of, weight_paths
from codemods.convert.inside.failures import Cannot, explained
from codemods.convert.inside.old.runtime import Node, is_tensor, nodes_of, value_of
from codemods.convert.inside.old.tracing import spec_of, traced
from codemods.convert.inside.store import Store

OPERATIONS = ("TFOpLambda", "TensorFlowOpLayer", "InstanceProperty", "ClassMethod")
CODE = ("Lambda", "LocallyConnected1D", "LocallyConnected2D", *OPERATIONS)
"""Layers that are carried over as the operations that they run."""
LOOKUPS = ("TextVectorization", "IndexLookup", "StringLookup", "IntegerLookup")


class Describer:
    def __init__(self, keras: Any, store: Store, root: Any) -> None:
        self.keras, self.store = keras, store
        self.layers: list[dict[str, Any]] = []
        self.files: dict[int, str] = {}
        """Where each weight is stored. That name also identifies it."""
        self._trained = set(map(id, root.trainable_weights))
        self._numbers: dict[Any, int] = {}
        self._kept: list[Any] = []
        """What is known by its `id` must stay alive."""

    def weights(self, layer: Any) -> list[dict[str, Any]]:
        """Without those of layers whose state goes into their configuration."""
        described = []
        for weight, paths in [] if is_a(layer, *LOOKUPS, "Discretization") else weight_paths(layer):
            if id(weight) not in self.files:
                self.files[id(weight)] = self.store.put(value_of(weight, self.keras))
            described.append(
                {
                    "file": self.files[id(weight)],
                    "name": weight.name,
                    "paths": paths,
                    "shape": shape_of(weight),
                    "dtype": weight.dtype.base_dtype.name,
                    "trainable": id(weight) in self._trained,
                }
            )
        return described

    def layer(self, node: Node, is_masked: bool = False, is_frozen: bool = False) -> int:
        """The layer's place in `layers`. One that is code is traced anew for other shapes."""
        layer = node.layer
        is_code = is_a(layer, *CODE) and is_of_keras(type(layer))
        key = id(layer), repr([*map(spec_of, node.inputs)]) if is_code else None
        is_masked = is_masked or any(mask is not None for mask in node.masks)
        if key in self._numbers and not is_a(layer, *OPERATIONS):
            self.layers[self._numbers[key]]["is_masked"] |= is_masked
            return self._numbers[key]
        is_frozen = is_frozen or not layer.trainable
        described = {"name": layer.name, "is_masked": is_masked, "trainable": not is_frozen}
        with explained(f"layer {layer.name} cannot be read"):
            if is_graph(layer):
                described.update(self._model(node, is_masked, is_frozen))
            elif is_code:
                outputs = list(map(spec_of, tf.nest.flatten(node.outputs)))
                described.update(traced(node, self.keras), weights=self.weights(layer))
                described.update(kind="code", inputs=list(map(spec_of, node.inputs)))
                described.update(outputs=outputs, is_operation=is_a(layer, *OPERATIONS))
            else:
                described.update(self._configured(node, is_masked, is_frozen))
        self._numbers[key] = len(self.layers)
        self._kept.append(node)
        self.layers.append(described)
        return self._numbers[key]

    def _configured(self, node: Node, is_masked: bool, is_frozen: bool) -> dict[str, Any]:
        layer = node.layer
        described: dict[str, Any] = {"kind": "layer", "class_name": type(layer).__name__}
        described["is_custom"] = not is_of_keras(type(layer))
        if is_a(layer, "TimeDistributed") and not described["is_custom"]:
            step = self._input(spec_of(node.inputs[0]), without_time=True)
            is_wired = is_graph(layer.layer) or is_a(layer.layer, *CODE)
            inner = Node(layer.layer, (step,), {}, layer.layer(step) if is_wired else None, [None])
            described["inner"] = self.layer(inner, is_masked, is_frozen)
            described["has_open_time"] = spec_of(node.inputs[0])["shape"][1] is None
            return {**described, "config": {"name": layer.name}, "weights": []}
        if is_a(layer, "MultiHeadAttention"):
            described["ignores_mask"] = not hasattr(layer, "_compute_attention_mask")
        return {**described, "config": plain(_config(layer)), "weights": self.weights(layer)}

    def _input(self, spec: dict[str, Any], without_time: bool = False) -> Any:
        shape = (None, *spec["shape"][2:]) if without_time else spec["shape"]
        return self.keras.layers.Input(batch_shape=shape, dtype=spec["dtype"])

    def _model(self, call: Node, is_masked: bool, is_frozen: bool) -> dict[str, Any]:
        model = call.layer
        if getattr(model, "_is_graph_network", False) and model.inputs:
            nodes, inputs, outputs = nodes_of(model), structure_of(model), outputs_of(model)
        else:  # A Sequential that was never told its input.
            inputs = tensor = self._input(spec_of(call.inputs[0]))
            for layer in model.layers:
                tensor = layer(tensor)
            nodes, outputs = nodes_of(self.keras.Model(inputs, tensor)), tensor
        counter = count()
        numbers = {id(tensor): next(counter) for tensor in tf.nest.flatten(inputs)}

        def wired(structure: Any) -> Any:
            return plain(structure, lambda tensor: {"__tensor__": numbers[id(tensor)]})

        calls = []
        for node in nodes:
            number = self.layer(node, is_masked, is_frozen)
            is_code = self.layers[number]["kind"] == "code"
            args, kwargs = ((node.inputs,), {}) if is_code else (node.args, node.kwargs)
            calls.append({"layer": number, "args": wired(args), "kwargs": wired(kwargs)})
            made = {id(tensor): next(counter) for tensor in tf.nest.flatten(node.outputs)}
            calls[-1]["outputs"] = [made[id(tensor)] for tensor in tf.nest.flatten(node.outputs)]
            numbers.update(made)
        return {
            "kind": "model",
            "is_sequential": is_a(model, "Sequential"),
            "input_layers": list(map(_input_layer, tf.nest.flatten(inputs))),
            "inputs": wired(inputs),
            "calls": calls,
            "outputs": wired(outputs),
        }


def structure_of(model: Any) -> Any:
    return _as_given(getattr(model, "_nested_inputs", model.inputs))


def outputs_of(model: Any) -> Any:
    return _as_given(getattr(model, "_nested_outputs", model.outputs))


def _as_given(tensors: Any) -> Any:
    return tensors[0] if isinstance(tensors, (list, tuple)) and len(tensors) == 1 else tensors


def _input_layer(tensor: Any) -> dict[str, Any]:
    layer = tensor._keras_history[0]
    if getattr(layer, "ragged", False):
        raise Cannot(f"its input {layer.name} is ragged, which models in Keras 3 cannot be")
    return {**spec_of(tensor), "name": layer.name, "sparse": bool(getattr(layer, "sparse", False))}


def _config(layer: Any) -> dict[str, Any]:
    try:
        config = dict(layer.get_config())
    except NotImplementedError:
        raise Cannot(f"{type(layer).__name__} has no get_config; pass --model") from None
    if is_a(layer, *LOOKUPS):
        config["vocabulary"] = list(layer.get_vocabulary())
        if str(config.get("output_mode")).replace("-", "_") == "tf_idf":
            config["idf_weights"] = _idf_weights(layer)
    if is_a(layer, "Discretization") and hasattr(layer, "bin_boundaries"):
        config.update(bin_boundaries=list(layer.bin_boundaries), num_bins=None)
    if is_a(layer, "Bidirectional"):
        backward = layer.backward_layer
        config["backward_layer"] = {"class_name": type(backward).__name__}
        config["backward_layer"]["config"] = backward.get_config()
    return config


def _idf_weights(layer: Any) -> Any:
    if hasattr(layer, "_vectorize_layer"):
        return layer._vectorize_layer.tf_idf_weights.numpy()
    inner = getattr(layer, "_lookup_layer", None) or getattr(layer, "_index_lookup_layer", layer)
    return inner.idf_weights.numpy()


def plain(value: Any, wired: Any = None) -> Any:
    """A configuration or the arguments of a call, with nothing of TensorFlow's left in it."""
    if wired and is_tensor(value):
        return wired(value)
    if hasattr(value, "items"):
        return {key: plain(item, wired) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = [plain(item, wired) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if value is None or isinstance(value, (str, bytes, int, float, np.ndarray, np.generic)):
        return value
    if isinstance(value, tf.TensorShape):
        return None if value.ndims is None else tuple(value.as_list())
    if isinstance(value, tf.compat.v1.Dimension):
        return value.value
    if isinstance(value, (tf.DType, np.dtype)):
        return value.name
    if isinstance(value, (tf.Tensor, tf.Variable)):
        return tf.keras.backend.get_value(value)
    if hasattr(value, "get_config"):
        return {"class_name": type(value).__name__, "config": plain(value.get_config())}
    if callable(value):
        return {"class_name": "function", "config": value.__name__}
    raise TypeError(f"its settings hold a {type(value).__name__}")
