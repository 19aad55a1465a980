"""TensorFlow's functions as steps of a functional Keras model."""

import importlib
from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from codemods.support.keras2.keras_graphs import _node_of


@keras.saving.register_keras_serializable("tf_legacy")
class TFOp(keras.Operation):
    """A TensorFlow function that takes symbolic Keras tensors as well as real ones."""

    LOADABLE = ("tensorflow.python.ops.", "keras.src.legacy.backend", "keras.src.losses.")

    def __init__(self, function: Callable[..., Any], name: str | None = None) -> None:
        super().__init__(name)
        self.function = function

    def call(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def compute_output_spec(self, *args: Any, **kwargs: Any) -> Any:
        @tf.function(autograph=False)
        def trial() -> Any:
            trial_args, trial_kwargs = keras.tree.map_structure(_stand_in, (args, kwargs))
            return self.call(*trial_args, **trial_kwargs)

        return tf.nest.map_structure(
            lambda t: keras.KerasTensor(t.shape, t.dtype.name, isinstance(t, tf.SparseTensor)),
            trial.get_concrete_function().structured_outputs,
        )

    def get_config(self) -> dict[str, Any]:
        if not hasattr(self.function, "__name__"):
            return {"name": self.name, "function": self.function}
        return {"name": self.name, "function": [self.function.__module__, self.function.__name__]}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "TFOp":
        if isinstance(config["function"], dict):
            return cls(keras.saving.deserialize_keras_object(config["function"]), config["name"])
        module, name = config["function"]
        function = (
            getattr(importlib.import_module(module), name, None)
            if module.startswith(cls.LOADABLE)
            else None
        )
        if getattr(function, "__module__", None) != module or function is None:
            raise ValueError(f"{module}.{name} is not one of TensorFlow's operations")
        return cls(function, config["name"])


def _stand_in(tensor: Any) -> Any:
    """A placeholder. Arithmetic on shapes is done again, so that known sizes stay known."""
    if not isinstance(tensor, keras.KerasTensor):
        return tensor
    node = _node_of(tensor)
    is_size = tensor.ndim <= 1 and None not in tensor.shape
    if is_size and not isinstance(node.operation, keras.layers.Layer):
        args, kwargs = node.arguments.fill_in({id(t): _stand_in(t) for t in node.input_tensors})
        return keras.tree.flatten(node.operation(*args, **kwargs))[tensor._keras_history[2]]
    if tensor.sparse:
        return tf.compat.v1.sparse_placeholder(tensor.dtype, tensor.shape)
    return tf.compat.v1.placeholder(tensor.dtype, tensor.shape)
