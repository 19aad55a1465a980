"""The initializers and regularizers of `contrib.layers`, and Keras's regularizers for graphs."""

# mypy: allow-untyped-defs, allow-untyped-calls

import math
import numbers
import types

import tensorflow as tf
import tensorflow.compat.v1 as tf1


def variance_scaling_initializer(
    factor=2.0, mode="FAN_IN", uniform=False, seed=None, dtype=tf.float32
):
    """contrib's initializer. Its normal form is 0.3% wider than the one in `compat.v1`."""

    def initialize(shape, dtype=dtype, partition_info=None):
        sizes = [int(size) for size in shape] or [1]
        field = math.prod(sizes[:-2])
        fan_in, fan_out = field * sizes[-2:][0], field * sizes[-1]
        fan = {"FAN_IN": fan_in, "FAN_OUT": fan_out, "FAN_AVG": (fan_in + fan_out) / 2}[mode]
        if uniform:
            limit = math.sqrt(3.0 * factor / fan)
            return tf.random.uniform(shape, -limit, limit, dtype, seed)
        return tf.random.truncated_normal(shape, 0.0, math.sqrt(1.3 * factor / fan), dtype, seed)

    return initialize


def xavier_initializer(uniform=True, seed=None, dtype=tf.float32):
    return variance_scaling_initializer(1.0, "FAN_AVG", uniform, seed, dtype)


def scaled_regularizer(measure, scale, name):
    """A scale of 0 turns the regularizer off, so that it adds nothing to the collection."""

    def regularize(weights):
        if isinstance(scale, numbers.Real) and scale == 0:
            return None
        with tf1.name_scope(name) as scope:
            total = measure(tf.convert_to_tensor(weights))
            return tf.multiply(tf.convert_to_tensor(scale, total.dtype), total, name=scope)

    return regularize


def l1_regularizer(scale, scope=None):
    """`scale` times the sum of magnitudes."""
    return scaled_regularizer(lambda w: tf.reduce_sum(tf.abs(w)), scale, scope or "l1_regularizer")


def l2_regularizer(scale, scope=None):
    """`scale` times half the sum of squares. Keras's L2 does not halve it."""
    return scaled_regularizer(tf.nn.l2_loss, scale, scope or "l2_regularizer")


def sum_regularizer(regularizer_list, scope=None):
    parts = [part for part in regularizer_list if part is not None]

    def regularize(weights):
        with tf1.name_scope(scope, "sum_regularizer") as name:
            losses = [part(tf.convert_to_tensor(weights)) for part in parts]
            losses = [loss for loss in losses if loss is not None]
            return tf.add_n(losses, name=name) if losses else None

    return regularize if parts else None


def l1_l2_regularizer(scale_l1=1.0, scale_l2=1.0, scope=None):
    parts = [l1_regularizer(scale_l1), l2_regularizer(scale_l2)]
    return sum_regularizer(parts, scope or "l1_l2_regularizer")


def apply_regularization(regularizer, weights_list=None):
    """The total penalty on these weights, which also goes to `REGULARIZATION_LOSSES`."""
    weights_list = weights_list or tf1.get_collection(tf1.GraphKeys.WEIGHTS)
    with tf1.name_scope("get_regularization_penalty") as scope:
        losses = [regularizer(tf.convert_to_tensor(weights)) for weights in weights_list]
        total = tf.add_n([tf.constant(0.0) if loss is None else loss for loss in losses], scope)
    tf1.add_to_collection(tf1.GraphKeys.REGULARIZATION_LOSSES, total)
    return total


def graph_regularizer(l1=0.0, l2=0.0):
    """Keras's L1 and L2 penalties. Those of Keras 3 reject TensorFlow 1's reference variables."""

    def regularize(weights):
        weights = tf.convert_to_tensor(weights)
        return l1 * tf.reduce_sum(tf.abs(weights)) + l2 * tf.reduce_sum(tf.square(weights))

    return regularize


# For code that hands contrib's module of initializers on as a whole.
contrib_initializers = types.SimpleNamespace(
    xavier_initializer=xavier_initializer,
    xavier_initializer_conv2d=xavier_initializer,
    variance_scaling_initializer=variance_scaling_initializer,
)
