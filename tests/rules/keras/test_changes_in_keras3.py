"""Other spellings of what the survey found, and their look-alikes."""

import pytest
from programs import IMPORTS, WIRED
from workspace import findings, fixed

HEAD = f"""{IMPORTS}{WIRED}rows = np.ones((7, 2))
def batches():
    while True:
        yield rows, rows
class Parts(keras.utils.Sequence):
    def __len__(self):
        return 3
    def on_epoch_end(self):
        {{}}
"""
LAYER = """
class Inner(layers.Layer):
    def build(self, shape):
        {}
class Outer(layers.Layer):
    def __init__(self):
        self.inner = Inner()
"""
TAP = """
net = keras.Sequential([layers.Dense(2), layers.Dense(1)])
tap = keras.Model(net.inputs, [{}.output, net.outputs[0]])
"""
STEP = """
class Dense(layers.Layer):
    def __init__(self, optimizer={}):
        self.optimizer = optimizer or keras.optimizers.legacy.Adam()
    def step(self, gradients):
        self.optimizer.apply_gradients(zip(gradients, self.trainable_weights))
stack = [Dense() for _ in range(3)]
"""
CASES = {
    "attention-scale": {
        "layers.MultiHeadAttention(2, 4, kernel_initializer='he_normal')": "safe",
        "layers.MultiHeadAttention(**options)": None,
        "layers.EinsumDense('abc,cde->abde', (None, 2, 4))": "safe",
        "layers.EinsumDense('ab,bc->ac', 4)": "quiet",
        "layers.MultiHeadAttention(2, 4, kernel_initializer='ones')": "quiet",
    },
    "class-weight-use": {
        "model.train_on_batch(rows, rows, rows[:, 0], class_weight={0: 2})": "safe",
        "model.fit(rows, load(), sample_weight=rows, class_weight={0: 2})": None,
        "model.fit(rows, rows, sample_weight=None, class_weight={0: 2})": "quiet",
    },
    "compile-options": {
        "model.compile('sgd', 'mse')\nmodel.compile('sgd')": "safe",
        "model.compile('sgd', 'mse')\nmodel.compile('sgd', loss=None)": "safe",
        "model.compile('sgd')\nmodel.compile('sgd', 'mse')": "quiet",
    },
    "downloaded-archive": {
        "keras.utils.get_file('a.zip', url, extract=True)": "safe",
        "keras.utils.get_file('a', url, True)": "safe",
        "keras.utils.get_file('data/a.csv', url)": "safe",
        "keras.utils.get_file('a.csv', url, extract=False)": "quiet",
    },
    "generator-input": {
        "held = batches()\nmodel.fit(rows, rows, epochs=n, validation_data=held, "
        "validation_steps=2)": "safe",
        "model.fit((b for b in batches()), steps_per_epoch=2, class_weight={0: 2})": "safe",
        "model.fit(batches(), steps_per_epoch=2, epochs=3)": "quiet",
        "model.fit(batches(), steps_per_epoch=2, class_weight=None)": "quiet",
    },
    "global-seed": {
        "tf.random.set_seed(SEED)": "safe",
        "def seed(n):\n    tf.compat.v1.set_random_seed(n)": "safe",
        "import random\nrandom.seed(1)\ntf.random.set_seed(1)": "quiet",
        "np.random.seed(1)": "quiet",
    },
    "hook-keyword": {
        "keras.callbacks.LambdaCallback(on_batch_end=lambda b, l: print(l))": "safe",
        "def hook(b, log):\n    pass\nkeras.callbacks.LambdaCallback(on_batch_end=hook)": "safe",
        "keras.callbacks.LambdaCallback(on_batch_end=None)": "safe",
        "keras.callbacks.LambdaCallback(on_epoch_end=lambda e, l: print(l))": "quiet",
    },
    "huber-delta": {
        "keras.losses.Huber(2)": "safe",
        "width = 1\ntf.losses.Huber(delta=width)": "safe",
        "keras.losses.Huber(1.5)": "quiet",
    },
    "iou-weights": {
        "model.compile(weighted_metrics=[keras.metrics.MeanIoU(2)])": "safe",
        "iou = keras.metrics.MeanIoU(2)\niou(a, b, sample_weight=c)": "safe",
        "keras.metrics.MeanIoU(2).update_state(a, b)": "quiet",
    },
    "normalization-adapt": {
        "layers.Normalization().adapt(load().astype('float32') / 255)": "safe",
        "norm = layers.Normalization()\nnorm.adapt(data=load() / 255, batch_size=9)": "safe",
        "layers.Normalization().adapt(tf.cast(load(), tf.float32))": "safe",
        "layers.Normalization().adapt(np.zeros((9, 3), 'float32'))": "quiet",
        "layers.Normalization().adapt(load().astype('float64'))": "quiet",
        "layers.Normalization().adapt(load().astype('uint8'))": "quiet",
        "layers.Normalization(axis=None).adapt(load().astype('float32'))": "quiet",
        "layers.Discretization(num_bins=3).adapt(load().astype('float32'))": "quiet",
    },
    "normalization-weights": {
        "norm = layers.Normalization()\nnorm.set_weights(saved)": "safe",
        "net = keras.Sequential([layers.Normalization()])\nnet.set_weights(saved)": "safe",
        "layers.Normalization()\nlast = layers.Dense(1)\nlast.set_weights(saved)": "quiet",
    },
    "repeated-shuffle": {
        "def loss(y, z):\n    return f(z @ tf.transpose(z))\n"
        "model.compile('sgd', loss)\nmodel.fit(rows, rows, 4, 9)": "safe",
        "import tensorflow_addons as tfa\nmodel.compile('sgd', tfa.losses.TripletSemiHardLoss())\n"
        "model.fit(rows, rows, epochs=9, validation_split=0.1)": None,
        "def loss(y, z):\n    return f(tf.matmul(z, z, transpose_b=True))\n"
        "model.compile('sgd', loss)\nmodel.fit(rows, rows, epochs=9, shuffle=False)": "quiet",
        "def loss(y, z):\n    return f(tf.matmul(z, w))\n"
        "model.compile('sgd', loss)\nmodel.fit(rows, rows, epochs=9)": "quiet",
        "while go():\n    model.fit(rows, rows)": "safe",
        "def once():\n    model.fit(rows, rows, epochs=1)\nfor _ in range(9):\n    once()": "safe",
        "for i in range(9):\n    model.fit(rows, rows, epochs=i + 1, initial_epoch=i)": "safe",
        "for _ in range(9):\n    model.fit(rows, rows, shuffle=False)": "quiet",
        "for part in parts:\n    model.fit(load(part), rows)": "quiet",
    },
    "sequential-tap": {
        TAP.format("net.layers[0]") + "tape.gradient(a, b)": "safe",
        TAP.format("net.get_layer('a')") + "tape.gradient(a, b)": "safe",
        TAP.format("net.layers[0]"): "quiet",
    },
    "shared-optimizer": {
        STEP.format("keras.optimizers.legacy.Adam()"): "safe",
        STEP.format("None"): "quiet",
        "sgd = keras.optimizers.legacy.SGD()\nfor layer in model.layers:\n"
        "    sgd.apply_gradients(zip(slopes(layer), layer.weights))": "safe",
        "sgd = keras.optimizers.legacy.SGD()\nfor weight in model.weights:\n"
        "    sgd.apply_gradients([(slope(weight), weight)])": "safe",
        "sgd = keras.optimizers.SGD()\nfor image in images:\n    v = tf.Variable(image)\n"
        "    sgd.apply_gradients(zip(slopes(v), [v]))": "safe",
        "sgd = keras.optimizers.SGD()\nfor i in range(2):\n"
        "    sgd.apply_gradients(zip(slopes(i), model.layers[i].weights))": "safe",
        "sgd = keras.optimizers.SGD()\nfor fold in folds:\n    net = keras.Sequential()\n"
        "    sgd.apply_gradients(zip(slopes(fold), net.weights))": "safe",
        "for image in images:\n    v, sgd = tf.Variable(image), keras.optimizers.SGD()\n"
        "    sgd.apply_gradients(zip(slopes(v), [v]))": "quiet",
        "sgd = keras.optimizers.legacy.SGD()\nfor batch in data:\n"
        "    sgd.apply_gradients(zip(slopes(batch), model.weights))": "quiet",
    },
    "short-epoch": {
        "model.fit(rows, rows, 3, 5, steps_per_epoch=len(rows) // 3)": "safe",
        "model.fit(a, b, batch_size=n, epochs=5, steps_per_epoch=100)": "unsafe",
        "model.fit(rows, rows, batch_size=3, epochs=5, steps_per_epoch=3)": "quiet",
    },
    "stopping-epoch": {
        "keras.callbacks.EarlyStopping(baseline=0.5, patience=2)": "safe",
        "keras.callbacks.EarlyStopping(baseline=None, patience=2)": "quiet",
    },
    "tensor-in-build": {
        LAYER.format("self.table = tf.range(shape[-1])"): "safe",
        LAYER.format("ones = tf.ones(2)\n        self.v = tf.Variable(ones)"): "safe",
        LAYER.format("self.table = np.arange(shape[-1])"): "quiet",
    },
    "validation-options": {
        "model.fit(rows, rows, validation_freq=range(2, 9))": "safe",
        "model.fit(rows, rows, validation_data=[])": "safe",
        "model.fit(rows, rows, validation_freq=[2, 4])": "quiet",
    },
    "xla-by-default": {
        "def loss(a, b):\n    return tf.py_function(f, [a], 'float32')\n"
        "model.compile('sgd', loss)": "safe",
        "layers.UpSampling2D(interpolation='bicubic')\nmodel.compile('sgd')": "safe",
        "def loss(a, b):\n    tf.print(a)\nmodel.compile('sgd', loss, run_eagerly=True)": "quiet",
        "data.map(lambda a: tf.py_function(f, [a], 'float32'))\nmodel.compile('sgd')": "quiet",
    },
}


