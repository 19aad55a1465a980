"""The classes of `tf.layers`: objects that keep the variable scope of their first call."""

# mypy: allow-untyped-defs, allow-untyped-calls

import inspect
import re
from collections.abc import Callable
from typing import Any

import tensorflow as tf
import tensorflow.compat.v1 as tf1

from codemods.support.tf1.graph_layers import (
    average_pooling_nd,
    batch_normalization,
    conv_nd,
    conv_nd_transpose,
    dense,
    dropout,
    flatten,
    layer_scope,
    layer_weight,
    max_pooling_nd,
    separable_conv_nd,
)


class ScopeOwner:
    """What all the classes of `tf.layers` share. The first call settles the variable scope."""

    def __init__(self, trainable=True, name=None, dtype=None, *, _scope=None, _reuse=None):
        words = re.sub(r"(?<=.)(?=[A-Z][a-z0-9])|(?<=[a-z])(?=[A-Z])", "_", self._kind()).lower()
        self._base_name = name or re.sub("^_", "private_", words)
        if not name:
            taken = tf1.get_collection_ref(("layer names", self._base_name))
            name = f"{self._base_name}_{len(taken) + 1}"
            taken.append(name)
        self.name, self.trainable, self.built = name, trainable, False
        self.dtype = dtype and tf.as_dtype(dtype).name
        self._scope, self._reuse, self._weights = None, _reuse, {}
        if _scope:
            self._settle_scope(_scope)

    def _kind(self):
        return type(self).__name__

    def _settle_scope(self, scope=None):
        if self._scope is None:
            scope = scope or (self._base_name if self._reuse else None)
            with tf1.variable_scope(scope, self._base_name) as self._scope:
                pass

    def __call__(self, inputs, *args, scope=None, **kwargs):
        self._settle_scope(scope)
        inputs = tf.nest.map_structure(
            lambda item: tf.convert_to_tensor(item) if hasattr(item, "ndim") else item, inputs
        )
        with layer_scope(self._scope, None, self.built or self._reuse):
            if not self.built:
                self._prepare(inputs)
                self.built = True
            return self.call(inputs, *args, **kwargs)

    def _prepare(self, inputs):
        for first in tf.nest.flatten(inputs)[:1]:
            if self.dtype is None and tf.is_tensor(first):
                self.dtype = first.dtype.base_dtype.name

    def call(self, inputs):
        return inputs

    def apply(self, inputs, *args, **kwargs):
        return self(inputs, *args, **kwargs)

    @property
    def scope_name(self):
        return self._scope.name  # type: ignore[union-attr]

    @property
    def trainable_weights(self):
        return [
            w for w in self._weights.values() if self.trainable and getattr(w, "trainable", True)
        ]

    @property
    def non_trainable_weights(self):
        trained = set(map(id, self.trainable_weights))
        return [weight for weight in self._weights.values() if id(weight) not in trained]

    @property
    def weights(self):
        return self.trainable_weights + self.non_trainable_weights

    variables = weights
    trainable_variables = trainable_weights
    non_trainable_variables = non_trainable_weights


class ScopedLayer(ScopeOwner):
    """`tf.layers.Layer`, the base of a project's own layers."""

    def _prepare(self, inputs):
        super()._prepare(inputs)
        has_shapes = all(hasattr(item, "shape") for item in tf.nest.flatten(inputs))
        self.build(tf.nest.map_structure(lambda item: item.shape, inputs) if has_shapes else None)

    def build(self, input_shape):
        self.built = True

    def add_weight(
        self,
        name,
        shape,
        dtype=None,
        initializer=None,
        regularizer=None,
        trainable=None,
        constraint=None,
        **options,
    ):
        self._settle_scope()
        dtype = tf.as_dtype(dtype or self.dtype or tf.float32)
        trainable = self.trainable and trainable in (None, True)
        with layer_scope(self._scope, None, self.built or self._reuse):
            self._weights[name] = layer_weight(
                name, shape, dtype, initializer, regularizer, constraint, trainable, **options
            )
        return self._weights[name]

    add_variable = add_weight


