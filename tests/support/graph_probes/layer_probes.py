"""tf.layers."""

import numpy as np
import tensorflow as tf
from harness import data, flag, probe

L2 = tf.contrib.layers.l2_regularizer(0.3)
WEIGHT_OPTIONS = (
    {},
    {"use_bias": False, "activation": tf.nn.relu, "name": "mine"},
    {"trainable": False, "activation": "tanh", "bias_initializer": None},
    {"bias_regularizer": L2, "activity_regularizer": L2, "bias_constraint": tf.nn.relu},
)


@probe(
    *WEIGHT_OPTIONS,
    {"kernel_regularizer": L2, "kernel_initializer": tf.ones_initializer()},
    {"kernel_regularizer": "l2", "kernel_initializer": "ones", "activation": "hard_sigmoid"},
    {"kernel_regularizer": tf.keras.regularizers.l1_l2(0.1, 0.2)},
    {"kernel_constraint": tf.keras.constraints.MaxNorm(0.2)},
    shape=[(3, 4)],
)
@probe({}, WEIGHT_OPTIONS[-1], shape=[(2, 3, 4)])
def dense(shape, **options):
    outputs = tf.layers.dense(data(*shape), 2, **options)
    return {"outputs": outputs, "facts": outputs.name.partition("/")[0]}


@probe(dtype=[np.float64], sparse=[False, True])
def dense_inputs(dtype, sparse):
    table = tf.SparseTensor([[0, 1], [1, 2]], np.array([1, 2], dtype), [2, 3])
    return tf.layers.dense(table if sparse else data(2, 3, dtype=dtype), 2)


@probe(reuse=[True, tf.AUTO_REUSE], resource=[False, True])
def sharing(reuse, resource):
    def network(x):
        x = tf.layers.dense(x, 3, kernel_regularizer=L2)
        return tf.layers.dense(tf.layers.dense(x, 3, name="named"), 3)

    options = {"initializer": tf.constant_initializer(0.3), "regularizer": L2}
    with tf.variable_scope("net", use_resource=resource, **options):
        first = tf.layers.batch_normalization(network(data(2, 3)))
    with tf.variable_scope("net", reuse=reuse):
        second = network(data(4, 3))
    with tf.variable_scope("net"):
        third = tf.layers.dense(second, 3, reuse=reuse)
        return first, third, tf.layers.dense(third, 3, name="named", reuse=reuse)


@probe()
def partitioned():
    with tf.variable_scope("net", partitioner=tf.fixed_size_partitioner(2)):
        return tf.layers.batch_normalization(tf.layers.dense(data(3, 4), 2), training=True)


@probe()
def tensor_names():
    net = tf.layers.conv2d(data(2, 4, 4, 1), 2, 2, activation=tf.nn.relu, name="first")
    pooled = tf.layers.max_pooling2d(net, 2, 1)
    flat = tf.layers.flatten(pooled)
    pools = [
        tf.layers.average_pooling2d(net, 2, 1),
        tf.layers.max_pooling3d(image(3), 2, 1),
        tf.contrib.layers.max_pool2d(net, 2),
    ]
    ends = [
        net,
        pooled,
        *pools,
        flat,
        tf.layers.dense(flat, 2),
        tf.layers.Dense(2, name="out")(flat),
    ]
    return {"facts": [end.name for end in ends]}


CONVOLUTIONS = {1: tf.layers.conv1d, 2: tf.layers.conv2d, 3: tf.layers.conv3d}
GEOMETRY = ({"strides": 2}, {"strides": 2, "padding": "SAME"}, {"padding": "same"})


def image(rank):
    return data(2, *(5, 4, 3)[:rank], 2)


@probe(*WEIGHT_OPTIONS, rank=[2])
@probe(*GEOMETRY, rank=[1, 2, 3])
def conv(rank, **options):
    return CONVOLUTIONS[rank](image(rank), 3, 2, **options)


@probe({"padding": "causal"}, {"padding": "same"}, {}, dilation_rate=[1, 2])
def dilated(**options):
    flat = [
        tf.layers.conv1d(image(1), 3, 3, **options),
        tf.layers.separable_conv1d(image(1), 3, 3, **options),
    ]
    if options.get("padding") == "causal":
        return flat
    return flat, tf.layers.conv2d(image(2), 3, (3, 2), kernel_regularizer=L2, **options)


