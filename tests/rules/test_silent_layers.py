"""Spellings and look-alikes for the rules about activations, defaults, variables and labels."""

import pytest
from workspace import findings, fixed, source

HEAD = """\
import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import backend as K, layers
"""
OLD_GATES = "recurrent_activation=tf_legacy.keras2_hard_sigmoid"


def program(body, pin="tensorflow==2.15.1", head=HEAD):
    return {"main.py": head + source(body) + "\n", "requirements.txt": pin}


def grades(rule, files):
    return [grade for name, grade in findings(files) if name == rule]


def layer(body, base="layers.Layer"):
    return f"class Own({base}):\n" + "".join(f"    {line}\n" for line in body.splitlines())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("keras.regularizers.l1_l2()", "l1_l2(l1=0.01, l2=0.01)"),
        ("keras.regularizers.l1_l2(0.5)", "l1_l2(0.5, l2=0.01)"),
        ("layers.Dense(1, 'hard_sigmoid')", "Dense(1, tf_legacy.keras2_hard_sigmoid)"),
        ("y = keras.activations.hard_sigmoid(x)", "y = tf_legacy.keras2_hard_sigmoid(x)"),
        ("layers.ConvLSTM1D(1, 2)", f"ConvLSTM1D(1, 2, {OLD_GATES})"),
        ("layers.ConvLSTM2D(1, 2, recurrent_activation='hard_sigmoid')", f"(1, 2, {OLD_GATES})"),
        ("tf.compat.v1.keras.layers.GRU(2)", f"GRU(2, {OLD_GATES}, reset_after=False)"),
        (
            "parser.add_argument('--gate', default='hard_sigmoid')\nlayers.Activation(args.gate)",
            "Activation(tf_legacy.keras2_activation(args.gate))",
        ),
        (
            "def f(gate='hard_sigmoid'):\n    return keras.activations.get(gate)",
            "return tf_legacy.keras2_activation(gate)",
        ),
        (
            "options = dict(activation='hard_sigmoid')\nlayers.Dense(1, **options)",
            "dict(activation=tf_legacy.keras2_hard_sigmoid)",
        ),
        (
            "y = keras.utils.to_categorical(ids, 3, dtype='uint8')",
            "np.asarray(keras.utils.to_categorical(ids, 3), 'uint8')",
        ),
        (
            layer("def __init__(self):\n    self.ws = [tf.Variable(0.0, False) for _ in 'ab']"),
            "[keras.Variable(0.0, trainable=False) for",
        ),
        (
            layer("def __init__(self, i):\n    self.w = tf.Variable(0.0, name=f'w/{i}')"),
            "name=f'w/{i}'.replace(",
        ),
        (
            layer("def build(self, shape):\n    w = K.zeros((2, 3))\n    self.w = w"),
            'w = self.add_weight(shape=(2, 3), initializer="zeros")',
        ),
        (
            layer("def build(self, shape):\n    self.w = K.ones(shape[1])"),
            "add_variable(self, lambda: tf.ones(shape[1]))",
        ),
        (
            layer("def compute_mask(self, x, mask=None):\n    return K.any(mask, -1)"),
            "    @tf_legacy.traced_mask\n    def compute_mask",
        ),
        (
            layer("def __init__(self, **kw):\n    super().__init__(**kw)")
            + "Own(weights=[w], name='a')",
            "tf_legacy.with_weights(Own(name='a'), [w])",
        ),
        (
            layer(
                "def __init__(self, body):\n    self.body = body\n"
                "def call(self, x, **kwargs):\n    return self.body(x)",
                "keras.Model",
            ),
            "call(self, x, training=None, **kwargs)",
        ),
        (
            layer(
                "def __init__(self):\n    self.rnn = layers.GRU(2, dropout=0.1)\n"
                "def call(self, x):\n    return self.rnn(x)",
                "keras.Model",
            ),
            "call(self, x, training=None)",
        ),
        (
            layer("def call(self, x, **kw):\n    return x * kw['mask']"),
            "call(self, x, mask=None, **kw):\n        kw.update(mask=mask)",
        ),
        (
            layer("def call(self, a, b):\n    return tf.abs(a - b)", "keras.losses.Loss")
            + "def train(model):\n    model.compile('sgd', loss=Own())",
            "a = tf.expand_dims(a, -1)\n        return",
        ),
        (
            "def f(model):\n    return {w.name: w for w in model.trainable_variables}",
            "{w.path: w for",
        ),
    ],
)
def test_the_old_behaviour_is_written_out(before, after):
    assert after in fixed(program(before), "--unsafe")


def metric(body, labels="labels", units=1):
    return (
        f"def score(y_true, y_pred):\n    return {body}\n"
        f"model = keras.Sequential([layers.Dense({units})])\n"
        f"model.compile('sgd', 'mse', metrics=[score])\nmodel.fit(x, {labels})"
    )


