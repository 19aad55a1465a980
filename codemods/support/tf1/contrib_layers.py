"""The layers of `contrib.layers` and slim, built on those of `tf.layers`."""

# mypy: allow-untyped-defs, allow-untyped-calls

import functools
from contextlib import contextmanager

import tensorflow as tf
import tensorflow.compat.v1 as tf1

from codemods.support.tf1.arg_scopes import add_arg_scope
from codemods.support.tf1.contrib_variables import collect_once, model_variable
from codemods.support.tf1.contrib_weights import xavier_initializer
from codemods.support.tf1.graph_layers import (
    batch_normalization,
    conv_nd,
    conv_nd_transpose,
    dense,
    drop_if_training,
    flatten,
    normalize_batch,
    per_axis,
    pool_nd,
    separable_conv_nd,
)

XAVIER = xavier_initializer()


def collections_for(name, variables_collections):
    """`variables_collections` is one list for all variables, or a dict with a list for each."""
    if isinstance(variables_collections, dict):
        return variables_collections.get(name) or []
    return variables_collections or []


@contextmanager
def slim_scope(scope, default_name, reuse, variables_collections):
    """A scope of model variables, in which a kernel is `weights` and a bias is `biases`."""

    def get(getter, name, **options):
        folder, slash, last = name.rpartition("/")
        last = "biases" if last == "bias" else last.replace("kernel", "weights")
        kept = ["shape", "dtype", "initializer", "regularizer", "trainable", "collections"]
        kept += ["caching_device", "partitioner", "use_resource"]
        options = {key: options[key] for key in kept if key in options}
        weight = model_variable(folder + slash + last, custom_getter=getter, **options)
        if folder == opened.name:
            kind = "weights" if last.endswith("weights") else last
            for collection in collections_for(kind, variables_collections):
                collect_once(collection, weight)
        return weight

    with tf1.variable_scope(scope, default_name, reuse=reuse, custom_getter=get) as opened:
        yield opened


def collect_named_outputs(collections, alias, outputs):
    if collections:
        outputs.aliases = [*getattr(outputs, "aliases", []), alias.removesuffix("/")]
        tf1.add_to_collections(collections, outputs)
    return outputs


def convert_collection_to_dict(collection, clear_collection=False):
    """The outputs in a collection, by the scopes of their layers."""
    named = {
        alias: tensor
        for tensor in tf1.get_collection(collection)
        for alias in getattr(tensor, "aliases", [tensor.name.removesuffix(":0")])
    }
    if clear_collection:
        tf1.get_default_graph().clear_collection(collection)
    return named


def slim_output(outputs, activation_fn, collections, normalizer_fn=None, normalizer_params=None):
    """Normalize, activate, and collect the result under the name of the current scope."""
    if normalizer_fn is not None:
        outputs = normalizer_fn(outputs, **(normalizer_params or {}))
    if activation_fn is not None:
        outputs = activation_fn(outputs)
    return collect_named_outputs(collections, tf1.get_variable_scope().name, outputs)


def channels_position(data_format):
    return "channels_first" if (data_format or "").startswith("NC") else "channels_last"


@add_arg_scope
def fully_connected(
    inputs,
    num_outputs,
    activation_fn=tf.nn.relu,
    normalizer_fn=None,
    normalizer_params=None,
    weights_initializer=XAVIER,
    weights_regularizer=None,
    biases_initializer=tf1.zeros_initializer,
    biases_regularizer=None,
    reuse=None,
    variables_collections=None,
    outputs_collections=None,
    trainable=True,
    scope=None,
):
    """`slim.fully_connected`. A normalizer takes the place of the bias."""
    with slim_scope(scope, "fully_connected", reuse, variables_collections) as opened:
        outputs = dense(
            inputs,
            num_outputs,
            use_bias=not normalizer_fn and biases_initializer,
            kernel_initializer=weights_initializer,
            bias_initializer=biases_initializer,
            kernel_regularizer=weights_regularizer,
            bias_regularizer=biases_regularizer,
            trainable=trainable,
            name=opened,
        )
        return slim_output(
            outputs, activation_fn, outputs_collections, normalizer_fn, normalizer_params
        )


