"""What the rules for TensorFlow 1 make of values that are not written at the call."""

import pytest
from workspace import findings, fixed

HEAD = "import sys\nimport tensorflow as tf\n"
TF1 = ("--from", "1.15")
EITHER = "{} if sys.argv[1:] else {}".format


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("shape = [2]\nshape.append(8 / 2)\ntf.TensorShape(shape)", [("float-size", "safe")]),
        (f"size = {EITHER('8 / 2', 'sys.size')}\ntf.TensorShape([size])", [("float-size", None)]),
        (f"tf.concat({EITHER(1, 3)}, sys.parts)", [("early-argument-order", "safe")]),
        ("x = 0\nfor y in sys.parts:\n  x = x + y\ntf.split(x, 2, sys.axis)", []),
        ("def f(x, axis):\n  return tf.split(x * 2, 2, axis)", []),
        (
            f"size = {EITHER('tf.ones(2).shape[0]', 'sys.size')}\nprint(size.value)",
            [("dimension-value", "unsafe")],
        ),
        (
            f"total = {EITHER('tf.Variable(1.0)', '[1.0]')}\ntotal += [1.0]",
            [("reference-variable", "unsafe")],
        ),
    ],
)
def test_a_finding_needs_one_value_and_a_safe_fix_all(text, expected):
    assert findings(f"{HEAD}{text}\n", *TF1) == expected


def test_a_set_display_of_variables_goes_by_identity():
    text = "a, b = tf.Variable(1.0), tf.Variable(2.0)\nboth = {a, b}\n"
    assert "VariableSet([a, b])" in fixed(HEAD + text, *TF1)


def test_spacing_does_not_change_which_elements_where_selects():
    text = "def clip(x, i):\n  return tf.where(x[ i ] > 0, x[i], 0)\n"
    assert findings(HEAD + text, *TF1) == []


def test_an_upgraded_rate_is_known_however_it_is_spaced():
    text = "tf.compat.v1.set_random_seed(1)\ntf.nn.dropout(sys.x, 1-(sys.keep))\n"
    assert findings(HEAD + text, *TF1) == []


def test_a_comment_is_no_switch():
    text = "x = tf.compat.v1.placeholder(tf.float32)\nprint(tf.where(x, x + 1, x + 2))\n"
    assert findings(f"{HEAD}{text}# disable_eager_execution\n") == findings(HEAD + text)


def test_a_key_that_is_added_to_the_options_is_seen():
    text = "options = {}\noptions.update(renorm=True)\n"
    text += "tf.layers.batch_normalization(tf.placeholder(tf.float32), **options)\n"
    assert ("support-gap", None) in findings(HEAD + text, *TF1)


def test_a_kernel_reaches_a_session_through_a_variable():
    text = """\
layer = tf.keras.layers.Dense(1)
y = layer(tf.placeholder(tf.float32, [1, 1]))
kernel = layer.kernel
print(tf.Session().run(kernel))
"""
    assert "run(kernel.value)" in fixed(HEAD + text, *TF1)


def test_a_block_that_only_its_name_shows_to_be_a_graph_is_not_unwrapped_safely():
    text = """\
model = tf.keras.Sequential()
def serve(graph_writer, x):
    with graph_writer.as_default():
        return model.predict(x)
"""
    assert findings(HEAD + text, *TF1) == [("keras-in-graph", "unsafe")]


@pytest.mark.parametrize(
    ("device", "is_old"), [("'/gpu:%d' % 0", False), ("lambda op: ''", True), ("sys.chosen", True)]
)
def test_only_a_device_that_must_be_a_name_keeps_todays_function(device, is_old):
    text = f"import sys, tensorflow\nwith tensorflow.device({device}):\n"
    text += "  tensorflow.placeholder(bool)\n"
    assert ("compat.v1.device" in fixed(text, *TF1)) is is_old