@pytest.mark.parametrize(
    "body",
    [
        "keras.regularizers.L1L2(l1=0.1), keras.regularizers.l1_l2(0.1, 0.2)",
        "layers.LSTM(2), layers.GRU(2), K.hard_sigmoid(x)",
        "layers.ConvLSTM2D(1, 2, recurrent_activation='sigmoid')",
        "def f(name):\n    return name == 'hard_sigmoid' or layers.Activation(name)",
        "model.fit(x, keras.utils.to_categorical(ids))",
        layer("def compute_mask(self, x, mask=None):\n    return mask if K.int_shape(x) else None"),
        layer("def __init__(self, weights):\n    super().__init__()") + "Own(weights=[w])",
        "K.mean(keras.metrics.binary_accuracy(a, b))",
        "keras.losses.mse(np.zeros(3), np.ones(3))",
        "class Plain:\n    def __init__(self):\n        self.w = tf.Variable(0.0)",
        layer("def build(self, shape):\n    print(tf.Variable(0.0))"),
        layer("def __init__(self):\n    self.d = layers.Dropout(0.5)\ndef call(self, x): ..."),
        layer(
            "def __init__(self):\n    self.d = layers.Dense(1)\ndef call(self, x): ...",
            "keras.Model",
        ),
        layer(
            "def __init__(self):\n    self.d = layers.Dropout(0.5)\ndef call(self, x): ...",
            "keras.Model",
        )
        + "Own()(x, training=True)",
        layer("def __init__(self):\n    self.w = tf.Variable(0.0)", "tf.Module")
        + "Own().trainable_variables",
        "def f(m):\n    return [print(w.name) or 'bias' in w.name for w in m.trainable_weights]",
        "def f(model):\n    return [x for x in model.layers if 'conv' in x.name]",
        metric("y_true - y_pred", labels="np.zeros((4, 1))"),
        metric("y_true - y_pred", units=3),
        metric("K.flatten(y_true) - K.flatten(y_pred)"),
        metric("keras.metrics.top_k_categorical_accuracy(y_true, y_pred, k=3)"),
    ],
)
def test_look_alikes_are_left_alone(body):
    assert findings(program(body)) == []


@pytest.mark.parametrize("pin", ["", "keras>=3"])
def test_nothing_changes_without_evidence_of_keras_2(pin):
    body = "layers.ConvLSTM2D(1, 2, activation='hard_sigmoid')\nkeras.regularizers.l1_l2()"
    assert findings(program(body, pin)) == []


@pytest.mark.parametrize(
    ("pin", "head", "after"),
    [
        ("keras==2.2.4", "from keras import layers\n", f"GRU(2, {OLD_GATES}, reset_after=False)"),
        ("keras==2.3.1", "from keras import layers\n", "GRU(2, reset_after=False)"),
        ("keras==2.4.3", "from keras import layers\n", "GRU(2)"),
        ("tensorflow==1.15.0", HEAD, f"GRU(2, {OLD_GATES}, reset_after=False)"),
        (
            "tensorflow==2.4.0",
            "from tensorflow.python.keras.layers import recurrent as layers\n",
            f"GRU(2, {OLD_GATES}, reset_after=False)",
        ),
    ],
)
def test_the_defaults_of_a_gru_follow_its_keras(pin, head, after):
    assert after in fixed(program("layers.GRU(2)", pin, head))


def test_standalone_keras_without_a_pin_may_have_been_2_3():
    files = program("layers.LSTM(2)", "tensorflow==1.15.0", "from keras import layers\n")
    assert findings(files) == [("recurrent-defaults", "unsafe")]


@pytest.mark.parametrize(
    ("rule", "body"),
    [
        ("l1-l2-default", "keras.regularizers.l1_l2(**factors)"),
        (
            "untracked-variable",
            layer("def __init__(self):\n    self.w = tf.Variable(x)\n    self.w.scatter_add(y)"),
        ),
        (
            "flat-labels",
            "def f(model):\n    model.compile('sgd', 'mse', metrics=[lambda a, b: a - b])",
        ),
        (
            "weight-name",
            "def f(m):\n    return [w for w in m.trainable_weights if w.name == 'd/bias:0']",
        ),
        ("loss-broadcast", "keras.losses.mae(np.arange(3), x.reshape(-1, 1))"),
    ],
)
def test_what_cannot_be_rewritten_is_reported(rule, body):
    assert grades(rule, program(body)) == [None]


@pytest.mark.parametrize(("pin", "count"), [("tensorflow==2.4.0", 1), ("tensorflow==2.15.0", 0)])
def test_an_initializer_that_is_called_twice_is_noted_before_2_10(pin, count):
    body = "init = keras.initializers.RandomNormal(stddev=0.02)\ninit([2]), init([2])"
    assert findings(program(body, pin), kind="notes").count(("shared-initializer", None)) == count


def test_zero_sample_weights_are_reported_for_keras_2_2():
    body = "keras.Sequential().fit(x, y, sample_weight=(y > 0) * 1.0)"
    assert grades("standalone-keras", program(body, "keras==2.2.4", "import keras\n")) == [None]
    assert grades("standalone-keras", program(body, "keras==2.3.1", "import keras\n")) == []


def test_an_initializer_of_tensorflow_1_still_draws_new_values():
    source = (
        "import tensorflow.compat.v1 as tf\n"
        "init = tf.initializers.variance_scaling()\n"
        "a, b = (tf.get_variable('a', [2], initializer=init), tf.Variable(init([2])))\n"
    )
    files = {"main.py": source, "requirements.txt": "tensorflow==1.15.0\n"}
    assert "shared-initializer" not in dict(findings(files, kind="notes"))
