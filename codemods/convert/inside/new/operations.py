"""Replays a traced graph with `keras.ops`, where each of its operations has an exact twin there."""

from __future__ import annotations

import base64
from typing import Any, Callable

import keras
import numpy as np
import tensorflow as tf
from keras import ops

ARITHMETIC = {
    **dict.fromkeys(("Add", "AddV2"), "add"),
    "Sub": "subtract",
    "Mul": "multiply",
    "RealDiv": "divide",
    "Pow": "power",
    "Neg": "negative",
    "Maximum": "maximum",
    "Minimum": "minimum",
    "Abs": "abs",
    "Square": "square",
    "Sqrt": "sqrt",
    "Rsqrt": "rsqrt",
    "Exp": "exp",
    "Log": "log",
    "Tanh": "tanh",
    "Sigmoid": "sigmoid",
    "Relu": "relu",
    "Relu6": "relu6",
    "Elu": "elu",
    "Softplus": "softplus",
    "Softmax": "softmax",
    "Sin": "sin",
    "Cos": "cos",
    "Erf": "erf",
}
REDUCTIONS = {"Mean": "mean", "Sum": "sum", "Max": "max", "Min": "min", "Prod": "prod"}
Attributes = Any


class NoTwin(Exception):
    pass


def can_replay(layer: dict[str, Any]) -> bool:
    graph, specs = layer["graph"], [*layer["inputs"], *layer["outputs"]]
    has_masks = any(graph["masks"]) or any(graph["output_masks"])
    if (
        has_masks
        or layer["training_graph"]
        or layer["weights"]
        or not all(s["shape"] for s in specs)
    ):
        return False
    try:
        outputs = replayed(graph, [keras.KerasTensor(**spec) for spec in layer["inputs"]])
    except (NoTwin, ValueError, TypeError):
        return False
    # Today's Keras knows less of some shapes, and the next layer may need them.
    made = [(output.shape[1:], output.dtype) for output in outputs]
    return made == [(spec["shape"][1:], spec["dtype"]) for spec in layer["outputs"]]


def replayed(graph: dict[str, Any], inputs: list[Any]) -> list[Any]:
    nodes = tf.compat.v1.GraphDef.FromString(base64.b64decode(graph["operations"])).node
    by_name, values = {node.name: node for node in nodes}, dict(zip(graph["inputs"], inputs))

    def value(name: str) -> Any:
        name = name if ":" in name else f"{name}:0"
        if name not in values:
            node = by_name.get(name.partition(":")[0])
            if node is None:
                raise NoTwin
            results = keras.tree.flatten(_twin(node, [value(read) for read in node.input]))
            values.update({f"{node.name}:{place}": out for place, out in enumerate(results)})
        return values[name]

    outputs = list(map(value, graph["outputs"]))
    if not all(isinstance(output, keras.KerasTensor) for output in outputs):
        raise NoTwin
    # What is handed on as it is would keep its mask.
    return [out * 1 if any(out is given for given in inputs) else out for out in outputs]


def _twin(node: Any, args: list[Any]) -> Any:
    if node.op == "Const":
        return tf.make_ndarray(node.attr["value"].tensor)
    if node.op == "Identity":
        return args[0]
    tensors = [arg for arg in args if isinstance(arg, keras.KerasTensor)]
    if not tensors:
        raise NoTwin
    if node.op in ARITHMETIC and tensors[0].dtype == "float32":
        operands = (a.item() if isinstance(a, np.ndarray) and not a.ndim else a for a in args)
        return getattr(ops, ARITHMETIC[node.op])(*operands)
    if node.op == "ConcatV2" and len(tensors) == len(args) - 1:
        return ops.concatenate(tensors, int(args[-1]))
    if node.op == "Pack" and len(tensors) == len(args):
        return ops.stack(tensors, node.attr["axis"].i)
    if len(tensors) > 1:
        raise NoTwin
    settings = [arg.tolist() for arg in args if isinstance(arg, np.ndarray)]
    if node.op in REDUCTIONS and tensors[0].dtype == "float32":
        axes = np.ravel(settings[0]).tolist()
        return getattr(ops, REDUCTIONS[node.op])(args[0], axes, node.attr["keep_dims"].b)
    if node.op not in REARRANGEMENTS or (tensors[0] is not args[0] and node.op != "Split"):
        raise NoTwin
    return REARRANGEMENTS[node.op](node.attr, tensors[0], *settings)


def _sliced(attributes: Attributes, x: Any, *bounds: list[int]) -> Any:
    def is_set(name: str, place: int) -> bool:
        return bool(attributes[f"{name}_mask"].i >> place & 1)

    key: list[Any] = []
    for place, (start, stop, step) in enumerate(zip(*bounds)):
        if is_set("ellipsis", place):
            key.append(...)
        elif is_set("new_axis", place):
            key.append(None)
        elif is_set("shrink_axis", place):
            key.append(start)
        else:
            ends = None if is_set("begin", place) else start, None if is_set("end", place) else stop
            key.append(slice(*ends, None if step == 1 else step))
    return x[tuple(key)]


REARRANGEMENTS: dict[str, Callable[..., Any]] = {
    "Cast": lambda attributes, x: ops.cast(x, tf.as_dtype(attributes["DstT"].type).name),
    "ExpandDims": lambda _, x, axis: ops.expand_dims(x, axis),
    "Reshape": lambda _, x, shape: ops.reshape(x, shape),
    "Split": lambda attributes, x, axis: ops.split(x, attributes["num_split"].i, axis),
    "Squeeze": lambda attributes, x: ops.squeeze(x, [*attributes["squeeze_dims"].list.i] or None),
    "StopGradient": lambda _, x: ops.stop_gradient(x),
    "StridedSlice": _sliced,
    "Transpose": lambda _, x, order: ops.transpose(x, order),
}
