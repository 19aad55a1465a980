"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import inspect
import re
from collections.abc import Callable
from contextlib import contextmanager
from typing import Any

import tensorflow as tf
import tensorflow.compat.v1 as tf1


@contextmanager
def layer_scope(name, default_name, reuse=None):
    """Without a name the scopes are `dense`, `dense_1` and so on, but `reuse` picks `dense`."""
    if isinstance(name, tf1.VariableScope):
        reopened = tf1.variable_scope(name, reuse=reuse, auxiliary_name_scope=False)
        with reopened, tf1.name_scope(name.original_name_scope):
            yield
    else:
        with tf1.variable_scope(
            name or (default_name if reuse else None), default_name, reuse=reuse
        ):
            yield


def if_training(training, then, otherwise):
    """`tf.cond`, which builds only one branch if the flag is known already."""
    known = tf.get_static_value(training)
    if known is None and training is not None:
        return tf1.cond(tf.cast(training, tf.bool), then, otherwise)
    return then() if known else otherwise()


def dropout(inputs, rate=0.5, noise_shape=None, seed=None, training=False, name=None):
    """`tf.layers.dropout`."""
    with tf1.variable_scope(None, name or "dropout"):
        return drop_if_training(tf.convert_to_tensor(inputs), rate, noise_shape, seed, training)


def drop_if_training(inputs, rate, noise_shape, seed, training):
    if isinstance(noise_shape, (list, tuple)):
        noise_shape = [tf.shape(inputs)[i] if n is None else n for i, n in enumerate(noise_shape)]
    return if_training(
        training,
        lambda: tf.nn.dropout(inputs, rate, noise_shape, seed),
        lambda: tf.identity(inputs),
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
        return self._scope.name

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


class ScopedDropout(FunctionLayer):
    """`tf.layers.Dropout`."""

    function = staticmethod(dropout)

    def call(self, inputs, training=False):
        return super().call(inputs, training=training)
