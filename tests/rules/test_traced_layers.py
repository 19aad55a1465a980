"""What Keras 2 did round a layer's `call`, and Keras 3 does not."""

import pytest
from workspace import findings, fixed

HEAD = "import tensorflow as tf\nfrom tensorflow import keras\n"
LAYER = """
def halve(v):
    while tf.reduce_max(v) > 1:
        v = v / 2
    return v
class Mine(keras.layers.Layer):
    def build(self, shape):
        self.step = self.add_weight(shape=())
    {}
    def call(self, x, training=None, cache=None):
        {}
"""


def in_call(line, decorator="", then=""):
    return HEAD + LAYER.format(decorator, line) + then


@pytest.mark.parametrize(
    "line",
    [
        "return halve(x)",
        "return x if self.step > 9 else -x",
        "for i in range(tf.shape(x)[1]): x += i",
        "for i in tf.range(3): x += 1",
        "return x / len(x)",
        "return x / float(tf.size(x))",
        "return x if training and tf.random.uniform([]) < 0.5 else -x",
    ],
)
def test_python_on_a_tensor_is_converted(line):
    assert "    @tf_legacy.with_autograph\n    def call(" in fixed(in_call(line))


@pytest.mark.parametrize(
    "program",
    [
        in_call("return x if training else -x"),
        in_call("return x if x.shape[1] > 1 and len(x.shape) == 2 else -x"),
        in_call("return x if self.step is None else -x"),
        in_call("return x[0] if isinstance(x, list) and len(x) == 1 else x * 2"),
        in_call("for part in x: print(part)"),
        in_call("return halve(x)", "@tf.function"),
        in_call("return halve(x)", then="Mine()(tf.ones(2))"),
        in_call("return halve(x)", then="keras.Sequential([Mine()]).compile(run_eagerly=True)"),
    ],
)
def test_what_needs_no_conversion_is_left(program):
    assert findings(program) == []


def test_the_conversion_goes_below_other_decorators():
    after = fixed(in_call("return halve(x)", "@logged"))
    assert "    @logged\n    @tf_legacy.with_autograph\n    def call(" in after


def test_a_loss_in_another_file_is_converted(workspace):
    loss = HEAD + "def error(a, b):\n    return b if a[0] > 0 else -b\n"
    main = HEAD + "from losses import error\nkeras.Sequential().compile(loss=error)\n"
    workspace.write({"losses.py": loss, "main.py": main}).fix()
    assert "with_autograph\ndef error" in workspace.read("losses.py")


@pytest.mark.parametrize(
    ("line", "is_lost"),
    [
        ("cache['k'] = x", True),
        ("cache[0]['k'] = x", True),
        ("cache.append(x)", True),
        ("cache['k'] = x; return cache['k']", True),
        ("cache['k'] = x; return x, cache", False),
        ("cache = {}; cache['k'] = x", False),
        ("return cache['k']", False),
    ],
)
def test_a_change_to_an_argument_is_reported(line, is_lost):
    assert findings(in_call(line), "--from", "2.15") == [("copied-argument", None)] * is_lost


STEPS = "keras.layers.TimeDistributed(keras.layers.Dense(1))"


@pytest.mark.parametrize(
    ("lines", "is_open"),
    [
        (f"{STEPS}(keras.Input((None, 2)))", True),
        (f"def make(length=None):\n    return {STEPS}(keras.Input((length, 2)))\nmake()", True),
        (f"def make(x):\n    return {STEPS}(x)", True),
        (f"{STEPS}(keras.Input((5, 2)))", False),
        (f"{STEPS}(keras.Input(batch_shape=(None, 5, 2)))", False),
        (f"keras.Input((None,))\ndef make(n):\n    return {STEPS}(keras.Input((n, 2)))", False),
    ],
)
def test_time_distributed_is_replaced_where_the_length_may_vary(lines, is_open):
    assert findings(HEAD + lines, "--from", "2.15") == [("open-time-axis", "safe")] * is_open
