"""The files here hold only the bytes that `check` reads. tests/convert has real ones."""

import hashlib
import json

import pytest
from workspace import findings, source

from codemods.sources.saved_models import Origin

HEAD = """
import os, sys
from pathlib import Path
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras.models import load_model, model_from_json
"""
OLD = ("--from", "2.15")
FOUND = [("old-model-file", None)]


def program(text):
    return source(HEAD) + source(text).rstrip() + "\n"


def layer(kind, **config):
    return {"class_name": kind, "config": {"name": "a", **config}}


def hdf5(*layers, training=None):
    model = {"class_name": "Sequential", "config": {"layers": [layer("InputLayer"), *layers]}}
    configs = "\0".join(map(json.dumps, filter(None, [model, training])))
    return f"layer_names keras_version \0002.15.0\0{configs}\0".encode()


def converted(name, old, part="", support=(), custom=()):
    origin = Origin(name, hashlib.sha256(old).hexdigest(), part, "", [*support], [*custom])
    return b"PK" + origin.mark


GRU = hdf5(layer("GRU", time_major=False))
JSON = json.dumps({"class_name": "Sequential", "config": {}, "keras_version": "2.4.0"}).encode()
WEIGHTS = b"layer_names"
INDEX = b"\0_CHECKPOINTABLE_OBJECT_GRAPH\0layer_with_weights-0/bias"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GRU, "time_major"),
        (hdf5(layer("DepthwiseConv2D", groups=1)), "groups"),
        (hdf5(layer("Dense", bias_initializer=layer("Zeros", dtype="float32"))), "dtype"),
        (hdf5(layer("Dense", name="a/b")), "/ in its name"),
        (hdf5(layer("TFOpLambda")), "TFOpLambda"),
        (hdf5(training={"optimizer_config": layer("SGD", lr=0.1)}), "lr"),
        (hdf5(layer("Dense"), layer("Conv2D", groups=1)), None),
    ],
)
def test_a_model_in_the_project_is_judged_by_what_it_holds(content, cause, workspace):
    workspace.write({"main.py": program('load_model("m.h5")'), "m.h5": content})
    messages = [found["message"] for found in workspace.report()["findings"]]
    assert len(messages) == bool(cause)
    assert all(cause in text and text.endswith("run `tfmod convert`") for text in messages)


@pytest.mark.parametrize(
    ("text", "is_found"),
    [
        ('load_model("absent.h5")', True),
        ('net.load_weights("torch.pth")', False),
        ("load_model(sys.argv[1])", True),
        ('model_from_json(open("absent.json").read())', True),
        ('if not os.path.exists("a"): fetch()\nload_model("a")', True),
        ('if os.path.exists("a.h5"): load_model("a.h5")', False),
        ('RESUME = False\nif RESUME: load_model("a")', False),
        ('RESUME = False\nif RESUME: pass\nelse: load_model("a")', True),
        ('name = "imagenet"\nif name != "imagenet": load_model(name)', False),
        ('keras.Sequential().load_weights("absent.h5")', False),
        ('load_model("absent.keras")', False),
        ('keras.Sequential().save("m.keras")\nload_model(sys.argv[1])', False),
        ("model_from_json(keras.Sequential().to_json())", False),
    ],
)
def test_a_legacy_program_that_loads_what_it_never_writes(text, is_found):
    assert findings(program(text), *OLD) == FOUND * is_found


def test_a_file_that_git_lfs_has_not_pulled_does_not_pass_for_a_new_one():
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"
    assert findings({"main.py": program('load_model("m.h5")'), "m.h5": pointer}, *OLD) == FOUND


def test_a_program_for_keras_3_may_load_any_hdf5():
    assert findings(program('load_model("absent.h5")'), "--from", "2.18") == []


def test_an_old_file_that_this_run_replaces_is_no_finding():
    text = program('keras.Sequential().save("m.h5")\nload_model("m.h5")')
    assert findings({"main.py": text, "m.h5": GRU}, *OLD) == []


POINTED = {
    "a literal": ('load_model("m.h5")', 'load_model("m.keras")'),
    "a shared constant": (
        'NAME = os.path.join(".", "m.h5")\nprint(NAME)\nload_model(NAME)\nload_model(NAME)',
        'NAME = os.path.join(".", "m.keras")\nprint(NAME)\nload_model(NAME)\nload_model(NAME)',
    ),
    "a guard": (
        'if os.path.exists("m.h5"): load_model("m.h5")',
        'if os.path.exists("m.keras"): load_model("m.keras")',
    ),
    "a name that has another use": (
        'NAME = "m.h5"\nupload(NAME)\nload_model(NAME)',
        'NAME = "m.h5"\nupload(NAME)\nload_model(tf_legacy.carried_over(NAME))',
    ),
    "a name that is written again": (
        'load_model("m.h5").save("m.h5")',
        'load_model(tf_legacy.carried_over("m.h5")).save("m.h5")',
    ),
    "any name": ("load_model(sys.argv[1])", "load_model(tf_legacy.carried_over(sys.argv[1]))"),
    "JSON": (
        'm = model_from_json(Path("n.json").read_text())\nm.load_weights("n.h5")',
        'm = model_from_json(Path("n.v3.json").read_text())\nm.load_weights("n.keras")',
    ),
    "a manager": (
        "state = tf.train.Checkpoint(net=keras.Sequential())\n"
        'manager = tf.train.CheckpointManager(state, "runs", 1)\nmanager.restore_or_initialize()',
        "tf_legacy.restore_carried_over(manager.checkpoint, manager.latest_checkpoint)",
    ),
}
FILES = {
    "m.h5": GRU,
    "m.keras": converted("m.h5", GRU),
    "n.json": JSON,
    "n.v3.json": converted("n.json", JSON),
    "n.h5": WEIGHTS,
    "n.keras": converted("n.h5", WEIGHTS),
    "runs/c-1.index": INDEX,
    "runs/c-1.net.weights.h5": converted("c-1", INDEX, "net"),
}


@pytest.mark.parametrize("name", POINTED)
def test_fix_points_a_load_at_the_converted_file(name, workspace):
    before, after = POINTED[name]
    workspace.write({"main.py": program(before), **FILES}).fix(*OLD)
    assert workspace.read().endswith(after + "\n")
    assert workspace.report(*OLD)["findings"] == []


def test_a_conversion_of_what_the_file_once_held_does_not_count():
    files = {"main.py": program('load_model("m.h5")'), **FILES, "m.h5": GRU + b"newer"}
    assert findings(files, *OLD) == FOUND


def test_a_load_is_given_the_classes_that_the_converted_file_names(workspace):
    new = converted("m.h5", GRU, support=["TracedGraph"], custom=["Own"])
    text = 'class Own(keras.layers.Layer): pass\nload_model("m.h5")'
    workspace.write({"main.py": program(text), "m.h5": GRU, "m.keras": new}).fix(*OLD)
    assert '{"TracedGraph": TracedGraph, "Own": Own}' in workspace.read()
    assert "class TracedGraph" in workspace.read("tf_legacy.py")


def test_a_checkpoint_is_reported_until_all_its_models_are_converted():
    text = """
        state = tf.train.Checkpoint(net=keras.Sequential(), critic=keras.Sequential())
        state.restore("runs/c-1")
    """
    files = {"main.py": program(text), **FILES}
    assert findings(files, *OLD, "--select", "old-model-file") == FOUND
