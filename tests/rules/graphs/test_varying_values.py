"""A safe fix holds for every value that may arrive."""

import pytest
from workspace import findings, fixed

HEAD = "import sys\nimport tensorflow as tf\n"
CLEAR = """\
layer = tf.keras.layers.Dense(1)
@tf.function
def clear(weight):
    if weight is not None:
        weight.assign(weight * 0)
"""


def test_a_range_is_counted_in_a_type_that_holds_each_dtype():
    text = "kind = tf.uint8 if sys.argv[1:] else tf.int64\nsteps = tf.range(3, dtype=kind)\n"
    assert "tf.cast(tf.range(3, dtype=tf.int64), kind)" in fixed(HEAD + text)


def test_a_range_that_may_be_of_floats_is_only_reported():
    text = "kind = tf.uint8 if sys.argv[1:] else tf.float32\nsteps = tf.range(3, dtype=kind)\n"
    assert findings(HEAD + text) == [("range-dtype", None)]


@pytest.mark.parametrize(
    ("given", "fix"), [("layer.kernel", "safe"), ("layer.kernel if sys.argv[1:] else None", None)]
)
def test_the_value_is_taken_only_of_what_must_be_a_weight(given, fix):
    assert findings(f"{HEAD}{CLEAR}clear({given})\n", "--from", "2.4") == [("passed-weights", fix)]


@pytest.mark.parametrize(
    ("test", "is_reported"),
    [
        ("if tf.math.reduce_std(x) > 0", True),
        ("if tf.tensordot(x, x, 2) > 0", True),
        ("for _ in tf.split(x, 2)", False),
        ("for _ in tf.nest.flatten(x)", False),
        ("if tf.executing_eagerly()", False),
        ("if tf.get_static_value(x)", False),
    ],
)
def test_python_needs_autograph_for_any_op_that_gives_a_tensor(test, is_reported):
    text = (
        f"class Gate(tf.keras.layers.Layer):\n  def call(self, x):\n    {test}:\n      return x\n"
    )
    assert (
        ("tensor-control-flow", "safe") in findings(HEAD + text, "--from", "2.4")
    ) is is_reported