@probe(*WEIGHT_OPTIONS, rank=[2])
@probe(*GEOMETRY, {"strides": 3}, rank=[2, 3])
def transposed(rank, **options):
    layer = tf.layers.conv2d_transpose if rank == 2 else tf.layers.conv3d_transpose
    return layer(image(rank), 3, (3, 2, 1)[:rank], **options)


@probe(*WEIGHT_OPTIONS, rank=[2])
@probe(*GEOMETRY, {"depth_multiplier": 2, "depthwise_regularizer": L2}, rank=[1, 2])
def separable(rank, **options):
    layer = tf.layers.separable_conv1d if rank == 1 else tf.layers.separable_conv2d
    return layer(image(rank), 3, 2, **options)


@probe(padding=["valid", "same"], strides=[1, 2])
def pooling(**options):
    return [
        tf.layers.max_pooling1d(image(1), 3, **options),
        tf.layers.max_pooling2d(image(2), (3, 2), **options),
        tf.layers.max_pooling3d(image(3), 2, **options),
        tf.layers.average_pooling1d(image(1), 3, **options),
        tf.layers.average_pooling2d(image(2), (3, 2), **options),
        tf.layers.average_pooling3d(image(3), 2, **options),
    ]


@probe()
def channels_first():
    """1.15 cannot run these on a CPU, so only their shapes and variables are compared."""
    first = {"data_format": "channels_first"}
    built = [
        *[CONVOLUTIONS[rank](image(rank), 3, 2, **first) for rank in (1, 2, 3)],
        tf.layers.conv2d_transpose(image(2), 3, (3, 2), 2, **first),
        tf.layers.separable_conv1d(image(1), 3, 2, **first),
        tf.layers.separable_conv2d(image(2), 3, 2, 2, **first),
        tf.layers.max_pooling1d(image(1), 2, 1, **first),
        tf.layers.average_pooling2d(image(2), 2, 2, **first),
        tf.layers.batch_normalization(image(2), axis=1),
    ]
    return {"facts": [each.shape.as_list() for each in built]}


@probe(data_format=["channels_last", "channels_first"], shape=[(3,), (2, 3), (2, 3, 2, 2)])
def flatten(shape, **options):
    return tf.layers.flatten(data(*shape), **options)


@probe({}, {"noise_shape": [None, 1]}, training=[False, True, "true", "false"])
def dropout(training, **options):
    return tf.layers.dropout(data(6, 4), 0.4, seed=3, training=flag(training), **options)


@probe(
    {"momentum": 0.6},
    {"center": False, "epsilon": 1e-6},
    {"scale": False, "fused": False, "beta_regularizer": L2},
    {"trainable": False, "moving_mean_initializer": tf.ones_initializer()},
    shape=[(3, 2), (2, 2, 3, 2)],
    training=[True],
)
@probe({"momentum": 0.6}, shape=[(3, 2), (2, 2, 3, 2)], training=[False, "true", "false"])
def batch_normalization(shape, training, **options):
    return tf.layers.batch_normalization(data(*shape), training=flag(training), **options)


@probe({"axis": 1}, {"axis": [1, 2]}, {}, training=[False, True], dtype=[np.float64])
def batch_normalization_axes(dtype, **options):
    return tf.layers.batch_normalization(data(3, 2, 4, dtype=dtype), momentum=0.5, **options)


@probe(start=[False, True])
def training_in_a_variable(start):
    training = tf.Variable(start, trainable=False)
    return tf.layers.batch_normalization(data(3, 2), momentum=0.5, training=training)


def describe(layer):
    groups = layer.variables, layer.trainable_variables, layer.non_trainable_weights
    return [
        layer.scope_name,
        layer.built,
        layer.dtype,
        [[v.name for v in group] for group in groups],
    ]


