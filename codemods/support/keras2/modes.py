"""Keeps the `training` that one layer is given from reaching the layers after it."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import keras


@contextlib.contextmanager
def _training_restored(layer: Any) -> Iterator[None]:
    """All the layers under one outermost call share a context, which holds the last value given."""
    context = layer._get_call_context()
    outer = getattr(context, "training", None)
    try:
        yield
    finally:
        context.training = outer


def apart(layer: Any) -> Callable[..., Any]:
    """The layer as a function, whose `training` holds for that layer alone."""

    def call(*args: Any, **kwargs: Any) -> Any:
        with _training_restored(layer):
            return layer(*args, **kwargs)

    return call if isinstance(layer, keras.Layer) else layer


@keras.saving.register_keras_serializable("tf_legacy")
class Apart(keras.layers.Wrapper):
    """Runs a layer in a functional model, with a `training` that holds for that layer alone."""

    def __init__(self, layer: Any, **kwargs: Any) -> None:
        super().__init__(layer, **kwargs)
        self._convert_input_args = False

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with _training_restored(self):
            return super().__call__(*args, **kwargs)

    def build(self, input_shape: Any = None) -> None:
        pass  # The layer builds itself when it is called.

    def call(self, inputs: Any, training: Any = None) -> Any:
        return self.layer(inputs, training=training)

    def compute_output_spec(self, inputs: Any, training: Any = None) -> Any:
        outputs = self.call(inputs, training)
        return keras.tree.map_structure(lambda y: keras.KerasTensor(y.shape, y.dtype), outputs)

    def compute_mask(self, inputs: Any, mask: Any = None) -> None:
        return None  # The layer has set its own.
