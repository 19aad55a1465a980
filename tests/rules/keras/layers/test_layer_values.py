"""What the rules about layers and weights do where a value is one of several, or is not known."""

import pytest
from workspace import findings, fixed, source

HEAD = """\
import sys
import keras
import tensorflow as tf
from keras import backend as K, layers
"""
LAYER = "class Own(layers.Layer):\n"


def grades(rule, body, era="2.4"):
    return [grade for name, grade in findings(HEAD + source(body), "--from", era) if name == rule]


@pytest.mark.parametrize(
    ("rule", "body", "grade"),
    [
        ("loose-size", "keras.Sequential(layers.Dense(1) if sys.argv else [])", None),
        ("loose-size", "keras.Input(3 if sys.argv else (3,))", None),
        ("loose-size", "layers.BatchNormalization(axis=[1] if sys.argv else 1)", None),
        ("loose-size", "layers.Lambda(abs, output_shape=[3] if sys.argv else None)", None),
        (
            "string-identifier",
            "a = 'ReLU'\nlayers.Activation(a if sys.argv else 'elu')\nprint(a)",
            "unsafe",
        ),
        (
            "first-layer-shape",
            "def f(**rest):\n    return layers.Dense(1, batch_size=2, **rest)",
            None,
        ),
        (
            "first-layer-shape",
            "shape = (2, 3) if sys.argv else None\n"
            "keras.Sequential([layers.Dense(1, batch_input_shape=shape)])",
            None,
        ),
        (
            "first-layer-shape",
            "stack = [layers.Dense(1, batch_input_shape=(2, 3))]\n"
            "stack.insert(0, layers.Flatten())\nkeras.Sequential(stack)",
            None,
        ),
        ("recurrent-defaults", "def f(a, b):\n    layers.ConvLSTM2D(1, 2, **a, **b)", None),
        (
            "recurrent-defaults",
            "layers.ConvLSTM2D(1, 2, **{'name': 'recurrent_activation'})",
            "safe",
        ),
        ("initial-weights", "def f(arrays):\n    layers.Dense(1, weights=arrays)", "unsafe"),
        ("custom-layer-weights", LAYER + "    pass\nc = {'weights': [1]}\nOwn(**c)", None),
        (
            "config-key",
            "def f(m):\n    c = m.get_config() if sys.argv else {'layers': load()}\n"
            "    return c['layers'][0]['config']['batch_input_shape']",
            None,
        ),
        ("config-key", "layers.Dense(1).get_config().get('batch_input_shape')", None),
        (
            "variable-attribute",
            "tf.GradientTape().watch(layers.Dense(1).kernel if sys.argv else tf.ones(1))",
            None,
        ),
        (
            "copied-argument",
            LAYER + "    def call(self, x, cache):\n        own = cache\n        own['k'] = x",
            None,
        ),
        (
            "call-without-training",
            "KEY = 'training'\n"
            + LAYER
            + "    def call(self, x, **kw):\n        return kw.get(KEY)",
            "safe",
        ),
        (
            "untracked-variable",
            LAYER + "    def __init__(self):\n        setattr(self, 'w', tf.Variable(1.0))",
            "safe",
        ),
        ("untracked-variable", "layer = layers.Dense(1)\nlayer.w = tf.Variable(1 / 3)", "safe"),
        ("weight-name", "[w for w in layers.Dense(1).weights[1:] if 'dense' in w.name]", "unsafe"),
    ],
)
def test_a_fix_is_safe_only_if_it_suits_every_value(rule, body, grade):
    assert grades(rule, body) == [grade]


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("self.all += [tf.Variable(1.0)]", ["safe"]),
        ("self.all.update({'a': tf.Variable(1.0)})", ["safe"]),
        ("self.total += tf.Variable(1.0)", []),
    ],
)
def test_a_variable_is_held_by_a_list_but_not_by_a_sum(line, found):
    assert grades("untracked-variable", f"{LAYER}    def __init__(self):\n        {line}") == found


@pytest.mark.parametrize(
    ("size", "grade"), [("3", "safe"), ("size", "unsafe"), ("3 if size else (3, 3)", None)]
)
def test_sides_of_a_kernel_are_joined_only_if_they_are_numbers(size, grade):
    body = f"def f(size):\n    return layers.Conv2D(8, {size}, {size})"
    assert grades("keras1-shape", body, "1.13") == [grade]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("shape = [3]\nlayers.Lambda(abs, output_shape=shape)", "output_shape=tuple(shape)"),
        ("axes = [1]\nlayers.BatchNormalization(axis=axes)", "axis=axes[0]"),
        (
            "x = layers.Masking()(a)\nlayers.concatenate(axis=-1, inputs=[x, b])",
            "Concatenate(axis=-1)([x, b])",
        ),
        (
            "table = keras.utils.get_custom_objects()\ntable['mine'] = tf.sin\n"
            "layers.Activation('mine' if sys.argv else 'elu')",
            "get_custom_objects().get(",
        ),
        (
            "m = keras.Sequential([layers.Dense(1)])\nm.layers[0].trainable = False\n"
            "flag = True if sys.argv else False\nm.trainable = flag",
            "changes.\nm.trainable = not flag\nm.trainable = flag",
        ),
        (
            "def name():\n    print('asked')\n    return 'ReLU'\nlayers.Activation(name())",
            "return 'relu'\nlayers.Activation(name())",
        ),
    ],
)
def test_a_value_in_a_variable_is_fixed_where_it_is_used(before, after):
    assert after in fixed(f"{HEAD}{before}\n", "--from", "2.4")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("layers.RandomCrop(2, 2)", "crop_to_aspect_ratio"),
        ("layers.LSTM(2, return_sequences=True)(x, mask=m)", "Masking"),
        ("layers.RNN(tf.compat.v1.nn.rnn_cell.LSTMCell(2))", "clipnorm"),
        (
            LAYER + "    def call(self, x):\n        return K.learning_phase()",
            "set_learning_phase",
        ),
        (LAYER + "    def call(self, x):\n        return x + K.zeros(2)", "set_floatx"),
    ],
)
def test_a_comment_changes_nothing(body, words):
    plain, commented = f"{HEAD}{body}\n", f"{HEAD}{body}\n# {words}\n"
    assert findings(commented, "--from", "2.4") == findings(plain, "--from", "2.4")
    assert fixed(commented, "--from", "2.4") == fixed(plain, "--from", "2.4") + f"# {words}\n"