@probe({}, {"name": "mine", "trainable": False})
def classes(**options):
    layers = [
        (tf.layers.Dense(2, tf.tanh, kernel_regularizer=L2, **options), 1),
        (tf.layers.Dense(3, **options), 1),
        (tf.layers.Conv1D(2, 2, **options), 1),
        (tf.layers.Conv2D(2, 2, 2, "same", **options), 2),
        (tf.layers.Conv3D(2, 2, **options), 3),
        (tf.layers.Conv2DTranspose(2, 2, **options), 2),
        (tf.layers.Conv3DTranspose(2, 2, **options), 3),
        (tf.layers.SeparableConv1D(2, 2, **options), 1),
        (tf.layers.SeparableConv2D(2, 2, **options), 2),
        (tf.layers.MaxPooling1D(2, 2, **options), 1),
        (tf.layers.MaxPooling2D(2, 2, **options), 2),
        (tf.layers.MaxPooling3D(2, 2, **options), 3),
        (tf.layers.AveragePooling1D(2, 2, **options), 1),
        (tf.layers.AveragePooling2D(2, 2, **options), 2),
        (tf.layers.AveragePooling3D(2, 2, **options), 3),
        (tf.layers.Flatten(**options), 2),
        (tf.layers.Flatten("channels_first", **options), 2),
        (tf.layers.Dropout(0.5, **options), 2),
    ]
    with tf.variable_scope("first"):
        outputs = [layer(image(rank)) for layer, rank in layers]
    with tf.variable_scope("second"):
        outputs.append(layers[0][0].apply(data(3, 2)))
    dense = layers[0][0]
    facts = (
        [describe(layer) for layer, _ in layers],
        dense.kernel.name,
        dense.units,
        len(dense.losses),
    )
    return {"outputs": outputs, "facts": facts}


@probe()
def class_with_updates():
    norm, drop = tf.layers.BatchNormalization(momentum=0.5), tf.layers.Dropout(0.5, seed=1)
    outputs = drop(norm(data(4, 2), training=True), True)
    return {"outputs": outputs, "facts": [describe(norm), len(norm.updates), norm.moving_mean.name]}


@probe()
def class_reuse():
    first = tf.layers.Dense(2, name="shared")(data(3, 2))
    return first, tf.layers.Dense(2, name="shared", _reuse=True)(data(4, 2))


class GatedMLPBlock(tf.layers.Layer):
    def __init__(self, width, **options):
        super().__init__(**options)
        self.width, self.inner = width, tf.layers.Dense(width, name="inner")

    def build(self, shape):
        self.gate = self.add_variable("gate", [shape[-1], self.width], regularizer=L2)
        self.shift = tf.get_variable("shift", [self.width])
        super().build(shape)

    def call(self, inputs, scale=1.0):
        return tf.matmul(inputs, self.gate) * self.inner(inputs) * scale + self.shift


@probe({}, {"name": "block"}, {"trainable": False})
def own_layer(**options):
    first, second = GatedMLPBlock(2, **options), GatedMLPBlock(3, **options)
    outputs = first(data(3, 2)), second(data(3, 2), 2.0), first(data(4, 2), scale=3.0)
    return {"outputs": outputs, "facts": [describe(first), second.name]}


@probe()
def keras_regularizers():
    regularizers = [
        tf.keras.regularizers.l1(),
        tf.keras.regularizers.l2(l=0.2),
        tf.keras.regularizers.l1_l2(l1=0.3),
        tf.keras.regularizers.L1L2(l2=0.3),
    ]
    return [
        tf.get_variable(f"w{i}", [2, 2], regularizer=each) * 1.0
        for i, each in enumerate(regularizers)
    ]


@probe()
def keras_initializers():
    initializers = [
        tf.keras.initializers.he_normal(seed=1),
        tf.keras.initializers.glorot_uniform(2),
        tf.keras.initializers.VarianceScaling(2.0, "fan_out", seed=3),
        tf.keras.initializers.RandomNormal(seed=4),
        tf.keras.initializers.random_uniform(seed=5),
        tf.keras.initializers.TruncatedNormal(stddev=2.0, seed=6),
        tf.keras.initializers.lecun_uniform(seed=7),
    ]
    weights = [
        tf.get_variable(f"w{i}", [2, 3], initializer=each, trainable=False)
        for i, each in enumerate(initializers)
    ]
    return [weight.initial_value for weight in weights]
