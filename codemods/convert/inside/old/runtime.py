"""The Keras that a file is loaded with, and the ways in which its versions differ."""

from __future__ import annotations

import importlib
import sys
from typing import Any, NamedTuple

import h5py
import tensorflow as tf

from codemods.convert.inside import noise
from codemods.convert.inside.anatomy import is_a
from codemods.convert.inside.failures import Cannot
from codemods.verify.probe.patching import bound, wrap

RELEASE = tuple(map(int, tf.__version__.split(".")[:2]))


def standalone_keras() -> Any:
    """Keras up to 2.3, if it is installed. Later ones are `tf.keras`."""
    try:
        keras = importlib.import_module("keras")
    except ImportError:
        return None
    return keras if tuple(map(int, keras.__version__.split(".")[:2])) < (2, 4) else None


def keras_for(was_standalone: bool) -> Any:
    return (was_standalone and standalone_keras()) or tf.keras


def keras_of(model: Any) -> Any:
    return keras_for(not isinstance(model, tf.keras.Model))


def is_standalone(keras: Any) -> bool:
    return keras is standalone_keras()


def value_of(variable: Any, keras: Any) -> Any:
    return variable.numpy() if tf.executing_eagerly() else keras.backend.get_value(variable)


def prepare() -> None:
    if RELEASE > (2, 15):
        raise Cannot(f"the old Python has TensorFlow {tf.__version__}; name one with Keras 2")
    # With the variables of TensorFlow 1, an update races with the gradients.
    tf.compat.v1.enable_resource_variables()
    for keras in filter(None, (tf.keras, standalone_keras())):
        noise.silence(keras.layers)
    if standalone_keras():
        wrap(standalone_keras().backend, "update_add", _without_counting)
    wrap(h5py.Group, "__contains__", _without_fresh_state)
    for module in keras_modules():
        wrap(module, "_generate_dropout_mask", _keeping_all)
        if "try_build_compiled_arguments" in vars(module):
            wrap(module, "try_build_compiled_arguments", _leaving_to_first_batch)
        if "batch_set_value" in vars(module):
            wrap(module, "batch_set_value", _in_portions)


def keras_modules() -> list[Any]:
    starts = ("keras", "tensorflow.python.keras", "tensorflow_core.python.keras")
    found = (m for name, m in list(sys.modules.items()) if m and name.startswith(starts))
    return list({id(module): module for module in found}.values())


def _keeping_all(make_mask: Any, *args: Any, **kwargs: Any) -> Any:
    call: Any = bound(make_mask, *args, **kwargs)
    call.arguments["training"] = False
    return make_mask(*call.args, **call.kwargs)


def _leaving_to_first_batch(build: Any, model: Any) -> None:
    """Since 2.4 `load_model` takes the outputs for targets, and so picks the wrong "accuracy"."""


def _without_fresh_state(contains: Any, group: Any, name: Any) -> bool:
    """For an optimizer that took no step, Keras would make slots twice the size of the model."""
    if name != "optimizer_weights" or not contains(group, name):
        return bool(contains(group, name))
    state = [group[name][key] for key in group[name].attrs.get("weight_names", ())]
    return len(state) != 1 or state[0].shape != () or bool(state[0][()])


def _without_counting(add: Any, variable: Any, amount: Any) -> Any:
    """The optimizers of standalone Keras read their count of steps in a race with its update."""
    return tf.no_op() if "iterations" in variable.name else add(variable, amount)


def _in_portions(assign: Any, pairs: Any, most: int = 32 << 20) -> None:
    """Keras would hold all the weights twice more while it assigns them."""
    portion, size = [], 0
    for variable, value in pairs:
        portion.append((variable, value))
        size += 4 * getattr(value, "size", 0)
        if size > most:
            assign(portion)
            portion, size = [], 0
    assign(portion)


class Node(NamedTuple):
    """One call of a layer in a model."""

    layer: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    outputs: Any
    masks: list[Any]

    @property
    def inputs(self) -> list[Any]:
        return [item for item in tf.nest.flatten([self.args, self.kwargs]) if is_tensor(item)]


def is_tensor(thing: Any) -> bool:
    return hasattr(thing, "_keras_history")


def nodes_of(model: Any) -> list[Node]:
    """Each comes after those that it reads from."""
    depths = sorted(model._nodes_by_depth, reverse=True)
    found = [_node(n) for depth in depths for n in model._nodes_by_depth[depth]]
    waiting = [node for node in found if not is_a(node.layer, "InputLayer")]
    known, ordered = set(map(id, model.inputs)), []
    while waiting:
        later = []
        for node in waiting:
            if known.issuperset(map(id, node.inputs)):
                known.update(map(id, tf.nest.flatten(node.outputs)))
                ordered.append(node)
            else:
                later.append(node)
        if len(later) == len(waiting):
            raise Cannot(f"layer {later[0].layer.name} reads a tensor that is no part of the model")
        waiting = later
    return ordered


def _node(node: Any) -> Node:
    if hasattr(node, "call_args"):
        args, kwargs, outputs = tuple(node.call_args), dict(node.call_kwargs), node.outputs
    else:
        args, kwargs, outputs = (
            (node.input_tensors,),
            dict(node.arguments or {}),
            node.output_tensors,
        )
        # Keras notes the mask that it passed by itself.
        if not all(map(is_tensor, tf.nest.flatten(kwargs.get("mask")))):
            kwargs.pop("mask", None)
    if hasattr(node, "input_masks"):
        args = (args[0][0],) if len(args[0]) == 1 else args
        outputs = outputs[0] if len(outputs) == 1 else outputs
        return Node(node.outbound_layer, args, kwargs, outputs, list(node.input_masks))
    tensors = filter(is_tensor, tf.nest.flatten([args, kwargs]))
    masks = [getattr(tensor, "_keras_mask", None) for tensor in tensors]
    return Node(node.outbound_layer, args, kwargs, outputs, masks)
