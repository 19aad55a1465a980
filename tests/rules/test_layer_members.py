"""Methods and attributes of built-in layers and callbacks that have changed."""

import pytest
from workspace import findings, fixed, source

HEAD = (
    "import tensorflow as tf\nfrom tensorflow import keras\nfrom tensorflow.keras import layers\n"
)
OLD = ("--from", "2.4")
DROPPING = "model = keras.Sequential([layers.Dropout(0.1)])\n"
STEP = source("""
    model = keras.Sequential([layers.Dense(1)])
    @tf.function
    def step(x, weights):
        with tf.GradientTape() as tape:
            loss = model(x)
        return tape.gradient(loss, weights)
""")


@pytest.mark.parametrize(
    ("setup", "before", "after"),
    [
        ("", "layers.LSTM(2)(inputs=x)", "layers.LSTM(2)(sequences=x)"),
        ("", "layers.Resizing(2, 2)(inputs=x)", "layers.Resizing(2, 2)(data=x)"),
        ("", "layers.Dense(2)(inputs=x)", None),
        (
            "attend = layers.MultiHeadAttention(1, 2)\n",
            "attend(x, x, x, keep)",
            "attend(x, x, x, attention_mask=keep)",
        ),
        ("", "layers.Normalization().adapt(x, batch_size=8)", "layers.Normalization().adapt(x)"),
        ("", "layers.TextVectorization().adapt(x, batch_size=8)", None),
        ("", "layers.StringLookup(mask_token=None).vocab_size()", ".vocabulary_size()"),
        ("", "tf.distribute.MirroredStrategy().experimental_run_v2(f)", "Strategy().run(f)"),
        (DROPPING, "model.non_trainable_variables", "model.non_trainable_weights"),
        (DROPPING, "model.trainable_variables", None),
        (DROPPING, "keras.metrics.Mean().variables", None),
        ("", "layers.Dense(1).variables", None),
        (STEP, "step(x, model.weights)", "step(x, [weight.value for weight in model.weights])"),
        (STEP, "step(x, [tf.Variable(1.0)])", None),
    ],
)
def test_rewrites(setup, before, after):
    assert fixed(HEAD + setup + before, *OLD).endswith(after or before)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("layers.Embedding(2, 2).input_length", "missing-name"),
        ("keras.callbacks.TensorBoard().writer", "missing-name"),
        ("layers.BatchNormalization().axis[0]", "layer-attribute"),
        ("layers.Normalization().adapt(x, steps=2)", "missing-keyword"),
        (STEP + "step(x, model.weights + [tf.Variable(1.0)])", "passed-weights"),
        (
            "class Stop(keras.callbacks.EarlyStopping):\n"
            "    def on_epoch_end(self, epoch, logs):\n"
            "        self.monitor_op(logs['loss'], self.best)",
            "monitor-mode",
        ),
    ],
)
def test_reports(text, rule):
    assert findings({"main.py": HEAD + text, "requirements.txt": "tensorboard"}, *OLD) == [
        (rule, None)
    ]


def test_a_record_takes_its_shape_from_a_model_that_is_mapped():
    program = source("""
        model = keras.Sequential([keras.Input((4,)), layers.Dense(2)])
        records = tf.data.TFRecordDataset("a").map(lambda r: tf.io.parse_tensor(r, tf.float32))
        records.batch(3).map(model)
    """)
    assert "tf.ensure_shape(tf.io.parse_tensor(r, tf.float32), [4])" in fixed(HEAD + program)


TWINS = """
class Attend(layers.Layer):
    def __init__(self, init="{init}"):
        self.init = keras.initializers.get(init)
    def build(self, shape):
        self.query = self.add_weight(shape=(2, 2), initializer=self.init)
        self.key = self.add_weight(shape={shape}, initializer=self.init)
Attend()
"""


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (TWINS.format(init="he_normal", shape=(2, 2)), ["shared-initializer"]),
        (TWINS.format(init="he_normal", shape=(2, 3)), []),
        (TWINS.format(init="zeros", shape=(2, 2)), []),
        (
            "options = {'kernel_initializer': keras.initializers.HeNormal()}\n"
            "layers.Dense(2, **options), layers.Dense(2, **options)",
            ["shared-initializer"],
        ),
        (
            "x = keras.Input((2,))\nends = [layers.Dense(1)(x)]\nkeras.Model(x, ends).output",
            ["lone-output"],
        ),
        (
            "x, last = keras.Input((2,)), layers.Dense(1, name='y')\n"
            "keras.Model(x, last(x)).fit(a, {'y': b})",
            ["target-dict"],
        ),
        (
            "model = keras.Sequential()\nmodel.compile('sgd', 'mse', metrics=['mae'])\n"
            "def tune():\n    model.compile('sgd', 'mse')",
            ["stale-metrics"],
        ),
        (
            "def auc(a, b):\n    return tf.py_function(score, [b], tf.float32)\n"
            "scores = [auc]\nkeras.Sequential().compile('sgd', 'mse', metrics=scores)",
            ["python-result"],
        ),
    ],
)
def test_values_are_followed_through_variables(text, rules):
    assert findings(HEAD + text, *OLD) == [(rule, "safe") for rule in rules]
