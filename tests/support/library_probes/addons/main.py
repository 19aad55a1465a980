"""Addons, Hub and DenseFeatures. The test runs this on 2.15, and migrated on today's."""

import json
import traceback

import numpy as np
import tensorflow as tf
import tensorflow_addons as tfa
import tensorflow_hub as hub
from tensorflow.keras import layers

RESULTS = {}


def numbers(*shape, seed=0):
    return np.random.RandomState(seed).uniform(-1, 1, shape).astype("float32")


def probe(*cases):
    def run(function):
        for number, case in enumerate(cases or [None]):
            try:
                seen = [np.float64(x).ravel().tolist() for x in tf.nest.flatten(function(case))]
            except Exception:
                seen = traceback.format_exc()[-1500:]
            RESULTS[f"{function.__name__}-{number}"] = seen

    return run


def start(weights):
    """By shape, since the two list their weights in other orders."""
    for weight in weights:
        weight.assign(numbers(*weight.shape, seed=len(weight.shape)))


def copy_of(thing):
    return type(thing).from_config(thing.get_config())


@probe(
    lambda x: tfa.activations.gelu(x),
    lambda x: tfa.activations.gelu(x, False),
    tfa.activations.gelu,
    tfa.activations.mish,
    tfa.activations.lisht,
    tfa.activations.tanhshrink,
    lambda x: tfa.activations.snake(x, 1.5),
    lambda x: tfa.activations.hardshrink(x, -0.2),
    lambda x: tfa.activations.softshrink(x, upper=1.0),
)
def activation(function):
    return function(tf.constant(3 * numbers(20)))


NORMALIZATION = tfa.layers.InstanceNormalization


@probe(
    lambda: tfa.layers.InstanceNormalization(),
    lambda: tfa.layers.InstanceNormalization(axis=3, center=False, epsilon=0.1),
    lambda: tfa.layers.InstanceNormalization(axis=1),
    lambda: NORMALIZATION(scale=False),
    lambda: tfa.layers.GroupNormalization(2),
    lambda: tfa.layers.GELU(),
    lambda: tfa.layers.Maxout(2),
    lambda: tfa.layers.Maxout(3, axis=1),
    lambda: tfa.layers.AdaptiveAveragePooling2D((3, 2)),
    lambda: tfa.layers.AdaptiveMaxPooling2D(2),
    lambda: tfa.layers.SpectralNormalization(layers.Conv2D(2, 3), 2),
)
def layer(make):
    made, x = copy_of(make()), tf.constant(numbers(2, 6, 4, 4))
    made(x)
    start(made.weights)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = made(x, training=True)
        loss = tf.reduce_sum(y * numbers(*y.shape, seed=3))
    return y, tape.gradient(loss, [x, *made.trainable_weights])


@probe(tfa.layers.AdaptiveAveragePooling1D, tfa.layers.AdaptiveMaxPooling1D)
def pooling(kind):
    return kind(3)(numbers(2, 6, 2))


@probe()
def stochastic_depth(_):
    pair = [tf.constant(numbers(3)), tf.constant(numbers(3, seed=1))]
    cases = [(0.3, False), (1.0, True), (0.0, True)]
    return [tfa.layers.StochasticDepth(share)(pair, training=mode) for share, mode in cases]


def fixed(*shape):
    return tf.keras.initializers.Constant(numbers(*shape).tolist())


def fitted(model, x, y, loss="mse", metrics=None):
    model.compile(tf.keras.optimizers.SGD(0.1), loss, metrics=metrics)
    logs = model.fit(x, y, batch_size=4, epochs=2, shuffle=False, verbose=0).history
    return logs, model(x)


@probe(True, False)
def weight_normalization(data_init):
    inner = layers.Dense(2, "tanh", kernel_initializer=fixed(3, 2))
    wrapped = tfa.layers.WeightNormalization(inner, data_init=data_init)
    model = tf.keras.Sequential([tf.keras.Input((3,)), wrapped])
    return fitted(model, numbers(8, 3), numbers(8, 2, seed=1))


CLASSES = np.array([0, 1, 2, 0, 1, 1, 0, 2])
ONE_HOT, CHANCES = np.eye(3, dtype="float32")[CLASSES], abs(numbers(8, 3, seed=2))


