"""A model's file keeps its name unless every reader of the name is known."""

import json

import pytest
from workspace import findings, fixed, source

HEAD = """
import glob, os, pathlib, shutil, sys
import tensorflow as tf
from tensorflow import keras
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
"""
OLD = ("--from", "2.4")
ROUND_TRIP = 'NAME = "out/best.h5"\nmodel.save_weights(NAME)\nmodel.load_weights(NAME)\n'


def program(text):
    return source(HEAD) + source(text).rstrip() + "\n"


def body(text):
    return text.partition("Dense(1)])\n")[2].rstrip()


def is_renamed(files):
    after = fixed(files, "--unsafe", *OLD)
    assert ("best.weights.h5" in after) != ("save_hdf5_weights(model, " in after)
    return "best.weights.h5" in after


def test_a_file_that_is_only_read_back_is_renamed():
    assert is_renamed({"main.py": program(ROUND_TRIP), "README.md": "Trains a net."})


@pytest.mark.parametrize(
    "use",
    [
        "os.path.exists(NAME)",
        "upload(NAME)",
        "sizes = {NAME: 1}",
        'other = NAME + ".bak"',
        "def f(path=NAME): pass",
        'glob.glob("*/*")',
        'glob.glob(os.path.join(sys.argv[1], "*.h5"))',
        'name.endswith(".h5")',
        'shutil.make_archive("all", "zip", "out")',
        'os.system("scp out/best.h5 host:")',
        'keras.utils.get_file("best.h5", url)',
        'pathlib.Path("out") / f"{stem}.h5"',
        "os.listdir()",
        "list(pathlib.Path.cwd().iterdir())",
        "model.load_weights(sys.argv[1])",
        "def later():\n    model.load_weights(NAME)",
        "try:\n    model.load_weights(NAME)\nexcept OSError:\n    pass",
        "model.load_weights(NAME, by_name=True)",
        'model.save_weights("out/best.hdf5")',
    ],
)
def test_any_other_use_in_the_code_keeps_the_name(use):
    assert not is_renamed(program(ROUND_TRIP + use))


def notebook(line):
    return json.dumps({"cells": [{"cell_type": "code", "source": [line], "metadata": {}}]})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("deploy.sh", "cp out/best.h5 /srv"),
        ("deploy.ps1", "copy out/best.h5 D:".encode("utf-16")),
        ("config.yaml", "weights: best.h5"),
        (".github/workflows/train.yml", "path: out"),
        (".gitignore", "*.h5"),
        ("out/best.h5", b"\0trained"),
        ("tests/conftest.py", 'FIXTURE = "best.h5"'),
        ("serve.py", "import main\nopen(main.NAME)"),
        ("serve.py", 'import keras\nkeras.Sequential().load_weights("../out/best.h5")'),
        ("broken.py", "def ("),
        ("copy.ipynb", notebook("!cp out/best.h5 /drive")),
    ],
)
def test_any_other_file_that_may_know_the_name_keeps_it(name, content):
    assert not is_renamed({"main.py": program(ROUND_TRIP), name: content})


@pytest.mark.parametrize(
    "text",
    [
        'model.save_weights("best.h5")',
        'model.load_weights("best.h5")\nmodel.save_weights("best.h5")',
        'if train:\n    model.save_weights("best.h5")\nmodel.load_weights("best.h5")',
        'model.save_weights("../best.h5")\nmodel.load_weights("../best.h5")',
        'model.save_weights("/data/best.h5")\nmodel.load_weights("/data/best.h5")',
    ],
)
def test_a_file_that_outlives_the_run_keeps_its_name(text):
    assert not is_renamed(program(text))


def test_a_script_that_is_added_later_is_seen_through_the_cache(workspace):
    workspace.write(program(ROUND_TRIP))
    assert workspace.report(*OLD)["findings"][0]["fix"] == "unsafe"
    workspace.write({"deploy.sh": "cp out/best.h5 /srv"})
    assert workspace.report(*OLD)["findings"][0]["fix"] == "safe"


