"""Helpers of Keras 2 that custom layers lean on."""

import inspect
import math
from collections.abc import Callable, Iterable
from typing import Any

import keras
import tensorflow as tf


def conv_output_length(
    input_length: int | None, filter_size: int, padding: str, stride: int, dilation: int = 1
) -> int | None:
    """The length of one axis after a convolution."""
    if input_length is None:
        return None
    overhang = (filter_size - 1) * dilation
    change = {"same": 0, "causal": 0, "valid": -overhang, "full": overhang}[padding]
    return -(-(input_length + change) // stride)


def normalize_tuple(value: Any, n: int, name: str, allow_zero: bool = True) -> tuple[Any, ...]:
    """One integer for each of `n` axes, given either those or a single one."""
    sizes = (value,) * n if isinstance(value, int) else tuple(value)
    if len(sizes) != n or (not allow_zero and 0 in sizes):
        raise ValueError(f"`{name}` must be an integer or {n} of them, not {value!r}")
    return sizes


def normalize_padding(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return value
    if value.lower() not in ("valid", "same", "causal"):
        raise ValueError(f"`padding` must be 'valid', 'same' or 'causal', not {value!r}")
    return value.lower()


def normalize_data_format(value: str | None) -> str:
    chosen: str = (keras.config.image_data_format() if value is None else value).lower()
    if chosen not in ("channels_first", "channels_last"):
        raise ValueError(f"`data_format` must be 'channels_first' or 'channels_last': {value!r}")
    return chosen


def to_list(x: Any, allow_tuple: bool = False) -> list[Any]:
    if isinstance(x, list):
        return x
    return list(x) if allow_tuple and isinstance(x, tuple) else [x]


def unpack_singleton(x: Any) -> Any:
    return x[0] if len(x) == 1 else x


def has_arg(fn: Callable[..., Any], name: str, accept_all: bool = False) -> bool:
    """Whether the function takes this keyword; with `accept_all`, also through `**kwargs`."""
    spec = inspect.getfullargspec(fn)
    return name in spec.args + spec.kwonlyargs or (accept_all and spec.varkw is not None)


def count_params(weights: Iterable[Any]) -> int:
    """How many numbers the weights hold. A shared weight counts once."""
    return sum(math.prod(weight.shape) for weight in {id(w): w for w in weights}.values())


def available_gpus() -> list[str]:
    return [device.name for device in tf.config.list_logical_devices("GPU")]


def model_from_config(config: dict[str, Any], custom_objects: Any = None) -> Any:
    """A model from its `class_name` and `config`."""
    classes = {"Functional": keras.Model, "Model": keras.Model, "Sequential": keras.Sequential}
    return built(keras.layers.deserialize(config, {**classes, **(custom_objects or {})}))


def built(model: Any) -> Any:
    """The model. A `Sequential` that comes from a config is built, if it knows its input."""
    if isinstance(model, keras.Sequential) and not model.built:
        model._maybe_rebuild()
    return model


Merge = keras.layers.Add.__base__


def build_with_tuples(layer: Any, config: dict[str, Any]) -> None:
    """A layer's `build_from_config`. Each shape is a tuple again, not the list that JSON made."""
    keras.layers.Layer.build_from_config(layer, keras.tree.map_shape_structure(tuple, config))


def clone_uncompiled(model: Any, *args: Any, **kwargs: Any) -> Any:
    """`clone_model`, which leaves the loss, the metrics and the optimizer behind."""
    was_compiled, model.compiled = model.compiled, False
    try:
        return keras.models.clone_model(model, *args, **kwargs)
    finally:
        model.compiled = was_compiled


def clone_layer(layer: Any) -> Any:
    """A layer with new weights, which keeps the functions that no config can name."""
    if isinstance(layer, keras.Sequential | keras.Function):
        return clone_uncompiled(layer, clone_function=clone_layer)
    config = layer.get_config()
    if isinstance(layer, keras.layers.Lambda):
        parts = layer.function, layer._output_shape, layer.mask, layer.arguments
        return type(layer)(*parts, name=layer.name, dtype=layer.dtype_policy)
    if isinstance(layer, keras.layers.TimeDistributed):
        return type(layer)(**config | {"layer": clone_layer(layer.layer)})
    held = {key: getattr(layer, key, None) for key in config}
    return type(layer).from_config(
        config | {k: v for k, v in held.items() if inspect.isfunction(v)}
    )


@keras.saving.register_keras_serializable("tf_legacy")
class StatelessDropout(keras.layers.Layer):
    """A `Dropout` that makes no variable, so traced code can make it anew on each call."""

    def __init__(self, rate: Any, noise_shape: Any = None, seed: Any = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rate, self.noise_shape, self.seed = rate, noise_shape, seed
        self.supports_masking = True

    def call(self, inputs: Any, training: Any = False) -> Any:
        if not training:
            return inputs
        shape = self.noise_shape and [
            tf.shape(inputs)[axis] if size is None else size
            for axis, size in enumerate(self.noise_shape)
        ]
        return tf.nn.dropout(inputs, self.rate, shape, self.seed)
