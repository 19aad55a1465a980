"""Runs the recipes of docs/saved-models.md on files that a real Keras 2 wrote."""

import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parent.parent / "docs" / "saved-models.md"
OLD_STEP, NEW_STEP, FROM_SAVED_MODEL = re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text())
START = """
import json, os
import numpy as np
import tensorflow as tf
from tensorflow import keras
os.chdir({folder!r})
x = np.arange(8).reshape(2, 4) % 5
def stack():
    recurrent = keras.layers.Bidirectional(keras.layers.LSTM(3))
    embedding = keras.layers.Embedding(5, 3)
    return [embedding, recurrent, keras.layers.BatchNormalization(), keras.layers.Dense(2)]
class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.body, self.head = keras.Sequential(stack()), keras.layers.Dense(2)
    def call(self, x):
        return self.head(self.body(x))
def build():
    model = {model}
    model(x)
    return model
model = build()
"""
TRAIN = """
model.set_weights([np.random.rand(*w.shape) for w in model.get_weights()])
model.save_weights("net.ckpt")
"""
REPORT = 'print("RESULT", json.dumps(model(x).numpy().ravel().tolist()))\n'
OLD_CALLS = 'model.save("net")\nmodel.save_weights("net.ckpt")\n'
FLAT = "keras.Sequential([keras.Input((4,)), *stack()])"


@pytest.mark.legacy
@pytest.mark.parametrize(
    ("model", "old", "new"),
    [
        ("Net()", f"model = build()\n{OLD_STEP}", NEW_STEP),
        (FLAT, 'model.save("net")\n', FROM_SAVED_MODEL),
    ],
    ids=["checkpoint", "SavedModel"],
)
def test_the_weights_are_carried_over(model, old, new, workspace, tensorflow, tmp_path):
    start = START.format(folder=str(tmp_path), model=model)
    before = tensorflow("2.15").result(workspace.write(start + TRAIN + old + REPORT).folder)
    workspace.write(start + OLD_CALLS).fix("--unsafe")
    workspace.write(f"import tf_legacy\n{start}{new}{REPORT}")
    after = tensorflow("today").result(workspace.folder)
    assert after == pytest.approx(before, rel=1e-4)