KEPT = {
    "a checkpoint and its readers": (
        """
        if os.path.exists("ck/w.index"):
            model.load_weights(tf.train.latest_checkpoint("ck")).expect_partial()
        model.save_weights(filepath="ck/w", options=None)
        """,
        """
        if os.path.exists("ck/w.index"):
            tf_legacy.load_weights(model, tf.train.latest_checkpoint("ck"))
        tf_legacy.save_weights(model, filepath="ck/w")
        """,
    ),
    "HDF5 weights, which load as they did": (
        'model.load_weights("w.h5", True)\nmodel.save_weights("w.h5")',
        'model.load_weights("w.h5", by_name=True)\ntf_legacy.save_hdf5_weights(model, "w.h5")',
    ),
    "a name that is not known": (
        "def keep(path):\n    model.save_weights(path)",
        "def keep(path):\n    tf_legacy.save_weights(model, path)",
    ),
    "a folder": (
        'keras.models.save_model(model, "net")\nshutil.rmtree("net")',
        'tf_legacy.save_model(model, "net")\nshutil.rmtree("net")',
    ),
    "a folder that is served and loaded": (
        'model.save("n")\nm = tf.saved_model.load("n")\nm(x)\nkeras.models.load_model("n")',
        'tf_legacy.save_model(model, "n")\nm = tf.saved_model.load("n")\nm.serve(x)\n'
        'keras.models.load_model("n")',
    ),
    "a callback": (
        'keras.callbacks.ModelCheckpoint("w-{epoch}.hdf5", "val_f1", period=2)',
        'AnyNameCheckpoint("w-{epoch}.hdf5", "val_f1", period=2, mode="min")',
    ),
    "training on from a SavedModel, though every reader is known": (
        'model.save("n")\nkeras.models.load_model("n").fit(x)',
        'tf_legacy.save_model(model, "n")\ntf_legacy.load_model("n").fit(x)',
    ),
    "a callback that writes folders": (
        'keras.callbacks.ModelCheckpoint("m-{epoch}")',
        'WholeModelCheckpoint("m-{epoch}")',
    ),
    "weights under the name of a model": (
        'model.load_weights("w.keras")\nmodel.save_weights("w.keras")',
        'tf_legacy.load_hdf5_weights(model, "w.keras")\n'
        'tf_legacy.save_hdf5_weights(model, "w.keras")',
    ),
    "training on from HDF5": (
        'model.save("m.h5")\ndef resume():\n    keras.models.load_model("m.h5").fit(x)',
        'model.save("m.h5")\ndef resume():\n    tf_legacy.load_model("m.h5").fit(x)',
    ),
}


@pytest.mark.parametrize("name", KEPT)
def test_the_call_is_made_to_work(name, workspace):
    before, after = KEPT[name]
    workspace.write(program(before)).fix("--unsafe", *OLD)
    assert body(workspace.read()) == source(after).rstrip()
    assert workspace.report(*OLD)["findings"] == []


def test_standalone_keras_wrote_hdf5_under_any_name():
    text = 'import keras\nm = keras.Sequential()\nm.load_weights("a.w")\nm.save_weights("a.w")\n'
    assert fixed(text, "--from", "1.15").splitlines()[-2:] == [
        'tf_legacy.load_hdf5_weights(m, "a.w")',
        'tf_legacy.save_hdf5_weights(m, "a.w")',
    ]


def test_a_script_that_does_not_import_tensorflow_is_seen():
    coach = "class Coach:\n    def __init__(self):\n        self.s = tf.train.Checkpoint(m=model)"
    main = 'from coach import Coach\nCoach().s.m.save_weights("net.h5")\n'
    after = fixed({"main.py": main, "coach.py": program(coach)}, "--unsafe", *OLD)
    assert 'tf_legacy.save_hdf5_weights(Coach().s.m, "net.h5")' in after


@pytest.mark.parametrize(
    "text",
    [
        'class Net(keras.Model):\n    def keep(self):\n        super().save_weights("w.h5")',
        'class Keep(keras.callbacks.ModelCheckpoint):\n    pass\nKeep("w.hdf5")',
        """
        class Keep(keras.callbacks.ModelCheckpoint):
            def __init__(self):
                super().__init__("w.hdf5")
        """,
        'x = keras.Input((3,))\nkeras.Model(x, x * 2).save("m.h5")\n'
        'keras.models.load_model("m.h5")\nupload("m.h5")',
    ],
)
def test_where_neither_works_the_name_stays_and_is_reported(text):
    assert findings(program(text), *OLD) == [("save-path", None)]


