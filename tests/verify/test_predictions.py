"""`verify --keep predictions` allows other training, and nothing else."""

import pytest

pytestmark = pytest.mark.legacy

COMMAND = ("--from", "2.15", "--", "python", "train.py")
KEEP = ("--keep", "predictions")
TREES = ("--before", "old", "--after", "new")
TRAINS = """\
import numpy as np
from tensorflow import keras

x = np.random.randn(4, 3).astype("float32")
layer = keras.layers.Dense(2, "tanh", kernel_regularizer=keras.regularizers.l1_l2(0.5))
model = keras.Sequential([keras.Input((3,)), layer])
layer.set_weights([np.full((3, 2), 0.25), np.zeros(2)])
model.compile("sgd", "mse")
model.train_on_batch(x, x[:, :2])
"""
PREDICTS = TRAINS + "model(x)\n"


def test_training_that_was_left_in_is_listed_and_allowed(workspace, verify):
    workspace.write({"train.py": PREDICTS, "pyproject.toml": '[tool.tfmod]\nkeep = "predictions"'})
    result = verify(*COMMAND)
    assert result.exit_code == 0, result.output
    assert "1 training difference left in" in result.stderr
    assert "training differs, first in loss" in result.stdout


@pytest.mark.parametrize(
    ("old", "new", "options", "status"),
    [
        (PREDICTS, PREDICTS, (), 1),
        (PREDICTS, PREDICTS.replace("tanh", "relu"), KEEP, 1),
        (PREDICTS, PREDICTS.replace("0.25", "0.3"), KEEP, 1),
        (TRAINS, TRAINS.replace("tanh", "relu"), KEEP, 2),
    ],
    ids=["by-default", "other-outputs", "other-given-weights", "nothing-predicted"],
)
def test_what_is_not_the_same(workspace, verify, old, new, options, status):
    workspace.write({"old/train.py": old, "new/train.py": new})
    result = verify(*TREES, *options, *COMMAND)
    assert result.exit_code == status, result.output
    assert "failed" not in result.stdout
