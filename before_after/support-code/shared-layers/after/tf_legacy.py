"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import numbers
from contextlib import contextmanager

import tensorflow as tf
import tensorflow.compat.v1 as tf1


def scaled_regularizer(measure, scale, name):
    """A scale of 0 turns the regularizer off, so that it adds nothing to the collection."""

    def regularize(weights):
        if isinstance(scale, numbers.Real) and scale == 0:
            return None
        with tf1.name_scope(name) as scope:
            total = measure(tf.convert_to_tensor(weights))
            return tf.multiply(tf.convert_to_tensor(scale, total.dtype), total, name=scope)

    return regularize


def l2_regularizer(scale, scope=None):
    """`scale` times half the sum of squares. Keras's L2 does not halve it."""
    return scaled_regularizer(tf.nn.l2_loss, scale, scope or "l2_regularizer")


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


def layer_weight(name, shape, dtype, initializer, regularizer, constraint, trainable, **options):
    """A variable of the current scope. Its penalty is collected once, when it is created."""
    count = len(tf1.global_variables())
    constrain = tf.keras.constraints.get(constraint)
    weight = tf1.get_variable(
        name,
        shape,
        dtype,
        tf.keras.initializers.get(initializer),
        trainable=trainable,
        # Keras's constraints and regularizers take tensors, but no reference variables.
        constraint=constrain and (lambda value: constrain(tf.convert_to_tensor(value))),
        **options,
    )
    if regularizer and len(tf1.global_variables()) > count:
        with tf.init_scope(), tf1.name_scope(f"{name}/Regularizer"):
            loss = tf.keras.regularizers.get(regularizer)(tf.convert_to_tensor(weight))
        if loss is not None:
            tf1.add_to_collection(tf1.GraphKeys.REGULARIZATION_LOSSES, loss)
    return weight


def layer_output(outputs, activation, activity_regularizer):
    """Apply the activation, and collect the penalty on the result, per example."""
    if activation == "hard_sigmoid":  # Keras 3 has given this name another slope.
        outputs = tf.clip_by_value(0.2 * outputs + 0.5, 0.0, 1.0)
    elif activation is not None:
        outputs = tf.keras.activations.get(activation)(outputs)
    if activity_regularizer:
        with tf1.name_scope("ActivityRegularizer"):
            loss = tf.keras.regularizers.get(activity_regularizer)(outputs)
            loss /= tf.cast(tf.shape(outputs)[0], loss.dtype)
        tf1.add_to_collection(tf1.GraphKeys.REGULARIZATION_LOSSES, loss)
    return outputs


def if_training(training, then, otherwise):
    """`tf.cond`, which builds only one branch if the flag is known already."""
    known = tf.get_static_value(training)
    if known is None and training is not None:
        return tf1.cond(tf.cast(training, tf.bool), then, otherwise)
    return then() if known else otherwise()


def per_axis(value, rank):
    return [int(size) for size in value] if hasattr(value, "__len__") else [int(value)] * rank


def dense(
    inputs,
    units,
    activation=None,
    use_bias=True,
    kernel_initializer=None,
    bias_initializer=tf1.zeros_initializer,
    kernel_regularizer=None,
    bias_regularizer=None,
    activity_regularizer=None,
    kernel_constraint=None,
    bias_constraint=None,
    trainable=True,
    name=None,
    reuse=None,
):
    """`tf.layers.dense`."""
    with layer_scope(name, "dense", reuse):
        is_sparse = isinstance(inputs, tf.SparseTensor)
        inputs = inputs if is_sparse else tf.convert_to_tensor(inputs)
        *leading, depth = inputs.shape.as_list()
        units, dtype = int(units), inputs.dtype.base_dtype
        kernel_options = kernel_initializer, kernel_regularizer, kernel_constraint, trainable
        kernel = layer_weight("kernel", [depth, units], dtype, *kernel_options)
        if len(leading) > 1:
            outputs = tf.tensordot(inputs, kernel, [[len(leading)], [0]])
            outputs.set_shape([*leading, units])
        elif is_sparse:
            outputs = tf.sparse.sparse_dense_matmul(inputs, kernel)
        else:
            outputs = tf.matmul(inputs, kernel)
        if use_bias:
            bias_options = bias_initializer, bias_regularizer, bias_constraint, trainable
            outputs = tf.nn.bias_add(outputs, layer_weight("bias", [units], dtype, *bias_options))
        return layer_output(outputs, activation, activity_regularizer)