slim_linear = functools.partial(fully_connected, activation_fn=None)
slim_relu = functools.partial(fully_connected, activation_fn=tf.nn.relu)
slim_relu6 = functools.partial(fully_connected, activation_fn=tf.nn.relu6)


def slim_conv_nd(
    inputs,
    num_outputs,
    kernel_size,
    stride=1,
    padding="SAME",
    data_format=None,
    rate=1,
    activation_fn=tf.nn.relu,
    normalizer_fn=None,
    normalizer_params=None,
    weights_initializer=XAVIER,
    weights_regularizer=None,
    biases_initializer=tf1.zeros_initializer,
    biases_regularizer=None,
    reuse=None,
    variables_collections=None,
    outputs_collections=None,
    trainable=True,
    scope=None,
):
    """`slim.conv1d`, `conv2d` or `conv3d`. A normalizer takes the place of the bias."""
    with slim_scope(scope, "Conv", reuse, variables_collections) as opened:
        outputs = conv_nd(
            inputs,
            num_outputs,
            kernel_size,
            stride,
            padding,
            channels_position(data_format),
            rate,
            use_bias=not normalizer_fn and biases_initializer,
            kernel_initializer=weights_initializer,
            bias_initializer=biases_initializer,
            kernel_regularizer=weights_regularizer,
            bias_regularizer=biases_regularizer,
            trainable=trainable,
            name=opened,
        )
        return slim_output(
            outputs, activation_fn, outputs_collections, normalizer_fn, normalizer_params
        )


convolution = add_arg_scope(slim_conv_nd, name="convolution")
convolution1d = add_arg_scope(slim_conv_nd, name="convolution1d")
convolution2d = add_arg_scope(slim_conv_nd, name="convolution2d")
convolution3d = add_arg_scope(slim_conv_nd, name="convolution3d")


def slim_conv_nd_transpose(
    inputs,
    num_outputs,
    kernel_size,
    stride=1,
    padding="SAME",
    data_format=None,
    activation_fn=tf.nn.relu,
    normalizer_fn=None,
    normalizer_params=None,
    weights_initializer=XAVIER,
    weights_regularizer=None,
    biases_initializer=tf1.zeros_initializer,
    biases_regularizer=None,
    reuse=None,
    variables_collections=None,
    outputs_collections=None,
    trainable=True,
    scope=None,
):
    """`slim.conv2d_transpose` or `conv3d_transpose`."""
    default_name = f"Conv{len(inputs.shape) - 2}d_transpose"
    with slim_scope(scope, default_name, reuse, variables_collections) as opened:
        outputs = conv_nd_transpose(
            inputs,
            num_outputs,
            kernel_size,
            stride,
            padding,
            channels_position(data_format),
            use_bias=not normalizer_fn and biases_initializer,
            kernel_initializer=weights_initializer,
            bias_initializer=biases_initializer,
            kernel_regularizer=weights_regularizer,
            bias_regularizer=biases_regularizer,
            trainable=trainable,
            name=opened,
        )
        return slim_output(
            outputs, activation_fn, outputs_collections, normalizer_fn, normalizer_params
        )


convolution2d_transpose = add_arg_scope(slim_conv_nd_transpose, name="convolution2d_transpose")
convolution3d_transpose = add_arg_scope(slim_conv_nd_transpose, name="convolution3d_transpose")


