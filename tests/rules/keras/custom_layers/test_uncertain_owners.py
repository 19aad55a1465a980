"""The rules for layers report on what a value may be, and fix only by what it must be."""

import pytest
from workspace import findings, fixed

HEAD = "import tensorflow as tf\nfrom tensorflow import keras\n"
LAYER = "class Own(keras.layers.Layer):\n    def {}:\n        {}\n"
UPDATE = LAYER.format("call(self, x)", "self.add_update({})\n        return x")
BRANCH = LAYER.format("call(self, x)", "return x if tf.reduce_sum(x) > 0 else -x")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("[keras.layers.Dropout(0.5), tf.Module()][key].variables", [("random-state", "unsafe")]),
        (
            "[keras.Model(), Other()][key].reset_states()",
            [("model-reset-states", "unsafe")],
        ),
        (UPDATE.format("self.total.assign(x)"), [("add-update", "safe")]),
        (UPDATE.format("[(self.total, x)]"), [("add-update", None)]),
        (UPDATE.format("self.pending"), [("add-update", None)]),
        (BRANCH + "Own()(tf.ones(3))  # not to fit", []),
        (
            BRANCH + "    def __init__(self):\n        super().__init__(dynamic=False)\n",
            [("tensor-control-flow", "safe"), ("renamed-keyword", "safe")],
        ),
        ("total = 0\nfor part in parts:\n    total = total + part\nkeras.layers.ReLU()(total)", []),
    ],
)
def test_found(text, found):
    assert findings(HEAD + text + "\n", "--from", "2.4") == found


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("given = [x, h]\nkeras.layers.GRU(4)(given)", "(given[0], initial_state=given[1:])"),
        (
            LAYER.format("build(self, shape)", "one = [1]\n        one + shape[1:]"),
            "list(shape[1:])",
        ),
        (
            "def start(x, n):\n"
            "    return keras.layers.GRUCell(4).get_initial_state(x, n, 'float32')",
            "batch_size=n if x is None else keras.ops.shape(x)[0]",
        ),
        (
            "def f(model):\n    return model.input\nf(keras.Sequential())\nf(other)",
            "model_input(model)",
        ),
    ],
)
def test_the_fix_suits_all_that_the_value_may_be(before, after):
    assert after in fixed(HEAD + before + "\n", "--from", "2.4")
