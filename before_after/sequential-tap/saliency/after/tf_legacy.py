"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def _node_of(tensor):
    """The call of a layer or operation that made a symbolic tensor."""
    operation, index, _ = tensor._keras_history
    return operation._inbound_nodes[index]


def _nodes_behind(tensors, known=()):
    """The calls that lead to these tensors from those whose ids are known, earliest first."""
    nodes = {}
    pending = [t for t in keras.tree.flatten(tensors) if isinstance(t, keras.KerasTensor)]
    while pending:
        node = _node_of(pending[-1])
        waiting = [t for t in node.input_tensors if id(t) not in known and _node_of(t) not in nodes]
        if waiting and id(pending[-1]) not in known:
            pending += waiting
        elif id(pending.pop()) not in known:
            nodes[node] = None
    return list(nodes)


def output_within(model, layer):
    """The layer's output on the way to the model's. A `Sequential` calls its layers many times."""
    nodes = _nodes_behind(model.outputs) if isinstance(model, keras.Sequential) else []
    return next((node.outputs[0] for node in nodes if node.operation is layer), layer.output)
