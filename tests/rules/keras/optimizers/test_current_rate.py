import pytest
from workspace import findings, fixed

HEAD = "import tensorflow as tf\nsgd = tf.keras.optimizers.SGD(schedule)\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("sgd.lr(sgd.iterations)", "sgd.learning_rate"),
        ("sgd._decayed_lr(tf.float32)", "tf.identity(sgd.learning_rate)"),
    ],
)
def test_the_rate_is_read(before, after):
    assert fixed(HEAD + before) == HEAD + after


def test_another_step_needs_the_schedule():
    call = "sgd.learning_rate(5)"
    assert findings(HEAD + call) == [("optimizer-members", None)]
    assert findings(f"{HEAD}if callable(sgd.learning_rate): {call}") == []
