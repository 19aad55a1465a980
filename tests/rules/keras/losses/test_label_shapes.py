import pytest
from programs import grades, pinned, subclass
from workspace import findings, fixed


def metric(body, labels="labels", units=1):
    return (
        f"def score(y_true, y_pred):\n    return {body}\n"
        f"model = keras.Sequential([layers.Dense({units})])\n"
        f"model.compile('sgd', 'mse', metrics=[score])\nmodel.fit(x, {labels})"
    )


def test_flat_labels_get_their_axis_back():
    before = (
        subclass("def call(self, a, b):\n    return tf.abs(a - b)", "keras.losses.Loss")
        + "def train(model):\n    model.compile('sgd', loss=Own())"
    )
    assert "a = tf.expand_dims(a, -1)\n        return" in fixed(pinned(before), "--unsafe")


@pytest.mark.parametrize(
    "body",
    [
        "keras.losses.mse(np.zeros(3), np.ones(3))",
        metric("y_true - y_pred", labels="np.zeros((4, 1))"),
        metric("y_true - y_pred", units=3),
        metric("K.mean(K.square(y_true - y_pred), axis=[1, 2, 3])"),
        metric("y_true[:, :, 0] - y_pred[..., 0]"),
        metric("K.flatten(y_true) - K.flatten(y_pred)"),
        metric("keras.metrics.top_k_categorical_accuracy(y_true, y_pred, k=3)"),
    ],
)
def test_labels_whose_shape_is_right_are_left(body):
    assert findings(pinned(body)) == []


@pytest.mark.parametrize(
    ("rule", "body"),
    [
        (
            "flat-labels",
            "def f(model):\n    model.compile('sgd', 'mse', metrics=[lambda a, b: a - b])",
        ),
        ("loss-broadcast", "keras.losses.mae(np.arange(3), x.reshape(-1, 1))"),
    ],
)
def test_what_cannot_be_rewritten_is_reported(rule, body):
    assert grades(rule, pinned(body)) == [None]
