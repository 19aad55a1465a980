"""The rules for models report on what a value may be, and fix only by what it must be."""

import pytest
from workspace import findings, fixed

HEAD = """import numpy as np, tensorflow as tf
from tensorflow import keras
x = keras.Input((3,))
model = keras.Sequential([keras.layers.Dense(1)])
"""
PER_ENTRY = """def first(batch):
    result = {}
    for key, value in batch.items():
        result[key] = [value[i] for i in (0, 1)]
    return result
"""


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (PER_ENTRY + "model.predict(first({'t': ['a', 'b'], 'n': np.ones((2, 1))})['n'])", []),
        (PER_ENTRY + "model.predict(first({'t': ['a', 'b']})['t'])", [("string-array", "safe")]),
        ("model.fit(dict(a=np.array(['a']), b=np.ones(1)))", [("string-array", "safe")]),
        ("xs = [np.array(['a']), np.ones(1)]\nmodel.fit(xs)", [("string-array", "safe")]),
        ("xs = [np.array(['a'])]\nmodel.fit(xs)\nxs[0].tolist()", [("string-array", None)]),
        ("xs = {}\nxs['a'] = np.array(['a'])\nmodel.fit(xs)", [("string-array", None)]),
        ("keras.Model(x, [x] if one else [x, x]).output", [("lone-output", None)]),
        ("name = 'a'\nsame = x == name", []),
        ("[tf.exp, keras.layers.Dense(3)][key](x)", [("symbolic-op", None)]),
        ("import functools\nfunctools.partial(tf.exp, name='e')(x)", [("symbolic-op", None)]),
        ("tf.is_tensor(x,  # or a KerasTensor\n)", [("symbolic-attribute", "safe")]),
    ],
)
def test_found(text, found):
    assert findings(HEAD + text + "\n", "--from", "2.4") == found


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("ys = [x]\nkeras.Model(x, [*ys]).output", "[*ys][0]"),
        ("np.sqrt(2) * x", "float(np.sqrt(2)) * x"),
        ("def scaled(by):\n    return np.sqrt(by) * x", "tf.cast(np.sqrt(by), x.dtype) * x"),
        ("tf.maximum(x, 0.0)", "keras.ops.maximum(x, 0.0)"),
        ("def floor(least):\n    return tf.maximum(x, least)", "TFOp(tf.maximum)(x, least)"),
    ],
)
def test_the_fix_suits_all_that_the_value_may_be(before, after):
    assert after in fixed(HEAD + before + "\n", "--from", "2.4")


def test_the_phase_stays_in_a_list_that_something_else_reads():
    text = "K = keras.backend\ngiven = [x, K.learning_phase()]\nK.function(given, [x])\ngiven[1]\n"
    assert ("backend-function", None) in findings(HEAD + text, "--from", "2.1")


def test_a_list_that_other_code_may_change_is_reported_and_left():
    text = "import other\nys = [x]\nother.add_heads(ys)\nkeras.Model(x, ys).output\n"
    assert findings(HEAD + text, "--from", "2.4") == [("lone-output", None)]
