"""Turns a layer that is code, such as a `Lambda` or an operator, into a graph of operations."""

from __future__ import annotations

import base64
import inspect
from contextlib import contextmanager
from typing import Any, Iterator

import tensorflow as tf

from codemods.convert.inside import noise
from codemods.convert.inside.anatomy import shape_of, weight_paths
from codemods.convert.inside.failures import explained
from codemods.convert.inside.old.runtime import Node, is_tensor


def traced(node: Node, keras: Any) -> dict[str, Any]:
    with explained(f"layer {node.layer.name} cannot be traced"), noise.real_draws():
        graph, in_training = _graph(node, keras, False), _graph(node, keras, True)
    return {"graph": graph, "training_graph": None if in_training == graph else in_training}


def _graph(node: Node, keras: Any, training: bool) -> dict[str, Any]:
    layer = node.layer
    with tf.Graph().as_default() as graph, _phase(keras, training), _control_flow_v2():
        inputs = [_placeholder(tensor, "input") for tensor in node.inputs]
        masks = [None if mask is None else _placeholder(mask, "mask") for mask in node.masks]
        given = iter(inputs)
        args, kwargs = tf.nest.map_structure(
            lambda item: next(given) if is_tensor(item) else _in_graph(item),
            [node.args, node.kwargs],
        )
        mask = None
        if any(mask is not None for mask in masks):
            mask = masks[: len(args[0])] if isinstance(args[0], (list, tuple)) else masks[0]
        if type(layer).__name__ == "Lambda":
            takes = inspect.signature(layer.call).parameters
            settings = {"mask": mask, "training": training}
            kwargs = {**{k: v for k, v in settings.items() if k in takes}, **kwargs}
        with _weights_as_inputs(layer) as weights:
            outputs = [tf.identity(out) for out in tf.nest.flatten(layer.call(*args, **kwargs))]
        makes_mask = getattr(layer, "mask", None) or (mask is not None and layer.supports_masking)
        made = tf.nest.flatten(layer.compute_mask(args[0], mask)) if makes_mask else []
        made = [None if mask is None else tf.identity(mask) for mask in made]
    serialized = graph.as_graph_def().SerializeToString(deterministic=True)
    return {
        "operations": base64.b64encode(serialized).decode(),
        "inputs": [tensor.name for tensor in (*inputs, *weights)],
        "masks": [mask.name if mask is not None and mask.consumers() else None for mask in masks],
        "outputs": [tensor.name for tensor in outputs],
        "output_masks": [None if mask is None else mask.name for mask in made],
    }


def _in_graph(constant: Any) -> Any:
    return tf.constant(constant.numpy()) if isinstance(constant, tf.Tensor) else constant


def _placeholder(tensor: Any, name: str) -> Any:
    spec = spec_of(tensor)
    return tf.compat.v1.placeholder(spec["dtype"], spec["shape"], name)


def spec_of(tensor: Any) -> dict[str, Any]:
    """Standalone Keras keeps the shape that its layers promise beside TensorFlow's."""
    is_ranked = tensor.shape.ndims is not None
    shape, promised = shape_of(tensor) if is_ranked else None, getattr(tensor, "_keras_shape", None)
    if shape is None or (promised and len(promised) == len(shape)):
        known = shape or promised or ()
        shape = promised and tuple(a if a is not None else b for a, b in zip(known, promised))
    return {"shape": shape, "dtype": tensor.dtype.name}


@contextmanager
def _weights_as_inputs(layer: Any) -> Iterator[list[Any]]:
    own = {paths[0][1:]: weight for weight, paths in weight_paths(layer)}
    stand_ins = {name: _placeholder(weight, "weight") for name, weight in own.items()}
    vars(layer).update(stand_ins)
    try:
        yield list(stand_ins.values())
    finally:
        vars(layer).update(own)


@contextmanager
def _phase(keras: Any, training: bool) -> Iterator[None]:
    """What `K.learning_phase()` gives in the graph that is being traced."""
    was = keras.backend.learning_phase
    homes: list[Any] = [keras.backend, inspect.getmodule(keras.backend.in_train_phase)]
    for home in homes:
        home.learning_phase = lambda: int(training)
    try:
        yield
    finally:
        for home in homes:
            home.learning_phase = was


@contextmanager
def _control_flow_v2() -> Iterator[None]:
    was = tf.compat.v1.control_flow_v2_enabled()
    tf.compat.v1.enable_control_flow_v2()
    try:
        yield
    finally:
        if not was:
            tf.compat.v1.disable_control_flow_v2()