@add_arg_scope
def separable_convolution2d(
    inputs,
    num_outputs,
    kernel_size,
    depth_multiplier=1,
    stride=1,
    padding="SAME",
    data_format="NHWC",
    rate=1,
    activation_fn=tf.nn.relu,
    normalizer_fn=None,
    normalizer_params=None,
    weights_initializer=XAVIER,
    pointwise_initializer=None,
    weights_regularizer=None,
    biases_initializer=tf1.zeros_initializer,
    biases_regularizer=None,
    reuse=None,
    variables_collections=None,
    outputs_collections=None,
    trainable=True,
    scope=None,
):
    """`slim.separable_conv2d`. With `num_outputs=None` it is only the depthwise part."""
    with slim_scope(scope, "SeparableConv2d", reuse, variables_collections) as opened:
        use_bias = not normalizer_fn and biases_initializer is not None
        if num_outputs is not None:
            outputs = separable_conv_nd(
                inputs,
                num_outputs,
                kernel_size,
                stride,
                padding,
                channels_position(data_format),
                rate,
                depth_multiplier,
                use_bias=use_bias,
                depthwise_initializer=weights_initializer,
                pointwise_initializer=pointwise_initializer or weights_initializer,
                bias_initializer=biases_initializer,
                depthwise_regularizer=weights_regularizer,
                pointwise_regularizer=weights_regularizer,
                bias_regularizer=biases_regularizer,
                trainable=trainable,
                name=opened,
            )
        else:
            inputs = tf.convert_to_tensor(inputs)
            channels = inputs.shape.as_list()[data_format.index("C")]
            get = functools.partial(
                tf1.get_variable, dtype=inputs.dtype.base_dtype, trainable=trainable
            )
            shape = [*per_axis(kernel_size, 2), channels, depth_multiplier]
            kernel = get(
                "depthwise_weights",
                shape,
                initializer=weights_initializer,
                regularizer=weights_regularizer,
            )
            steps = per_axis(stride, 2)
            strides = [1, 1, *steps] if data_format == "NCHW" else [1, *steps, 1]
            outputs = tf.nn.depthwise_conv2d(
                inputs, kernel, strides, padding, data_format, per_axis(rate, 2)
            )
            if use_bias:
                shape = [channels * depth_multiplier]
                bias = get(
                    "biases", shape, initializer=biases_initializer, regularizer=biases_regularizer
                )
                outputs = tf.nn.bias_add(outputs, bias, data_format)
        return slim_output(
            outputs, activation_fn, outputs_collections, normalizer_fn, normalizer_params
        )


@add_arg_scope
def bias_add(
    inputs,
    activation_fn=None,
    initializer=tf1.zeros_initializer,
    regularizer=None,
    reuse=None,
    variables_collections=None,
    outputs_collections=None,
    trainable=True,
    data_format="NHWC",
    scope=None,
):
    """`slim.bias_add`."""
    with tf1.variable_scope(scope, "BiasAdd", reuse=reuse):
        inputs = tf.convert_to_tensor(inputs)
        biases = model_variable(
            "biases",
            shape=[inputs.shape[1 if data_format == "NCHW" else -1]],
            dtype=inputs.dtype.base_dtype,
            initializer=initializer,
            regularizer=regularizer,
            collections=collections_for("biases", variables_collections),
            trainable=trainable,
        )
        outputs = tf.nn.bias_add(inputs, biases, data_format)
        return slim_output(outputs, activation_fn, outputs_collections)


def norm_weight(name, shape, dtype, initializers, collections, trainable, regularizer=None):
    """A variable of a normalization, which starts out as the identity unless told otherwise."""
    usual = tf1.ones_initializer if name in ("gamma", "moving_variance") else tf1.zeros_initializer
    return model_variable(
        name,
        shape=shape,
        dtype=dtype,
        initializer=(initializers or {}).get(name, usual),
        regularizer=regularizer,
        collections=collections_for(name, collections),
        trainable=trainable,
    )