def normalize_batch(inputs, axes, weights, epsilon, momentum, training, fused):
    """The normalized inputs, and the updates of the moving averages, which need a momentum.

    The fused op feeds the n/(n-1) variance to the moving average, and the plain one does not.
    """
    gamma, beta, moving_mean, moving_variance = weights
    shape, dtype = inputs.shape.as_list(), moving_mean.dtype.base_dtype
    spread = [size if axis in axes else 1 for axis, size in enumerate(shape)]

    def normalize(mean=None, variance=None):
        if fused:
            scale = tf.ones(moving_mean.shape) if gamma is None else gamma
            offset = tf.zeros(moving_mean.shape) if beta is None else beta
            images = tf.reshape(inputs, [-1, 1, 1, shape[1]]) if len(shape) == 2 else inputs
            layout = "NCHW" if len(shape) == 4 and axes == [1] else "NHWC"
            outputs, *moments = tf1.nn.fused_batch_norm(
                images, scale, offset, mean, variance, epsilon, layout, is_training=mean is None
            )
            outputs = tf.squeeze(outputs, [1, 2]) if len(shape) == 2 else outputs
            return outputs, *(moments if mean is None else (mean, variance))
        if mean is None:
            others = [axis for axis in range(len(shape)) if axis not in axes]
            moments = tf.nn.moments(tf.cast(inputs, dtype), others)
            mean, variance = (tf.reshape(moment, moving_mean.shape) for moment in moments)
        terms = [
            None if term is None else tf.cast(tf.reshape(term, spread), inputs.dtype)
            for term in (mean, variance, beta, gamma)
        ]
        return tf.nn.batch_normalization(inputs, *terms, epsilon), mean, variance

    outputs, mean, variance = if_training(
        training,
        normalize,
        lambda: normalize(tf.identity(moving_mean), tf.identity(moving_variance)),
    )
    outputs.set_shape(shape)
    if momentum is None or training is None or tf.get_static_value(training) in (False,):
        return outputs, []
    rate = tf.cast(1.0 - momentum, dtype) * tf.cast(training, dtype)
    return outputs, [
        tf1.assign_sub(average, (average - value) * rate, name="AssignMovingAvg")
        for average, value in [(moving_mean, mean), (moving_variance, variance)]
    ]


def batch_normalization(
    inputs,
    axis=-1,
    momentum=0.99,
    epsilon=0.001,
    center=True,
    scale=True,
    beta_initializer=tf1.zeros_initializer,
    gamma_initializer=tf1.ones_initializer,
    moving_mean_initializer=tf1.zeros_initializer,
    moving_variance_initializer=tf1.ones_initializer,
    beta_regularizer=None,
    gamma_regularizer=None,
    beta_constraint=None,
    gamma_constraint=None,
    training=False,
    trainable=True,
    name=None,
    reuse=None,
    *,
    fused=None,
):
    """`tf.layers.batch_normalization`. Its updates go to `UPDATE_OPS`, unless it is frozen."""
    with layer_scope(name, "batch_normalization", reuse):
        inputs = tf.convert_to_tensor(inputs)
        sizes = inputs.shape.as_list()
        axes = [each % len(sizes) for each in per_axis(axis, 1)]
        shape = [size if each in axes else 1 for each, size in enumerate(sizes)]
        shape = shape if len(axes) > 1 else [sizes[axes[0]]]
        dtype = tf.float64 if inputs.dtype == tf.float64 else tf.float32
        gamma = beta = None
        if scale:
            options = gamma_initializer, gamma_regularizer, gamma_constraint, trainable
            gamma = layer_weight("gamma", shape, dtype, *options)
        if center:
            options = beta_initializer, beta_regularizer, beta_constraint, trainable
            beta = layer_weight("beta", shape, dtype, *options)
        tf1.get_variable_scope().set_partitioner(None)
        frozen = None, None, False
        mean = layer_weight("moving_mean", shape, dtype, moving_mean_initializer, *frozen)
        variance = layer_weight(
            "moving_variance", shape, dtype, moving_variance_initializer, *frozen
        )
        fused = fused in (None, True) and len(sizes) == 4 and axes in ([1], [3])
        momentum = momentum if trainable else None
        outputs, updates = normalize_batch(
            inputs, axes, (gamma, beta, mean, variance), epsilon, momentum, training, fused
        )
        if not tf.executing_eagerly():
            for update in updates:
                tf1.add_to_collection(tf1.GraphKeys.UPDATE_OPS, update.op)
        return outputs
