import pytest
from workspace import findings, fixed

HEAD = "import keras\nfrom keras.layers import Embedding\nmodel = keras.Sequential()\n"
ADAM = "\nmodel.compile('adam', 'mse')\n"


@pytest.mark.parametrize(
    ("body", "after"),
    [
        ("Embedding(3, 2)" + ADAM, "(3, 2, embeddings_regularizer=keras.regularizers.L2(0.0))"),
        ("Embedding(3, 2)\nmodel.compile(loss='mse')", "L2(0.0))"),
        ("Embedding(3, 2, 'uniform', None)" + ADAM, "'uniform', keras.regularizers.L2(0.0))"),
        (
            "def f(r=None):\n    return Embedding(3, 2, embeddings_regularizer=r)" + ADAM,
            "=r or keras.regularizers.L2(0.0))",
        ),
        (
            "Embedding(3, 2)\nkeras.optimizers.Adam().apply_gradients(pairs)",
            "apply_gradients(tf_legacy.dense_gradients(pairs))",
        ),
    ],
)
def test_the_gradient_is_made_dense(body, after):
    assert after in fixed(HEAD + body, "--from", "2.15")


@pytest.mark.parametrize(
    ("era", "body"),
    [
        ("2.22", "Embedding(3, 2)" + ADAM),
        ("2.15", "Embedding(3, 2, trainable=False)" + ADAM),
        ("2.15", "Embedding(3, 2, embeddings_regularizer='l2')" + ADAM),
        ("2.15", "Embedding(3, 2)\nmodel.compile('sgd', 'mse')"),
        ("2.15", "keras.optimizers.Adam().apply_gradients(pairs)"),
    ],
)
def test_what_trains_as_before_is_left_alone(era, body):
    assert findings(HEAD + body, "--from", era) == []


def test_a_penalty_that_keeps_momentum_from_skipping_rows_is_noted_after_the_fix():
    body = "Embedding(3, 2)\nmodel.compile(keras.optimizers.SGD(momentum=0.9), 'mse')" + ADAM
    after = fixed(HEAD + body, "--from", "2.6")
    assert ("embedding-gradient", None) in findings(after, "--from", "2.6", kind="notes")


@pytest.mark.parametrize(
    ("body", "is_dense"),
    [
        ("Embedding(10**6, 64)\nkeras.layers.LSTM(2)", False),
        ("Embedding(users, 64)", False),
        ("Embedding(words, 64)\nkeras.layers.LSTM(2)", True),
        ("Embedding(1000, 64)", True),
    ],
)
def test_where_a_dense_gradient_would_be_slow_the_optimizer_sums_the_rows(body, is_dense):
    new = fixed(HEAD + body + ADAM, "--from", "2.15")
    assert ("L2(0.0)" in new, "compile(LegacyAdam()" in new) == (is_dense, not is_dense)
