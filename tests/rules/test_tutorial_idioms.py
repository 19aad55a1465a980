import pytest
from workspace import findings, fixed

HEAD = """\
import numpy as np
import tensorflow as tf
from tensorflow import keras
class Mine(keras.layers.Layer):
    def call(self, x, mask): ...
gru = keras.layers.GRU(1)
"""
MODEL = "class M(keras.Model):\n    def __init__(self):\n        super().__init__({})"
SCHEDULE = "class S(keras.optimizers.schedules.LearningRateSchedule):\n    def __call__(self, n):\n"
LINE = "keras.Sequential([{}keras.layers.Dense(1)]).fit(np.arange(3), y)"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Mine()(x, None)", "Mine()(x, mask=None)"),
        ("Mine()([x, 2.0], mask=m)", "Mine()([x, tf.constant(2.0)], mask=m)"),
        (MODEL.format("self"), MODEL.format("")),
        (
            "gru(x, initial_state=gru.get_initial_state(x))",
            "gru(x, initial_state=gru.get_initial_state(batch_size=keras.ops.shape(x)[0]))",
        ),
        (
            "Mine().add_weight(aggregation=tf.VariableAggregation.MEAN, dtype=tf.int32)",
            'Mine().add_weight(aggregation="mean", dtype=tf.int32)',
        ),
        ("keras.Sequential(gru)", "keras.Sequential([gru])"),
        (LINE.format(""), LINE.format("keras.Input(shape=(1,)), ")),
    ],
)
def test_rewrites(before, after):
    assert fixed(HEAD + before) == HEAD + after


@pytest.mark.parametrize(
    "lines",
    [
        "gru.get_initial_state(size)",
        "keras.layers.IntegerLookup()([1, 2])",
        MODEL.format("inputs, outputs"),
        SCHEDULE + "        return table[n // 10]",
        SCHEDULE + "        return tf.sqrt(tf.cast(n, tf.float32))",
        "class C(keras.layers.Conv2DTranspose):\n    def build(self, s): self.kernel = k",
    ],
)
def test_what_works_is_left(lines):
    assert findings(HEAD + lines) == []


def test_the_era_tells_that_a_step_was_a_float():
    program = HEAD + SCHEDULE + "        return n * self.rate"
    assert findings(program, "--from", "2.4") == [("schedule-step", "safe")]
    assert findings(program, "--from", "2.15") == []


def test_a_kernel_that_is_set_from_outside_is_reported():
    assert findings(HEAD + "keras.layers.Dense(1).kernel = w") == [("kernel-property", None)]