def grades(rule, text, era="2.4"):
    return [grade for _, grade in findings(f"{text}\n", "--from", era, "--select", rule)]


@pytest.mark.parametrize(
    ("rule", "program", "grade"),
    [(rule, *case) for rule, cases in CASES.items() for case in cases.items()],
)
def test_each_spelling_is_graded(rule, program, grade):
    assert grades(rule, HEAD.format("pass") + program) == [grade] * (grade != "quiet")


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("self.epoch += 1", ["safe"]),
        ("self.part = (self.part + 1) % 3", ["safe"]),
        ("self.file = next(self.files)", ["safe"]),
        ("np.random.shuffle(self.order)", []),
    ],
)
def test_only_a_sequence_that_steps_on_has_its_epochs_kept(step, expected):
    assert grades("sequence-epochs", HEAD.format(step) + "model.fit(Parts())") == expected


def test_a_generator_keeps_the_class_weights_that_a_dataset_of_tensorflow_1_ignored():
    text = HEAD.format("pass") + "model.fit(batches(), steps_per_epoch=2, class_weight={0: 2})"
    new = fixed(text, "--from", "1.15")
    assert new.endswith("dataset_of(batches()), steps_per_epoch=2, class_weight={0: 2})")


def test_a_flat_input_that_may_be_a_list_gets_its_axis_from_numpy():
    model = "model = keras.Sequential([layers.Dense(1)])\n"
    text = f"{IMPORTS}{model}rows = [1, 2]\nif a:\n    rows = np.array(rows)\nmodel.predict(rows)"
    assert fixed(text, "--from", "2.4").endswith("predict(np.expand_dims(rows, 1))")