class FunctionLayer(ScopeOwner):
    """A layer that takes the arguments of its `function`, and runs it on the same variables."""

    function: Callable[..., Any]

    # The first call sets those that the layer has.
    kernel = depthwise_kernel = pointwise_kernel = bias = None
    gamma = beta = moving_mean = moving_variance = None

    def __init__(
        self, *args, name=None, trainable=True, dtype=None, _scope=None, _reuse=None, **kwargs
    ):
        super().__init__(trainable, name, dtype, _scope=_scope, _reuse=_reuse)
        parameters = inspect.signature(self.function).parameters.values()
        signature = inspect.Signature([each for each in parameters if each.name != "name"])
        bound = signature.bind(None, *args, **kwargs)
        bound.apply_defaults()
        self._options = [key for key in bound.arguments if key not in ("inputs", "reuse")]
        vars(self).update({key: bound.arguments[key] for key in self._options}, trainable=trainable)
        self._makes_variables = "reuse" in bound.arguments
        self.losses, self.updates = [], []

    def _kind(self):
        return type(self).__name__.rpartition("Scoped")[2]

    def _keep(self, getter, name, **options):
        key = name.rpartition("/")[2]
        if key not in self._weights:
            self._weights[key] = getter(name, **options)
            setattr(self, key, self._weights[key])
        return self._weights[key]

    def call(self, inputs, **mode):
        options = {key: getattr(self, key) for key in self._options} | mode
        if not self._makes_variables:
            return self.function(inputs, **options)
        losses = tf1.get_collection_ref(tf1.GraphKeys.REGULARIZATION_LOSSES)
        updates = tf1.get_collection_ref(tf1.GraphKeys.UPDATE_OPS)
        known_losses, known_updates = len(losses), len(updates)
        with tf1.variable_scope(
            self._scope, reuse=self._reuse, custom_getter=self._keep, auxiliary_name_scope=False
        ) as scope:
            outputs = self.function(inputs, name=scope, **options)
        self.losses += losses[known_losses:]
        self.updates += updates[known_updates:]
        return outputs


class ScopedDense(FunctionLayer):
    """`tf.layers.Dense`."""

    function = staticmethod(dense)


class ScopedConv1D(FunctionLayer):
    """`tf.layers.Conv1D`."""

    function = staticmethod(conv_nd)


class ScopedConv2D(FunctionLayer):
    """`tf.layers.Conv2D`."""

    function = staticmethod(conv_nd)


class ScopedConv3D(FunctionLayer):
    """`tf.layers.Conv3D`."""

    function = staticmethod(conv_nd)


class ScopedConv2DTranspose(FunctionLayer):
    """`tf.layers.Conv2DTranspose`."""

    function = staticmethod(conv_nd_transpose)


class ScopedConv3DTranspose(FunctionLayer):
    """`tf.layers.Conv3DTranspose`."""

    function = staticmethod(conv_nd_transpose)


class ScopedSeparableConv1D(FunctionLayer):
    """`tf.layers.SeparableConv1D`."""

    function = staticmethod(separable_conv_nd)


class ScopedSeparableConv2D(FunctionLayer):
    """`tf.layers.SeparableConv2D`."""

    function = staticmethod(separable_conv_nd)


class ScopedMaxPooling1D(FunctionLayer):
    """`tf.layers.MaxPooling1D`."""

    function = staticmethod(max_pooling_nd)


class ScopedMaxPooling2D(FunctionLayer):
    """`tf.layers.MaxPooling2D`."""

    function = staticmethod(max_pooling_nd)


class ScopedMaxPooling3D(FunctionLayer):
    """`tf.layers.MaxPooling3D`."""

    function = staticmethod(max_pooling_nd)


class ScopedAveragePooling1D(FunctionLayer):
    """`tf.layers.AveragePooling1D`."""

    function = staticmethod(average_pooling_nd)


class ScopedAveragePooling2D(FunctionLayer):
    """`tf.layers.AveragePooling2D`."""

    function = staticmethod(average_pooling_nd)


class ScopedAveragePooling3D(FunctionLayer):
    """`tf.layers.AveragePooling3D`."""

    function = staticmethod(average_pooling_nd)


class ScopedFlatten(FunctionLayer):
    """`tf.layers.Flatten`."""

    function = staticmethod(flatten)


class ScopedDropout(FunctionLayer):
    """`tf.layers.Dropout`."""

    function = staticmethod(dropout)

    def call(self, inputs, training=False):  # type: ignore[override]
        return super().call(inputs, training=training)


class ScopedBatchNormalization(FunctionLayer):
    """`tf.layers.BatchNormalization`."""

    function = staticmethod(batch_normalization)

    def call(self, inputs, training=False):  # type: ignore[override]
        return super().call(inputs, training=training)