@add_arg_scope
def batch_norm(
    inputs,
    decay=0.999,
    center=True,
    scale=False,
    epsilon=0.001,
    activation_fn=None,
    param_initializers=None,
    param_regularizers=None,
    updates_collections=tf1.GraphKeys.UPDATE_OPS,
    is_training=True,
    reuse=None,
    variables_collections=None,
    outputs_collections=None,
    trainable=True,
    *,
    fused=None,
    data_format="NHWC",
    scope=None,
):
    """`slim.batch_norm`. With `updates_collections=None` the averages move whenever it runs."""
    inputs = tf.convert_to_tensor(inputs)
    rank = len(inputs.shape)
    axis = 1 if data_format == "NCHW" else rank - 1
    fused = fused in (None, True) and rank in (2, 4)
    with slim_scope(scope, "BatchNorm", reuse, variables_collections) as opened:
        # contrib left the usual case to tf.layers, which orders and freezes variables its own way.
        if updates_collections == tf1.GraphKeys.UPDATE_OPS and not (fused and rank == 2):
            names = ("beta", "gamma", "moving_mean", "moving_variance")
            initializers, regularizers = param_initializers or {}, param_regularizers or {}
            outputs = batch_normalization(
                inputs,
                axis,
                decay,
                epsilon,
                center,
                scale,
                **{
                    f"{name}_initializer": initializers[name]
                    for name in names
                    if name in initializers
                },
                beta_regularizer=regularizers.get("beta"),
                gamma_regularizer=regularizers.get("gamma"),
                training=is_training,
                trainable=trainable,
                name=opened,
                fused=fused,
            )
            return slim_output(outputs, activation_fn, outputs_collections)

        # Here only the fused form heeded the regularizers.
        regularizers = (param_regularizers or {}) if fused else {}
        dtype = tf.float32 if fused else inputs.dtype.base_dtype
        options = [inputs.shape[axis]], dtype, param_initializers, None
        beta = (
            norm_weight("beta", *options, trainable, regularizers.get("beta")) if center else None
        )
        gamma = (
            norm_weight("gamma", *options, trainable, regularizers.get("gamma")) if scale else None
        )
        opened.set_partitioner(None)
        averages = [
            norm_weight(name, *options, False) for name in ("moving_mean", "moving_variance")
        ]
        outputs, updates = normalize_batch(
            inputs, [axis], (gamma, beta, *averages), epsilon, decay, is_training, fused
        )
        if updates_collections is None:
            with tf.control_dependencies(updates):
                outputs = tf.identity(outputs)
        else:
            for update in updates:
                tf1.add_to_collections(updates_collections, update)
        return slim_output(outputs, activation_fn, outputs_collections)


@add_arg_scope
def layer_norm(
    inputs,
    center=True,
    scale=True,
    activation_fn=None,
    reuse=None,
    variables_collections=None,
    outputs_collections=None,
    trainable=True,
    begin_norm_axis=1,
    begin_params_axis=-1,
    scope=None,
):
    """`contrib.layers.layer_norm`. Unlike Keras's, it covers every axis but the first."""
    with tf1.variable_scope(scope, "LayerNorm", reuse=reuse):
        inputs = tf.convert_to_tensor(inputs)
        shape, dtype = inputs.shape, inputs.dtype.base_dtype
        options = shape[begin_params_axis:], dtype, None, variables_collections, trainable
        beta = norm_weight("beta", *options) if center else None
        gamma = norm_weight("gamma", *options) if scale else None
        axes = list(range(len(shape)))[begin_norm_axis:]
        mean, variance = tf.nn.moments(inputs, axes, keepdims=True)
        epsilon = 1e-3 if dtype == tf.float16 else 1e-12
        outputs = tf.nn.batch_normalization(inputs, mean, variance, beta, gamma, epsilon)
        outputs.set_shape(shape)
        return slim_output(outputs, activation_fn, outputs_collections)


