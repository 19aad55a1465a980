"""The functions of `tf.layers`, on `get_variable`."""

# mypy: allow-untyped-defs, allow-untyped-calls

import math
from contextlib import contextmanager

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


def spatial_layout(inputs, data_format):
    """The number of spatial axes, the number of channels, and the format as `tf.nn` names it."""
    shape = inputs.shape.as_list()
    rank = len(shape) - 2
    if data_format == "channels_first":
        return rank, shape[1], "NC" + "DHW"[-rank:]
    return rank, shape[-1], "N" + "DHW"[-rank:] + "C"


def pad_if_causal(inputs, padding, width, rate, layout):
    """The inputs, and the padding that is left for `tf.nn` to do."""
    if padding.lower() != "causal":
        return inputs, padding.upper()
    amounts = [[rate * (width - 1) if axis == "W" else 0, 0] for axis in layout]
    return tf.pad(inputs, amounts), "VALID"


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


def conv_nd(
    inputs,
    filters,
    kernel_size,
    strides=1,
    padding="valid",
    data_format="channels_last",
    dilation_rate=1,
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
    """`tf.layers.conv1d`, `conv2d` or `conv3d`, going by the rank of the inputs."""
    inputs = tf.convert_to_tensor(inputs)
    rank, channels, layout = spatial_layout(inputs, data_format)
    size, strides, rates = (per_axis(v, rank) for v in (kernel_size, strides, dilation_rate))
    filters, dtype = int(filters), inputs.dtype.base_dtype
    with layer_scope(name, f"conv{rank}d", reuse):
        kernel_options = kernel_initializer, kernel_regularizer, kernel_constraint, trainable
        kernel = layer_weight("kernel", [*size, channels, filters], dtype, *kernel_options)
        inputs, padding = pad_if_causal(inputs, padding, size[0], rates[0], layout)
        op_name = "conv1d" if rank == 1 else f"Conv{rank}D"
        outputs = tf.nn.convolution(inputs, kernel, strides, padding, layout, rates, op_name)
        if use_bias:
            bias_options = bias_initializer, bias_regularizer, bias_constraint, trainable
            bias = layer_weight("bias", [filters], dtype, *bias_options)
            outputs = tf.nn.bias_add(outputs, bias, layout)
        return layer_output(outputs, activation, activity_regularizer)


conv1d = conv_nd
conv2d = conv_nd
conv3d = conv_nd


def conv_nd_transpose(
    inputs,
    filters,
    kernel_size,
    strides=1,
    padding="valid",
    data_format="channels_last",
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
    """`tf.layers.conv2d_transpose` or `conv3d_transpose`, going by the rank of the inputs."""
    inputs = tf.convert_to_tensor(inputs)
    rank, channels, layout = spatial_layout(inputs, data_format)
    size, strides = per_axis(kernel_size, rank), per_axis(strides, rank)
    filters, dtype, padding = int(filters), inputs.dtype.base_dtype, padding.upper()

    def grown(shape):
        shape[layout.index("C")] = filters
        for axis, width, stride in zip(
            map(layout.index, "DHW"[-rank:]), size, strides, strict=True
        ):
            if shape[axis] is not None:
                overhang = max(width - stride, 0) if padding == "VALID" else 0
                shape[axis] = shape[axis] * stride + overhang
        return shape

    with layer_scope(name, f"conv{rank}d_transpose", reuse):
        kernel_options = kernel_initializer, kernel_regularizer, kernel_constraint, trainable
        kernel = layer_weight("kernel", [*size, filters, channels], dtype, *kernel_options)
        shape = tf.stack(grown(tf.unstack(tf.shape(inputs))))
        transpose = tf.nn.conv2d_transpose if rank == 2 else tf.nn.conv3d_transpose
        outputs = transpose(inputs, kernel, shape, strides, padding, layout)
        outputs.set_shape(grown(inputs.shape.as_list()))
        if use_bias:
            bias_options = bias_initializer, bias_regularizer, bias_constraint, trainable
            bias = layer_weight("bias", [filters], dtype, *bias_options)
            outputs = tf.nn.bias_add(outputs, bias, layout)
        return layer_output(outputs, activation, activity_regularizer)


conv2d_transpose = conv_nd_transpose
conv3d_transpose = conv_nd_transpose


def separable_conv_nd(
    inputs,
    filters,
    kernel_size,
    strides=1,
    padding="valid",
    data_format="channels_last",
    dilation_rate=1,
    depth_multiplier=1,
    activation=None,
    use_bias=True,
    depthwise_initializer=None,
    pointwise_initializer=None,
    bias_initializer=tf1.zeros_initializer,
    depthwise_regularizer=None,
    pointwise_regularizer=None,
    bias_regularizer=None,
    activity_regularizer=None,
    depthwise_constraint=None,
    pointwise_constraint=None,
    bias_constraint=None,
    trainable=True,
    name=None,
    reuse=None,
):
    """`tf.layers.separable_conv1d` or `separable_conv2d`, going by the rank of the inputs."""
    inputs = tf.convert_to_tensor(inputs)
    rank, channels, layout = spatial_layout(inputs, data_format)
    size, strides, rates = (per_axis(v, rank) for v in (kernel_size, strides, dilation_rate))
    filters, dtype = int(filters), inputs.dtype.base_dtype
    with layer_scope(name, f"separable_conv{rank}d", reuse):
        options = depthwise_initializer, depthwise_regularizer, depthwise_constraint, trainable
        shape = [*size, channels, depth_multiplier]
        depthwise = layer_weight("depthwise_kernel", shape, dtype, *options)
        options = pointwise_initializer, pointwise_regularizer, pointwise_constraint, trainable
        shape = [1] * rank + [channels * depth_multiplier, filters]
        pointwise = layer_weight("pointwise_kernel", shape, dtype, *options)
        inputs, padding = pad_if_causal(inputs, padding, size[0], rates[0], layout)
        if rank == 1:  # There is only the 2D op, so a sequence becomes an image of one row.
            inputs, layout = tf.expand_dims(inputs, layout.index("W")), layout.replace("W", "HW")
            depthwise, pointwise = tf.expand_dims(depthwise, 0), tf.expand_dims(pointwise, 0)
            strides, rates = strides * 2, [1, *rates]
        strides = [1, 1, *strides] if layout == "NCHW" else [1, *strides, 1]
        outputs = tf.nn.separable_conv2d(
            inputs, depthwise, pointwise, strides, padding, layout, rates
        )
        if use_bias:
            options = bias_initializer, bias_regularizer, bias_constraint, trainable
            bias = layer_weight("bias", [filters], dtype, *options)
            outputs = tf.nn.bias_add(outputs, bias, layout)
        if rank == 1:
            outputs = tf.squeeze(outputs, [layout.index("H")])
        return layer_output(outputs, activation, activity_regularizer)


separable_conv1d = separable_conv_nd
separable_conv2d = separable_conv_nd


def pool_nd(operation, inputs, size, strides, padding, data_format):
    rank, _, layout = spatial_layout(inputs, data_format)
    strides = size if strides is None else strides
    size, strides = per_axis(size, rank), per_axis(strides, rank)
    name = ("MaxPool" if operation is tf.nn.max_pool else "AvgPool") + ("3D" if rank == 3 else "")
    return operation(inputs, size, strides, padding.upper(), layout, name)


def max_pooling_nd(
    inputs, pool_size, strides, padding="valid", data_format="channels_last", name=None
):
    """`tf.layers.max_pooling1d`, `2d` or `3d`, going by the rank of the inputs."""
    inputs = tf.convert_to_tensor(inputs)
    with tf1.variable_scope(None, name or f"max_pooling{len(inputs.shape) - 2}d"):
        return pool_nd(tf.nn.max_pool, inputs, pool_size, strides, padding, data_format)


max_pooling1d = max_pooling_nd
max_pooling2d = max_pooling_nd
max_pooling3d = max_pooling_nd


def average_pooling_nd(
    inputs, pool_size, strides, padding="valid", data_format="channels_last", name=None
):
    """`tf.layers.average_pooling1d`, `2d` or `3d`, going by the rank of the inputs."""
    inputs = tf.convert_to_tensor(inputs)
    with tf1.variable_scope(None, name or f"average_pooling{len(inputs.shape) - 2}d"):
        return pool_nd(tf.nn.avg_pool, inputs, pool_size, strides, padding, data_format)


average_pooling1d = average_pooling_nd
average_pooling2d = average_pooling_nd
average_pooling3d = average_pooling_nd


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


def flatten(inputs, name=None, data_format="channels_last"):
    """`tf.layers.flatten`."""
    with tf1.variable_scope(None, name or "flatten"):
        inputs = tf.convert_to_tensor(inputs)
        batch, *sizes = inputs.shape.as_list() if inputs.shape.rank else [None, None]
        if data_format == "channels_first" and sizes:
            inputs = tf.transpose(inputs, [0, *range(2, len(sizes) + 1), 1])
        width = -1 if None in sizes else math.prod(sizes)  # type: ignore[arg-type]
        return tf.reshape(inputs, [batch or tf.shape(inputs)[0], width])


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
