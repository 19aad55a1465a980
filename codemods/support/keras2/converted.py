"""What the files that `tfmod convert` writes may name."""

import base64
import json
from typing import Any

import keras
import tensorflow as tf

from codemods.support.keras2.masking import GRU, LSTM
from codemods.support.keras2.tf_op import _is_pure

_CONTROL_OPS = (
    *("NoOp", "Assert", "If", "While", "Case", "StatelessIf", "StatelessWhile", "StatelessCase"),
    *("PartitionedCall", "StatefulPartitionedCall", "FakeParam", "OptionalNone"),
    *("OptionalFromValue", "OptionalGetValue"),
)
"""These run only the functions that are stored with the graph."""


@keras.saving.register_keras_serializable("tf_legacy")
class TracedGraph(keras.layers.Layer):
    """The operations that a `Lambda` or another layer of Keras 2 ran. It holds no Python code."""

    def __init__(
        self, graph: Any, results: Any, held: Any = (), training_graph: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(**{**kwargs, "autocast": False})
        self.supports_masking = True
        settings = {"graph": graph, "results": results, "held": held}
        # As text, Keras does not take these for state that it has to track.
        self._settings = json.dumps({**settings, "training_graph": training_graph})
        self._run, self._train = _imported(graph), _imported(training_graph or graph)
        self.held = [self.add_weight(initializer="zeros", **spec) for spec in held]
        self.built = True

    def call(self, inputs: Any, mask: Any = None, training: Any = None) -> Any:
        inputs = keras.tree.flatten(inputs)
        masks = [getattr(tensor, "_keras_mask", None) for tensor in inputs]
        outputs = (self._train if training else self._run)([*inputs, *self.held], masks)
        for output, spec in zip(outputs, json.loads(self._settings)["results"], strict=True):
            output.set_shape(spec["shape"] and [None, *spec["shape"][1:]])
        return outputs[0] if len(outputs) == 1 else outputs

    def compute_mask(self, inputs: Any, mask: Any = None) -> None:
        """`call` puts the masks on its results."""

    def compute_output_spec(self, *args: Any, **kwargs: Any) -> Any:
        outputs = [keras.KerasTensor(**spec) for spec in json.loads(self._settings)["results"]]
        return outputs[0] if len(outputs) == 1 else outputs

    def compute_output_shape(self, input_shape: Any) -> Any:
        return keras.tree.map_structure(lambda tensor: tensor.shape, self.compute_output_spec())

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), **json.loads(self._settings)}


def _imported(stored: dict[str, Any]) -> Any:
    """A function from a graph's inputs and their masks to its outputs."""
    graph = tf.compat.v1.GraphDef.FromString(base64.b64decode(stored["operations"]))
    functions = {function.signature.name: function for function in graph.library.function}
    for node in [*graph.node, *(node for f in functions.values() for node in f.node_def)]:
        is_known = node.op in _CONTROL_OPS or _is_pure(getattr(tf.raw_ops, node.op, None))
        named = (f.name for a in node.attr.values() for f in (a.func, *a.list.func) if f.name)
        if not is_known or not functions.keys() >= set(named):
            raise ValueError(f"{node.op} is not one of TensorFlow's pure operations")
    fed = [*stored["inputs"], *filter(None, stored["masks"])]
    fetched = [*stored["outputs"], *filter(None, stored["output_masks"])]
    placeholders = {f"{node.name}:0": node.attr for node in graph.node}
    attributes = (placeholders[name] for name in fed)
    specs = [tf.TensorSpec(a["shape"].shape, a["dtype"].type) for a in attributes]

    def import_graph(*given: Any) -> Any:
        return tf.graph_util.import_graph_def(graph, dict(zip(fed, given, strict=True)), fetched)

    with tf.init_scope():
        function = tf.compat.v1.wrap_function(import_graph, specs)

    def run(inputs: list[Any], masks: list[Any]) -> list[Any]:
        given = [*map(tf.convert_to_tensor, inputs)]
        for tensor, mask, name in zip(inputs, masks, stored["masks"], strict=False):
            if name:
                given.append(tf.ones(tf.shape(tensor)[:-1], "bool") if mask is None else mask)
        results = iter(function(*given))
        outputs = [next(results) for _ in stored["outputs"]]
        for output, name in zip(outputs, stored["output_masks"], strict=False):
            if name:
                output._keras_mask = next(results)
        return outputs

    return run


@keras.saving.register_keras_serializable("tf_legacy")
class MeanOverAllSteps(keras.losses.Loss):
    """Divides by all the steps, as up to TensorFlow 2.9. Today masked ones do not count."""

    def __init__(self, loss: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.loss = loss

    def __call__(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        loss = self.loss
        if not isinstance(loss, keras.losses.Loss):
            loss = keras.losses.Loss()
            loss.call = self.loss
        value, mask = loss(y_true, y_pred, sample_weight), getattr(y_pred, "_keras_mask", None)
        if mask is None or loss.reduction != "sum_over_batch_size":
            return value
        return value * keras.ops.mean(keras.ops.cast(mask, value.dtype))

    def get_config(self) -> dict[str, Any]:
        return {"loss": keras.saving.serialize_keras_object(self.loss), "name": self.name}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "MeanOverAllSteps":
        return cls(keras.saving.deserialize_keras_object(config["loss"]), name=config["name"])


@keras.saving.register_keras_serializable("tf_legacy")
class UnmaskedBatchNormalization(keras.layers.BatchNormalization):
    """Takes its statistics over the padding too, as up to TensorFlow 2.11."""

    def call(self, inputs: Any, training: Any = None) -> Any:
        return super().call(inputs, training=training)


class _StartsFromState:
    """Before the first step that counts, it gives its initial state. Today's gives zeros."""

    def call(
        self: Any,
        sequences: Any,
        initial_state: Any = None,
        mask: Any = None,
        training: bool = False,
    ) -> Any:
        results = super().call(sequences, initial_state, mask, training)  # type: ignore[misc]
        mask = getattr(sequences, "_keras_mask", None) if mask is None else mask
        if initial_state is None or mask is None or not self.return_sequences:
            return results
        outputs, *states = keras.tree.flatten(results)
        steps = keras.ops.cast(mask[:, ::-1] if self.go_backwards else mask, "int32")
        has_begun = keras.ops.cumsum(steps, axis=1)[..., None] > 0
        outputs = keras.ops.where(has_begun, outputs, keras.tree.flatten(initial_state)[0][:, None])
        return (outputs, *states) if states else outputs


@keras.saving.register_keras_serializable("tf_legacy")
class StandaloneLSTM(_StartsFromState, LSTM):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class StandaloneGRU(_StartsFromState, GRU):
    pass