@add_arg_scope
def instance_norm(
    inputs,
    center=True,
    scale=True,
    epsilon=1e-6,
    activation_fn=None,
    param_initializers=None,
    reuse=None,
    variables_collections=None,
    outputs_collections=None,
    trainable=True,
    data_format="NHWC",
    scope=None,
):
    """`contrib.layers.instance_norm`."""
    with tf1.variable_scope(scope, "InstanceNorm", reuse=reuse):
        inputs = tf.convert_to_tensor(inputs)
        shape, dtype = inputs.shape.as_list(), inputs.dtype.base_dtype
        axis = 1 if data_format == "NCHW" else len(shape) - 1
        spread = [size if each == axis else 1 for each, size in enumerate(shape)]
        options = [shape[axis]], dtype, param_initializers, variables_collections, trainable
        beta = tf.reshape(norm_weight("beta", *options), spread) if center else None
        gamma = tf.reshape(norm_weight("gamma", *options), spread) if scale else None
        axes = [each for each in range(1, len(shape)) if each != axis]
        mean, variance = tf.nn.moments(inputs, axes, keepdims=True)
        outputs = tf.nn.batch_normalization(
            inputs, mean, variance, beta, gamma, epsilon, "instancenorm"
        )
        return slim_output(outputs, activation_fn, outputs_collections)


