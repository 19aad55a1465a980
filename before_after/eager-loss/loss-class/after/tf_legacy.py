"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from contextlib import contextmanager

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


def live(captured):
    """What a symbolic tensor holds in the running step of a capturing model."""
    starts = [node.operation for node in _nodes_behind(captured) if node.is_input]
    if not starts:
        return captured
    step = next(filter(None, (getattr(start.output, "step", None) for start in starts)), None)
    if step is None:
        raise RuntimeError(f"{captured} has a value only while its model trains or evaluates")
    return _work_out(captured, *step)


class _Capturing:
    """Takes the loss and the metrics from one forward pass, whose inner tensors `live` can read."""

    def train_step(self, data):
        x, y, sample_weight = keras.utils.unpack_x_y_sample_weight(data)
        with tf.GradientTape() as tape, self._forward_pass(x, training=True) as y_pred:
            loss = self._tracked_loss(x, y, y_pred, sample_weight, training=True)
            loss = self.optimizer.scale_loss(loss)
            with tape.stop_recording():
                logs = self.compute_metrics(x, y, y_pred, sample_weight)
        if weights := self.trainable_weights:
            self.optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
        return logs

    def test_step(self, data):
        x, y, sample_weight = keras.utils.unpack_x_y_sample_weight(data)
        with self._forward_pass(x, training=False) as y_pred:
            self._tracked_loss(x, y, y_pred, sample_weight, training=False)
            return self.compute_metrics(x, y, y_pred, sample_weight)

    def get_compile_config(self):
        """A loss that is tied to this model's tensors cannot be saved, so compile after loading."""
        return {}

    def _tracked_loss(self, x, *rest, training):
        loss = self.compute_loss(x, *rest, training=training)
        tracker = next(metric for metric in self.metrics if metric.name == "loss")
        tracker.update_state(loss, sample_weight=tf.shape(keras.tree.flatten(x)[0])[0])
        return loss

    @contextmanager
    def _forward_pass(self, x, training):
        inputs, outputs, ends = self._graph()
        inner = [t for node in _nodes_behind([outputs, ends]) for t in node.output_tensors]
        y_pred, results = keras.Model(inputs, [outputs, inner], name=self.name)(
            x, training=training
        )
        values = dict(zip(map(id, inner), results, strict=True))
        values |= {id(alias): values[id(tensor)] for alias, tensor in self._aliases()}
        for start in self.inputs:
            start.step = values, training
        try:
            yield y_pred
        finally:
            for start in self.inputs:
                start.step = None

    def _graph(self):
        """The inputs, the outputs, and all else that a forward pass takes in or works out."""
        return self.input, self.output, [self.inputs, getattr(self, "side_outputs", [])]

    def _aliases(self):
        return iter(())


@keras.saving.register_keras_serializable("tf_legacy")
class CapturingSequential(_Capturing, keras.Sequential):
    """A `Sequential` whose loss and metrics can read its tensors through `live`."""

    def _graph(self):
        return self.inputs[0], self.outputs[0] if len(self.outputs) == 1 else self.outputs, []

    def _aliases(self):
        """Each `add` wires all layers again, and `layer.output` stays that of the first time."""
        same = set(map(id, self.inputs))
        for last in _nodes_behind(self.outputs, same):
            nodes = [n for n in last.operation._inbound_nodes if id(n.input_tensors[0]) in same]
            same = {id(tensor) for node in nodes for tensor in node.output_tensors}
            for node in nodes:
                yield from zip(node.output_tensors, last.output_tensors, strict=True)
