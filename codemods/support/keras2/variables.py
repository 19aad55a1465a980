"""Variables that Keras 3 and `tf.Module` no longer find by themselves."""

import functools
from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf


def add_variable(
    layer: Any, make_value: Callable[[], Any], dtype: Any = None, **options: Any
) -> Any:
    """Add a weight that starts at a given value, even while Keras is tracing the layer."""
    with tf.init_scope():
        value = keras.ops.convert_to_tensor(make_value(), dtype)
    return layer.add_weight(
        shape=value.shape, dtype=value.dtype, initializer=lambda shape, dtype: value, **options
    )


def with_weights(layer: Any, weights: Any) -> Any:
    """The layer, which takes these weights as soon as it is built."""
    build = layer.build

    @functools.wraps(build)
    def build_with_weights(*args: Any, **kwargs: Any) -> None:
        build(*args, **kwargs)
        if weights is not None:
            layer.set_weights(weights)

    layer.build = build_with_weights
    return layer


class KerasAwareModule(tf.Module):
    """A `tf.Module` whose variables include those of the Keras layers in it."""

    @property
    def variables(self) -> tuple[Any, ...]:
        return tuple({id(v): v for v in _variables_in(self, set())}.values())

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def non_trainable_variables(self) -> tuple[Any, ...]:
        return tuple(variable for variable in self.variables if not variable.trainable)


def _variables_in(holder: Any, seen: set[int]) -> list[Any]:
    if id(holder) in seen:
        return []
    seen.add(id(holder))
    if isinstance(holder, keras.Layer):
        return list(holder.weights)
    members = list(holder._flatten(recursive=False))
    found = [member for member in members if isinstance(member, (tf.Variable, keras.Variable))]
    for member in members:
        if isinstance(member, (tf.Module, keras.Layer)):
            found += _variables_in(member, seen)
    return found
