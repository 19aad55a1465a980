"""The support code for models, and the table of twins, on today's real TensorFlow."""

import json

import pytest

from codemods.api.moves import rows

pytestmark = pytest.mark.tensorflow

SAVED = """
import json

import numpy as np
import tensorflow as tf
from tensorflow import keras

cells = tf.compat.v1.nn.rnn_cell
start = tf.compat.v1.truncated_normal_initializer(stddev=0.5)
steps = keras.Input((3, 2))
cell = cells.LSTMCell(3, True, 0.5, start, 2, activation=tf.nn.relu)
both = keras.layers.Bidirectional(keras.layers.RNN(cell, return_sequences=True))(steps)
stack = [cells.BasicLSTMCell(2, 0.5), cells.GRUCell(2), cells.BasicRNNCell(2)]
code = keras.layers.RNN(stack)(tf.math.l2_normalize(both, axis=-1))

plain = keras.Model(steps, code)
plain.compile("sgd", "mse")
extended = keras.Model(steps, code)
extended.add_loss(tf.reduce_sum(keras.layers.Dense(1)(both) ** 2))
extended.compile("sgd", "mse")
capturing = keras.Model(steps, code)
capturing.compile("sgd", lambda wanted, got: tf.reduce_sum(both) * got)
chain = keras.Sequential([keras.Input((3, 2)), keras.layers.Flatten(), keras.layers.Dense(2)])
chain.compile("sgd", lambda wanted, got: tf.reduce_sum(chain.layers[0].output) * got)

x, y = np.random.rand(4, 3, 2), np.random.rand(4, 2)
gaps = []
for model in (plain, extended, capturing, chain):
    model.fit(x, y, verbose=0)
    model.save("model.keras")
    loaded = keras.models.load_model("model.keras")
    gaps.append(np.abs(loaded(x) - model(x)).max())
    gaps.append(abs(float(sum(loaded.losses) - sum(model.losses))))
print("RESULT", json.dumps([float(gap) for gap in gaps]))
"""

TWINS = """
import inspect
import json
from functools import reduce

import keras
import numpy as np
import tensorflow as tf

FIXED = {"axis": 1, "keepdims": True, "dtype": "int32", "shape": (-1, 3), "clip_value_min": 0.7}
FIXED |= {"clip_value_max": 2.0, "perm": (0, 2, 1), "pattern": (0, 2, 1)}
numbers = tf.constant(np.random.RandomState(0).uniform(-1, 3, (2, 3, 3)), tf.float32)
wrong = []
for name, row in json.load(open("twins.json")).items():
    old = reduce(getattr, name.removeprefix("tensorflow.").split("."), tf)
    twin, *parameters = row.split()
    pairs = [(p.partition(":")[0], p.rpartition(":")[2]) for p in parameters]
    new = getattr(keras.ops, twin)
    symbolic = keras.Input((3, 3))

    def arguments(x, side):
        given = FIXED | {"values": [x, x * 2], "y": 1 - x, "b": 1 - x}
        return {pair[side]: given.get(pair[0], x) for pair in pairs}

    want = old(**arguments(numbers, 0))
    got = keras.Model(symbolic, new(**arguments(symbolic, 1)))(numbers)
    orders = [list(inspect.signature(f).parameters)[: len(pairs)] for f in (old, new)]
    is_same = got.dtype == want.dtype and got.shape == want.shape
    is_same = is_same and np.allclose(got, want, atol=1e-6, equal_nan=True)
    if not is_same or list(zip(*orders)) != pairs:
        wrong.append(name)
print("RESULT", json.dumps(wrong))
"""


def test_migrated_models_save_and_load(workspace, tensorflow):
    workspace.write(SAVED).fix()
    assert tensorflow("today").result(workspace.folder) == pytest.approx([0] * 8, abs=1e-6)


def test_each_twin_takes_the_same_arguments_and_gives_the_same_tensor(workspace, tensorflow):
    workspace.write({"main.py": TWINS, "twins.json": json.dumps(rows("twins"))})
    assert tensorflow("today").result(workspace.folder) == []
