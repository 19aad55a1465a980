import pytest
from workspace import findings, fixed

HEAD = "import numpy as np\nimport tensorflow as tf\nfrom tensorflow.keras import layers\n"
OLD = ("--from", "2.4")
MODEL = "model = tf.keras.Sequential([layers.Conv2D(1, 1)])\n"


def loss(body):
    return f"{HEAD}def f(y, p):\n    {body}\n{MODEL}model.compile('sgd', f)\n"


def metric(body, labels):
    fit = f"model.compile('sgd', 'mse', metrics=[f])\nmodel.fit(x, {labels})\n"
    return f"{HEAD}def f(y, p):\n    {body}\n{MODEL}{fit}"


@pytest.mark.parametrize(
    ("body", "dtype"),
    [
        ("return tf.one_hot(tf.squeeze(y, -1), 3) * p", "int32"),
        ("ids = y[:, 0]; return tf.gather(p, ids, batch_dims=1)", "int32"),
        ("return tf.where(y, p, 1 - p)", "bool"),
    ],
)
def test_a_loss_gets_its_labels_back(body, dtype):
    assert f"    y = tf.cast(y, '{dtype}')\n" in fixed(loss(body))


@pytest.mark.parametrize(
    "body",
    [
        "return tf.one_hot(tf.cast(y, tf.int32), 3) * p",
        "return tf.gather(y, [0], axis=1) * p",
        "return tf.where(y > 0, p, 1 - p)",
        "return tf.gather(p, tf.argmax(y, -1), batch_dims=1)",
    ],
)
def test_a_loss_that_takes_floats_is_left(body):
    assert findings(loss(body), *OLD) == []


@pytest.mark.parametrize(
    ("labels", "is_finding"),
    [
        ("np.zeros((2, 4, 4, 1), dtype=bool)", True),
        ("np.zeros((2, 4, 4, 1)).astype(np.uint8)", True),
        ("np.zeros((2, 4, 4, 1)) > 0", True),
        ("np.zeros((2, 4, 4, 1))", False),
        ("np.zeros((2, 4, 4, 1), 'uint8') / 255", False),
    ],
)
def test_a_metric_needs_a_cast_only_for_labels_that_are_no_floats(labels, is_finding):
    found = findings(metric("return tf.reduce_sum(y * p)", labels), *OLD)
    assert found == [("label-dtype", "safe")] * is_finding


def test_a_loss_on_doubles_is_told_so():
    call = "\nmse(y, tf.cast(p, tf.float64))\n"
    before = f"{HEAD}mse = tf.keras.losses.MeanSquaredError(){call}"
    assert 'MeanSquaredError(dtype="float64")' in fixed(before, *OLD)
    assert findings(before.replace("64)", "32)"), *OLD) == []


@pytest.mark.parametrize(
    ("layer", "is_finding"),
    [
        ("Lambda(lambda t: tf.one_hot(t, 5))", True),
        ("Lambda(lambda t: tf.nn.embedding_lookup(table, t[:, 0]))", True),
        ("Lambda(tf.strings.lower)", True),
        ("Lambda(lambda t: tf.one_hot(t, 5), output_shape=(2, 5))", False),
        ("Lambda(lambda t: tf.one_hot(tf.cast(t, 'int32'), 5))", False),
        ("Lambda(lambda t: tf.gather(t, [0], axis=1))", False),
        ("Lambda(lambda t: tf.argmax(t, -1))", False),
    ],
)
def test_lambdas(layer, is_finding):
    found = findings(f"{HEAD}layers.{layer}(tf.keras.Input((2,), dtype='int32'))", *OLD)
    assert found == [("lambda-dtype", "safe")] * is_finding


def test_a_lambda_on_real_tensors_is_left():
    assert findings(f"{HEAD}layers.Lambda(lambda t: tf.one_hot(t, 5))(tf.range(3))", *OLD) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tf.pow(self.w, 2)", "tf.pow(tf.convert_to_tensor(self.w), 2)"),
        ("tf.stack([self.w, x])", "tf.stack([tf.convert_to_tensor(self.w), x])"),
        ("tf.keras.backend.mean(self.w)", "tf.keras.backend.mean(tf.convert_to_tensor(self.w))"),
        ("tf.pow(self.w, 2.0)", None),
        ("tf.stack([self.w, x], 1)", None),
        ("tf.pow(x, 2)", None),
    ],
)
def test_ops_that_refuse_a_weight(before, after):
    layer = "class A(layers.Layer):\n    def build(self, shape):\n"
    layer += "        self.w = self.add_weight(shape=())\n    def call(self, x):\n        return "
    assert fixed(HEAD + layer + before, *OLD) == HEAD + layer + (after or before)
