import pytest
from programs import IMPORTS, PRETRAINED
from workspace import findings, fixed

LAYER = """
import keras
class Graph(keras.layers.Layer):
    def build(self, shape):
        self.bias = self.add_weight(shape=(2,)) if self.use_bias else {absent}
    def call(self, x):
        return x if {test} else -x
"""


def test_a_moving_average_gets_the_values_of_weights():
    average = "import tensorflow as tf\ntf.train.ExponentialMovingAverage(0.9).average"
    assert fixed(f"{PRETRAINED}{average}(model.weights[0])").endswith("(model.weights[0].value)")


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
    assert fixed(IMPORTS + layer + before, "--from", "2.4") == IMPORTS + layer + (after or before)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("self.bias", "self.bias is not None"),
        ("not self.bias", "self.bias is None"),
        ("x and self.bias", "x and self.bias is not None"),
        ("self.use_bias", "self.use_bias"),
    ],
)
def test_a_weight_as_a_condition(before, after):
    assert f"x if {after} else" in fixed(LAYER.format(absent="None", test=before), "--from", "1.12")


def test_a_weight_that_may_be_a_flag_is_only_reported():
    text = LAYER.format(absent="False", test="self.bias")
    assert findings(text, "--from", "1.12") == [("variable-attribute", None)]
