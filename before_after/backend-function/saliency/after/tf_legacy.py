"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras
import tensorflow as tf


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


def _work_out(tensors, values, training):
    """The values of symbolic tensors, from those already in `values`, to which it adds."""
    for node in _nodes_behind(tensors, values):
        if node.is_input:
            raise ValueError(f"{node.operation.name} is needed, but is not among the inputs")
        args, kwargs = node.arguments.fill_in(values)
        if isinstance(node.operation, keras.layers.Layer):
            kwargs = {"training": training, **kwargs}
        results = keras.tree.flatten(node.operation(*args, **kwargs))
        values.update(zip(map(id, node.output_tensors), results, strict=False))
    return keras.tree.map_structure(lambda tensor: values.get(id(tensor), tensor), tensors)


def symbolic_function(inputs, outputs, takes_phase=False):
    """Keras 2's `backend.function`. With `takes_phase`, the last value turns training on."""
    inputs = keras.tree.flatten(inputs)
    layers = [node.operation for node in _nodes_behind(outputs, set(map(id, inputs)))]
    statistics = [w for layer in layers for w in getattr(layer, "non_trainable_weights", [])]

    @tf.function(reduce_retracing=True, autograph=False)
    def run(given, training):
        return _work_out(outputs, dict(zip(map(id, inputs), given, strict=True)), training)

    def function(values):
        values = list(values) if isinstance(values, list | tuple) else [values]
        training = bool(takes_phase and values.pop())
        if len(values) != len(inputs):
            values = keras.tree.flatten(values)
        given = [keras.ops.cast(v, t.dtype) for v, t in zip(values, inputs, strict=True)]
        # Even in training, such a function never moved BatchNormalization's averages.
        kept = [(weight, weight.numpy()) for weight in statistics if training]
        results = run(given, training)
        for weight, value in kept:
            weight.assign(value)
        return keras.tree.map_structure(keras.ops.convert_to_numpy, results)

    return function


class _Gradients(keras.Operation):
    def call(self, outputs, sources):
        unwrapped = [s.value if isinstance(s, keras.Variable) else s for s in sources]
        return [tf.convert_to_tensor(slope) for slope in tf.gradients(outputs, unwrapped)]

    def compute_output_spec(self, outputs, sources):
        return [keras.KerasTensor(source.shape, source.dtype) for source in sources]


def symbolic_gradients(loss, variables):
    """Keras 2's `backend.gradients`. It needs a compiled step, or a `symbolic_function`."""
    return _Gradients()(loss, keras.tree.flatten(variables))