@pytest.mark.parametrize(
    ("held", "expected"),
    [
        ("model=model", [("silent-restore", "safe")]),
        ("model", [("silent-restore", "safe")]),
        ("nets=[model]", [("silent-restore", "safe")]),
        ("**parts", [("silent-restore", "safe")]),
        ("optimizer=keras.optimizers.SGD()", [("silent-restore", "safe")]),
        ("step=tf.Variable(0)", []),
    ],
)
def test_a_restore_is_checked_wherever_the_checkpoint_lies(held, expected):
    text = program(f"tf.train.Checkpoint({held}).restore(sys.argv[1])")
    assert findings(text, *OLD) == expected
    assert findings(text, "--from", "2.22") == []


@pytest.mark.parametrize(("first", "expected"), [("", ["unbuilt-load"]), ("net(x)", [])])
def test_a_model_is_built_before_it_is_restored(first, expected, workspace):
    text = f"""
        class Net(keras.Model):
            def call(self, x, training=None):
                return x
        net = Net()
        {first}
        tf.train.Checkpoint(net=net).restore(sys.argv[1])
    """
    workspace.write(program(text)).fix(*OLD)
    assert [finding["rule"] for finding in workspace.report(*OLD)["findings"]] == expected


@pytest.mark.parametrize(("guard", "name"), [("", "best.weights.h5"), ("if train: ", "best.h5")])
def test_a_callback_writes_only_if_the_model_is_trained(guard, name):
    text = f"""
        keep = keras.callbacks.ModelCheckpoint("best.h5", save_weights_only=True)
        {guard}model.fit(x, callbacks=[keep])
        model.load_weights("best.h5")
    """
    assert fixed(program(text), "--unsafe", *OLD).count(f'("{name}"') == 2


def test_a_download_is_not_what_the_project_wrote():
    load = "model.load_weights(keras.utils.get_file(name, url))"
    assert load in fixed(program(f'model.save_weights("ck/w")\n{load}'), "--unsafe", *OLD)


def test_a_callbacks_model_may_be_an_object_of_the_projects():
    text = """
        class Agent:
            def save_weights(self, path):
                print(path)
        class Keep(keras.callbacks.Callback):
            def on_epoch_end(self, epoch, logs=None):
                self.model.save_weights("w.h5")
    """
    assert findings(program(text), *OLD) == [("save-path", None)]


@pytest.mark.parametrize(
    ("load", "handler", "is_reported"),
    [
        ('model.load_weights("ck/w")', "except: pass", True),
        ('keras.models.load_model("m.h5")', "except (OSError, ValueError): print()", True),
        ("tf.train.Checkpoint(m=model).restore(path)", "except Exception: pass", True),
        ('model.load_weights("w.h5")', "except: pass", False),
        ('keras.models.load_model("m.keras")', "except: pass", False),
        ('keras.models.load_model("m.h5")', "except OSError: pass", False),
        ('keras.models.load_model("m.h5")', "except Exception: sys.exit(1)", False),
        ('keras.models.load_model("m.h5")', "except Exception: raise", False),
    ],
)
def test_a_handler_that_would_hide_an_old_file_is_reported(load, handler, is_reported, workspace):
    workspace.write(program(f'try: {load}\n{handler}\nmodel.save_weights("ck/w")'))
    left = workspace.fix("--unsafe", *OLD).report(*OLD, "--select", "silent-restore")["findings"]
    assert [finding["rule"] for finding in left] == ["silent-restore"] * is_reported


@pytest.mark.parametrize(
    "writer",
    [
        'for path in ("m.h5", "m.keras"):\n    model.save(path)',
        'path = "m"\nmodel.save(path, save_format=sys.argv[1])',
    ],
)
def test_a_load_is_ready_for_any_format_that_may_be_written(writer):
    text = program(f"{writer}\nupload(path)\nkeras.models.load_model(path).fit(x)")
    assert "tf_legacy.load_model(path).fit(x)" in fixed(text, "--unsafe", *OLD)
