import pytest
from programs import IMPORTS
from workspace import findings, fixed

MODEL = "model = tf.keras.Sequential([layers.Conv2D(1, 1)])\n"


def loss(body):
    return f"{IMPORTS}def f(y, p):\n    {body}\n{MODEL}model.compile('sgd', f)\n"


def metric(body, labels):
    fit = f"model.compile('sgd', 'mse', metrics=[f])\nmodel.fit(x, {labels})\n"
    return f"{IMPORTS}def f(y, p):\n    {body}\n{MODEL}{fit}"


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
    assert findings(loss(body), "--from", "2.4") == []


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
    found = findings(metric("return tf.reduce_sum(y * p)", labels), "--from", "2.4")
    assert found == [("label-dtype", "safe")] * is_finding


def test_a_loss_on_doubles_is_told_so():
    call = "\nmse(y, tf.cast(p, tf.float64))\n"
    before = f"{IMPORTS}mse = tf.keras.losses.MeanSquaredError(){call}"
    assert 'MeanSquaredError(dtype="float64")' in fixed(before, "--from", "2.4")
    assert findings(before.replace("64)", "32)"), "--from", "2.4") == []