@probe(
    (tfa.losses.SigmoidFocalCrossEntropy(), ONE_HOT),
    (tfa.losses.SigmoidFocalCrossEntropy(True, 0.0, 1.5, "sum"), ONE_HOT),
    (tfa.losses.sigmoid_focal_crossentropy, ONE_HOT),
    (tfa.losses.ContrastiveLoss(0.7), ONE_HOT),
    (tfa.losses.contrastive_loss, ONE_HOT),
    (tfa.losses.PinballLoss(0.2), ONE_HOT),
    (tfa.losses.pinball_loss, ONE_HOT),
    (tfa.losses.TripletSemiHardLoss(), CLASSES),
    (tfa.losses.TripletSemiHardLoss(0.2, "angular"), CLASSES),
    (tfa.losses.triplet_semihard_loss, CLASSES),
    (tfa.losses.TripletHardLoss(soft=True, distance_metric="squared-L2"), CLASSES),
    (tfa.losses.triplet_hard_loss, CLASSES),
)
def loss(case):
    function, x = copy_of(case[0]) if hasattr(case[0], "call") else case[0], tf.constant(CHANCES)
    with tf.GradientTape() as tape:
        tape.watch(x)
        value = function(tf.constant(case[1]), x)
    return value, tape.gradient(value, x)


@probe()
def focal_fit(_):
    """Flat labels, a loss for each sample, and the names in the logs."""
    dense = layers.Dense(1, "sigmoid", kernel_initializer=fixed(3, 1))
    model = tf.keras.Sequential([tf.keras.Input((3,)), dense])
    metrics = [tfa.metrics.F1Score(1, "macro", 0.5), tfa.metrics.CohenKappa(2)]
    focal = tfa.losses.SigmoidFocalCrossEntropy()
    logs, outputs = fitted(model, numbers(8, 3), CLASSES % 2, focal, metrics)
    return logs["loss"], logs["f1_score"], logs["cohen_kappa"], outputs


@probe(
    (tfa.metrics.F1Score(3), ONE_HOT),
    (tfa.metrics.F1Score(3, "micro", 0.4), ONE_HOT),
    (tfa.metrics.FBetaScore(3, "weighted", 2.0), ONE_HOT),
    (tfa.metrics.RSquare(), ONE_HOT),
    (tfa.metrics.RSquare(multioutput="variance_weighted"), ONE_HOT),
    (tfa.metrics.CohenKappa(3), ONE_HOT),
    (tfa.metrics.CohenKappa(3, weightage="quadratic", sparse_labels=True), CLASSES),
    (tfa.metrics.MatthewsCorrelationCoefficient(3), ONE_HOT),
)
def metric(case):
    made = case[0]
    copy_of(made)
    made.update_state(case[1], 1 - CHANCES)
    made.reset_state()
    made.update_state(case[1][:5], CHANCES[:5])
    made.update_state(case[1][5:], CHANCES[5:])
    return made.result(), len(made.name)


SCHEDULE = tf.keras.optimizers.schedules.ExponentialDecay(0.1, 2, 0.5)


@probe(
    lambda: tfa.optimizers.AdamW(0.05, 0.1),
    lambda: tfa.optimizers.AdamW(SCHEDULE, lr=0.1, decay=0.1, amsgrad=True, clipnorm=0.5),
    lambda: tfa.optimizers.AdamW(0.1, exclude_from_weight_decay=["head/bias"]),
    lambda: tfa.optimizers.SGDW(0.05, 0.1),
    lambda: tfa.optimizers.SGDW(0.05, momentum=0.9, nesterov=True),
    lambda: tfa.optimizers.LazyAdam(0.1, epsilon=0.01),
    lambda: tfa.optimizers.LAMB(0.1, weight_decay=0.1, exclude_from_weight_decay=["bias"]),
    lambda: tfa.optimizers.RectifiedAdam(0.1, beta_2=0.9, weight_decay=0.1),
    lambda: tfa.optimizers.RectifiedAdam(0.1, total_steps=6, warmup_proportion=0.4, min_lr=0.01),
    lambda: tfa.optimizers.Lookahead(tfa.optimizers.RectifiedAdam(0.1), 3),
)
def optimizer(make):
    model = tf.keras.Sequential([layers.Embedding(4, 2), layers.Dense(2, name="head")])
    made = copy_of(make())
    model(np.array([[0]]))
    start(model.weights)
    for step in range(8):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum((model(np.array([[step % 3, 0]])) - 1) ** 2)
        gradients = tape.gradient(loss, model.trainable_weights)
        made.apply_gradients(zip(gradients, model.trainable_weights))  # noqa: B905
    return model.get_weights()


@probe(
    tfa.optimizers.CyclicalLearningRate(0.1, 0.5, 2, lambda cycle: 1 / cycle),
    tfa.optimizers.TriangularCyclicalLearningRate(0.1, 0.5, 3),
    tfa.optimizers.Triangular2CyclicalLearningRate(0.1, 0.5, step_size=2),
)
def schedule(made):
    return [copy_of(made)(step) for step in range(9)]


