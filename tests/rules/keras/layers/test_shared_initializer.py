import pytest
from programs import IMPORTS, WITH_LAYERS, pinned
from workspace import findings

SHARED = (
    "init = keras.initializers.HeNormal({})\n"
    + "keras.layers.Dense(1, kernel_initializer=init)\n" * 2
)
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
    ("lines", "rule"), [(SHARED.format(""), "shared-initializer"), (SHARED.format("seed=1"), None)]
)
def test_only_an_initializer_without_a_seed_changed(lines, rule):
    assert findings(WITH_LAYERS + lines, "--from", "2.4") == [(rule, "safe")] * bool(rule)
    assert findings(WITH_LAYERS + lines, "--from", "2.16") == []


@pytest.mark.parametrize(("pin", "count"), [("tensorflow==2.4.0", 1), ("tensorflow==2.15.0", 0)])
def test_an_initializer_that_is_called_twice_is_noted_before_2_10(pin, count):
    body = "init = keras.initializers.RandomNormal(stddev=0.02)\ninit([2]), init([2])"
    assert findings(pinned(body, pin), kind="notes").count(("shared-initializer", None)) == count


def test_an_initializer_of_tensorflow_1_still_draws_new_values():
    source = (
        "import tensorflow.compat.v1 as tf\n"
        "init = tf.initializers.variance_scaling()\n"
        "a, b = (tf.get_variable('a', [2], initializer=init), tf.Variable(init([2])))\n"
    )
    files = {"main.py": source, "requirements.txt": "tensorflow==1.15.0\n"}
    assert "shared-initializer" not in dict(findings(files, kind="notes"))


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
    ],
)
def test_an_initializer_is_followed_through_variables(text, rules):
    assert findings(IMPORTS + text, "--from", "2.4") == [(rule, "safe") for rule in rules]