@add_arg_scope
def group_norm(
    inputs,
    groups=32,
    channels_axis=-1,
    reduction_axes=(-3, -2),
    center=True,
    scale=True,
    epsilon=1e-6,
    activation_fn=None,
    param_initializers=None,
    reuse=None,
    variables_collections=None,
    outputs_collections=None,
    trainable=True,
    scope=None,
):
    """`contrib.layers.group_norm`."""
    with tf1.variable_scope(scope, "GroupNorm", reuse=reuse):
        inputs = tf.convert_to_tensor(inputs)
        known, dtype = inputs.shape.as_list(), inputs.dtype.base_dtype
        shape = [size or tf.shape(inputs)[each] for each, size in enumerate(known)]
        axis = channels_axis % len(shape)
        split = [groups, known[axis] // groups]
        grouped = tf.reshape(inputs, shape[:axis] + split + shape[axis + 1 :])
        spread = split + [1] * (len(shape) - axis - 1)
        options = [known[axis]], dtype, param_initializers, variables_collections, trainable
        beta = tf.reshape(norm_weight("beta", *options), spread) if center else None
        gamma = tf.reshape(norm_weight("gamma", *options), spread) if scale else None
        reduced = [each % len(shape) for each in reduction_axes]
        axes = [axis + 1, *(each + 1 if each > axis else each for each in reduced)]
        mean, variance = tf.nn.moments(grouped, axes, keepdims=True)
        outputs = tf.nn.batch_normalization(grouped, mean, variance, beta, gamma, epsilon)
        return slim_output(tf.reshape(outputs, shape), activation_fn, outputs_collections)


def slim_max_pool_nd(
    inputs,
    kernel_size,
    stride=2,
    padding="VALID",
    data_format=None,
    outputs_collections=None,
    scope=None,
):
    """`slim.max_pool2d` or `max_pool3d`. The stride is 2, whatever the size of the window."""
    inputs, layout = tf.convert_to_tensor(inputs), channels_position(data_format)
    with tf1.name_scope(scope, f"MaxPool{len(inputs.shape) - 2}D") as name:
        outputs = pool_nd(tf.nn.max_pool, inputs, kernel_size, stride, padding, layout)
        return collect_named_outputs(outputs_collections, name, outputs)


max_pool2d = add_arg_scope(slim_max_pool_nd, name="max_pool2d")
max_pool3d = add_arg_scope(slim_max_pool_nd, name="max_pool3d")


def slim_avg_pool_nd(
    inputs,
    kernel_size,
    stride=2,
    padding="VALID",
    data_format=None,
    outputs_collections=None,
    scope=None,
):
    """`slim.avg_pool2d` or `avg_pool3d`. The stride is 2, whatever the size of the window."""
    inputs, layout = tf.convert_to_tensor(inputs), channels_position(data_format)
    with tf1.name_scope(scope, f"AvgPool{len(inputs.shape) - 2}D") as name:
        outputs = pool_nd(tf.nn.avg_pool, inputs, kernel_size, stride, padding, layout)
        return collect_named_outputs(outputs_collections, name, outputs)


avg_pool2d = add_arg_scope(slim_avg_pool_nd, name="avg_pool2d")
avg_pool3d = add_arg_scope(slim_avg_pool_nd, name="avg_pool3d")


@add_arg_scope
def slim_dropout(
    inputs,
    keep_prob=0.5,
    noise_shape=None,
    is_training=True,
    outputs_collections=None,
    scope=None,
    seed=None,
):
    """`slim.dropout`. It takes the share to keep, and is on by default."""
    with tf1.variable_scope(scope, "Dropout"):
        inputs = tf.convert_to_tensor(inputs)
        outputs = drop_if_training(inputs, 1 - keep_prob, noise_shape, seed, is_training)
        return slim_output(outputs, None, outputs_collections)


@add_arg_scope
def slim_flatten(inputs, outputs_collections=None, scope=None):
    with tf1.name_scope(scope, "Flatten") as name:
        return collect_named_outputs(outputs_collections, name, flatten(inputs))


@add_arg_scope
def slim_softmax(logits, scope=None):
    with tf1.variable_scope(scope, "softmax"):
        rows = tf.nn.softmax(tf.reshape(logits, [-1, logits.shape[-1]]))
        outputs = tf.reshape(rows, tf.shape(logits))
        outputs.set_shape(logits.shape)
        return outputs


@add_arg_scope
def one_hot_encoding(
    labels, num_classes, on_value=1.0, off_value=0.0, outputs_collections=None, scope=None
):
    with tf1.name_scope(scope, "OneHotEncoding") as name:
        outputs = tf.one_hot(labels, num_classes, on_value, off_value)
        return collect_named_outputs(outputs_collections, name, outputs)


@add_arg_scope
def unit_norm(inputs, dim, epsilon=1e-7, scope=None):
    with tf1.variable_scope(scope, "UnitNorm"):
        return inputs / tf.sqrt(epsilon + tf.reduce_sum(tf.square(inputs), dim, keepdims=True))


def embed_sequence(
    ids,
    vocab_size=None,
    embed_dim=None,
    *,
    initializer=None,
    regularizer=None,
    trainable=True,
    scope=None,
    reuse=None,
):
    """`contrib.layers.embed_sequence`."""
    with tf1.variable_scope(scope, "EmbedSequence", reuse=reuse):
        shape = [vocab_size, embed_dim] if vocab_size and embed_dim else None
        table = model_variable(
            "embeddings",
            shape=shape,
            initializer=initializer,
            regularizer=regularizer,
            trainable=trainable,
        )
        return tf1.nn.embedding_lookup(table, ids)


def chain_layers(inputs, layer, argument_lists, kind, scope=None, **kwargs):
    """Apply a layer once for each list of arguments, in numbered scopes."""
    with tf1.variable_scope(scope, kind):
        outputs = tf.convert_to_tensor(inputs)
        function = layer if hasattr(layer, "__name__") else getattr(layer, "func", None)
        prefix = getattr(function, "__name__", kind.lower()) if scope is None else scope
        for number, arguments in enumerate(argument_lists, 1):
            outputs = layer(outputs, *arguments, scope=f"{prefix}_{number}", **kwargs)
        return outputs


def slim_repeat(inputs, repetitions, layer, *args, **kwargs):
    return chain_layers(inputs, layer, [args] * repetitions, "Repeat", **kwargs)


def slim_stack(inputs, layer, stack_args, **kwargs):
    lists = [args if isinstance(args, (list, tuple)) else [args] for args in stack_args]
    return chain_layers(inputs, layer, lists, "Stack", **kwargs)