@probe(
    lambda x: tfa.image.rotate(x, 0.4),
    lambda x: tfa.image.rotate(x, [0.4, -1.0], "BILINEAR", "reflect"),
    lambda x: tfa.image.rotate(x[0, ..., 0], 2.0, fill_value=3.0),
    tf.function(lambda x: tfa.image.rotate(x[0], 0.4), [tf.TensorSpec(None)]),
    lambda x: tfa.image.translate(x[0], [1, -2]),
    lambda x: tfa.image.transform(x, [1, 0.2, 0, 0, 1, 1, 0, 0], output_shape=[3, 4]),
    lambda x: tfa.image.mean_filter2d(tf.cast(abs(x) * 255, tf.uint8), (2, 3)),
    lambda x: tfa.image.gaussian_filter2d(x[0], (4, 3), (1.0, 2.0), "CONSTANT", 1),
)
def image(function):
    result = function(tf.constant(numbers(2, 5, 6, 3)))
    return result, result.shape.as_list()


class Features(tf.Module):
    def __init__(self):
        self.kernel, self.calls = tf.Variable(numbers(3, 2)), tf.Variable(1.0, trainable=False)
        self.regularization_losses = [tf.function(lambda: tf.reduce_sum(self.kernel**2), [])]

    @tf.function(input_signature=[tf.TensorSpec([None, 3]), tf.TensorSpec([], tf.bool)])
    def __call__(self, x, training=False):
        self.calls.assign_add(tf.cast(training, tf.float32))
        return x @ self.kernel * self.calls

    @tf.function(input_signature=[tf.TensorSpec([None, 3])])
    def serve(self, x):
        return {"features": x @ self.kernel}


@probe([4, 2, 1], [3, 4, 0])
def crf(lengths):
    holder, scores = layers.Layer(), tf.constant(numbers(3, 4, 5))
    transitions = holder.add_weight(name="transitions", shape=(5, 5))
    start([transitions])
    tags = np.arange(12).reshape(3, 4) % 5
    with tf.GradientTape() as tape:
        likelihood, returned = tfa.text.crf_log_likelihood(scores, tags, lengths, transitions)
    return (
        [likelihood, tf.convert_to_tensor(tape.gradient(likelihood, returned))],
        tfa.text.crf.crf_decode(scores, transitions, tf.maximum(lengths, 1)),
        tfa.text.viterbi_decode(scores[0], transitions),
    )


def save_modules():
    features, words = Features(), tf.Module()
    root = tf.train.Checkpoint(__call__=features.__call__, features=features)
    root.variables, root.trainable_variables = [features.kernel, features.calls], [features.kernel]
    root.regularization_losses = features.regularization_losses
    tf.saved_model.save(root, "features", features.serve)
    words.__call__ = tf.function(
        lambda texts: tf.cast(tf.strings.length(texts), tf.float32)[:, None] / 4,
        [tf.TensorSpec([None], tf.string)],
    )
    tf.saved_model.save(words, "words")


save_modules()


@probe(
    lambda: hub.KerasLayer("features", input_shape=(3,)),
    lambda: hub.KerasLayer("features", trainable=True),
    lambda: hub.KerasLayer(hub.load("features"), output_shape=[2]),
    lambda: hub.KerasLayer("features", signature="serving_default", output_key="features"),
)
def hub_layer(make):
    features = make()
    model = tf.keras.Sequential([features, layers.Dense(1, kernel_initializer="ones")])
    frozen = fitted(model, numbers(8, 3), numbers(8, 1))
    return frozen, features.get_weights(), len(model.trainable_weights)


@probe()
def hub_layer_thawed(_):
    features, x = copy_of(hub.KerasLayer("features")), tf.keras.Input((3,))
    model = tf.keras.Model(x, features(x))
    features.trainable = True
    return fitted(model, numbers(8, 3), numbers(8, 2))


@probe()
def hub_text(_):
    words = hub.KerasLayer("words", input_shape=[], dtype=tf.string)
    model = tf.keras.Sequential([words, layers.Dense(1, kernel_initializer="ones")])
    return fitted(model, tf.constant(["a", "bcd", "ef", ""]), numbers(4, 1))


@probe()
def dense_features(_):
    columns = tf.feature_column
    age = columns.numeric_column("age")
    words = columns.categorical_column_with_vocabulary_list("word", ["a", "b"])
    ages = columns.bucketized_column(age, [0])
    crossed = columns.indicator_column(columns.crossed_column([ages, words], 3))
    start = tf.constant_initializer([[0.1, 0.2], [0.3, -0.4]])
    embedded = columns.embedding_column(words, 2, initializer=start)
    joined = layers.DenseFeatures([embedded, age, crossed, ages])
    model = tf.keras.Sequential([joined, layers.Dense(1, kernel_initializer=fixed(8, 1))])
    x = {"age": tf.constant(numbers(4, 1)), "word": tf.constant([["a"], ["b"], ["z"], ["a"]])}
    return joined(x), fitted(model, x, numbers(4, 1, seed=1))


print("RESULT", json.dumps(RESULTS))
