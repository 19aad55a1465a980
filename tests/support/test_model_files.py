"""Files under their old names, written and read by fixed programs on the real TensorFlow."""

import pytest

pytestmark = pytest.mark.tensorflow

START = """
import glob, json, os
import numpy as np
import tensorflow as tf
from tensorflow import keras
os.chdir({folder!r})
x, y = np.linspace(0, 1, 12, dtype="float32").reshape(4, 3), np.ones((4, 1), "float32")
class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.blocks = [keras.layers.Dense(2), keras.layers.Dense(1)]
        self.scale = self.add_weight(name="scale", shape=(1,), initializer="random_normal")
    def call(self, x, training=None):
        return self.scale * self.blocks[1](self.blocks[0](x))
def chain():
    return keras.Sequential([keras.Input((3,)), keras.layers.Dense(2), keras.layers.Dense(1)])
def ready(model):
    model(x)
    model.compile("adam", "mean_squared_error")
    return model
def same(one, other):
    return bool(np.allclose(one(x), other(x)))
def train(model, *callbacks):
    model.fit(x, y, shuffle=False, verbose=0, callbacks=list(callbacks))
    return model
def resumes(one, other):
    # A fresh Adam takes nearly the same step, so the count has to tell.
    counts = [int(model.optimizer.iterations) for model in (one, other)]
    return counts[0] == counts[1] and same(train(one), train(other))
result = dict()
"""
ROUND_TRIPS = """
for path in ("a.h5", "b.hdf5", "c.keras", "ck/w"):
    first = train(ready(Net()), keras.callbacks.ModelCheckpoint(path, save_weights_only=True))
    second = ready(Net())
    second.load_weights(path)
    result[path] = [same(first, second), resumes(first, second)]
result["latest"] = tf.train.latest_checkpoint("ck")
for path, kind in (("m.hdf5", None), ("m.model", "h5"), ("served/1", None)):
    first = train(ready(chain()))
    first.save(path, save_format=kind)
    second = keras.models.load_model(path)
    result[path] = [same(first, second), resumes(first, second)]
first = train(ready(chain()), keras.callbacks.ModelCheckpoint("served/{epoch}0"))
result["each epoch"] = same(first, keras.models.load_model("served/10"))
result["files"] = sorted(glob.glob("*") + glob.glob("ck/*.index"))
result["served"] = os.path.exists("served/1/saved_model.pb")
"""
HDF5_ALONE = """
weights = keras.callbacks.ModelCheckpoint("runs/w{epoch}.h5", "loss", 0, True, True)
whole = keras.callbacks.ModelCheckpoint("runs/m{epoch}.hdf5", period=1)
first, second, third = train(ready(chain()), weights, whole), chain(), chain()
first.save_weights("last.h5")
second.load_weights("runs/w1.h5")
third.load_weights("last.h5")
loaded = keras.models.load_model("runs/m1.hdf5", compile=False)
result["same"] = [same(first, other) for other in (second, third, loaded)]
"""
OLD_FILES = """
ready(Net()).save_weights("old/w")
tf.train.Checkpoint(model=ready(Net())).write("old/net")
tf.train.Checkpoint(model=ready(chain())).write("old/chain")
"""
RESTORES = """
def attempt(name, restore):
    try:
        restore()
        result[name] = "restored"
    except ValueError:
        result[name] = "raised"
ready(Net()).save_weights("new/w")
tf.train.Checkpoint(model=ready(Net())).write("new/net")
for age in ("old", "new"):
    attempt(f"{age} weights", lambda: ready(Net()).load_weights(f"{age}/w"))
    attempt(f"{age} net", lambda: tf.train.Checkpoint(model=ready(Net())).read(f"{age}/net"))
attempt("old chain", lambda: tf.train.Checkpoint(model=chain()).restore("old/chain"))
attempt("unbuilt", lambda: tf.train.Checkpoint(model=Net()).restore("new/net"))
attempt("none", lambda: tf.train.Checkpoint(model=Net()).restore(None))
"""
REPORT = 'print("RESULT", json.dumps(result))\n'


@pytest.fixture
def start(tmp_path_factory):
    return START.format(folder=str(tmp_path_factory.mktemp("files")))


def test_files_keep_their_names_and_what_they_held(start, workspace, tensorflow):
    workspace.write(start + ROUND_TRIPS + REPORT).fix("--unsafe", "--from", "2.4")
    resumed, with_a_new_optimizer = [True, True], [True, False]
    assert tensorflow("today").result(workspace.folder) == {
        **dict.fromkeys(["a.h5", "b.hdf5", "c.keras", "served/1"], with_a_new_optimizer),
        **dict.fromkeys(["ck/w", "m.hdf5", "m.model"], resumed),
        "latest": "ck/w",
        "each epoch": True,
        "files": ["a.h5", "b.hdf5", "c.keras", "ck", "ck/w.index", "m.hdf5", "m.model", "served"],
        "served": True,
    }


def test_hdf5_alone_needs_none_of_the_other_formats(start, workspace, tensorflow):
    workspace.write(start + HDF5_ALONE + REPORT).fix("--from", "2.4")
    assert "tf.train" not in workspace.read("tf_legacy.py")
    assert tensorflow("today").result(workspace.folder) == {"same": [True] * 3}


@pytest.mark.legacy
def test_what_would_not_be_restored_raises(start, workspace, tensorflow):
    tensorflow("2.15").result(workspace.write(start + OLD_FILES + REPORT).folder)
    workspace.write(start + RESTORES + REPORT).fix("--unsafe", "--from", "2.15")
    assert tensorflow("today").result(workspace.folder) == {
        **dict.fromkeys(["old weights", "old net", "old chain", "unbuilt"], "raised"),
        **dict.fromkeys(["new weights", "new net", "none"], "restored"),
    }
