import pytest
from programs import IMPORTS, WITH_LAYERS, layer_that_runs
from workspace import findings, fixed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "training = tf.logical_and(training, self.trainable)",
            "training = training and self.trainable",
        ),
        ("is_on = tf.logical_and(training, self.trainable)", "tf.logical_and"),
    ],
)
def test_training_stays_a_python_flag(before, after):
    assert after in fixed(layer_that_runs(before), "--from", "2.4")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Mine()(x, None)", "Mine()(x, mask=None)"),
        ("Mine()([x, 2.0], mask=m)", "Mine()([x, tf.constant(2.0)], mask=m)"),
    ],
)
def test_only_tensors_are_passed_by_position(before, after):
    assert fixed(WITH_LAYERS + before) == WITH_LAYERS + after


def test_a_lookup_still_takes_a_list():
    lines = "keras.layers.IntegerLookup()([1, 2])"
    assert findings(WITH_LAYERS + lines) == []


def test_a_list_of_numbers_as_input_is_an_assumption():
    lines = "keras.layers.Activation(tf.exp)([-1.0, 0.0])"
    assert findings(WITH_LAYERS + lines, "--from", "2.15") == [("call-argument", "unsafe")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("layers.LSTM(2)(inputs=x)", "layers.LSTM(2)(sequences=x)"),
        ("layers.Resizing(2, 2)(inputs=x)", "layers.Resizing(2, 2)(data=x)"),
        ("layers.Dense(2)(inputs=x)", None),
    ],
)
def test_inputs_takes_the_name_that_call_gives_it(before, after):
    assert fixed(IMPORTS + before, "--from", "2.4").endswith(after or before)
