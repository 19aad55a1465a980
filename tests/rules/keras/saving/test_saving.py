import re

import pytest
from programs import IMPORTS, WITH_LAYERS
from workspace import findings, fixed, source

HEAD = """
import argparse, os, pathlib, shutil
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras.callbacks import ModelCheckpoint
from tensorflow.keras.models import load_model
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
"""
OLD = ("--from", "2.4")


def program(text):
    return source(HEAD) + source(text).rstrip() + "\n"


CHANGES = {
    "a folder": (
        'model.save("net/", save_format="tf")\nload_model("net")',
        'model.save("net.keras")\nload_model("net.keras")',
    ),
    "a shared constant": (
        'BEST = "w.h5"\nmodel.save_weights(BEST)\nmodel.load_weights(BEST)\nprint(BEST)',
        'BEST = "w.weights.h5"\nmodel.save_weights(BEST)\nmodel.load_weights(BEST)\nprint(BEST)',
    ),
    "a folder that has to be made": (
        'model.save_weights("runs/w")\nmodel.load_weights("runs/w").expect_partial()',
        'os.makedirs("runs", exist_ok=True)\nmodel.save_weights("runs/w.weights.h5")\n'
        'model.load_weights("runs/w.weights.h5")',
    ),
    "a checkpoint that save writes too": (
        'ModelCheckpoint("best.hdf5")\nmodel.save("best.hdf5")\nload_model("best.hdf5")',
        'ModelCheckpoint("best.keras")\nmodel.save("best.keras")\nload_model("best.keras")',
    ),
    "training on from HDF5": (
        'model.save("m.h5")\nload_model("m.h5").fit(x)',
        'model.save("m.keras")\nload_model("m.keras").fit(x)',
    ),
    "served": (
        'model.save("net")\nserved = tf.saved_model.load("net")\nserved(x)',
        'model.export("net")\nserved = tf.saved_model.load("net")\nserved.serve(x)',
    ),
    "signatures": (
        'model.save("n", signatures=serve)',
        'tf.saved_model.save(model, "n", signatures=serve)',
    ),
    "by position": (
        'model.save("m.h5", True, False)',
        'model.save("m.h5", True, include_optimizer=False)',
    ),
    "a period of one": ('ModelCheckpoint("m.h5", period=1)', 'ModelCheckpoint("m.h5")'),
}


@pytest.mark.parametrize("name", CHANGES)
def test_the_writer_and_its_readers_change_together(name):
    before, after = CHANGES[name]
    result = fixed(program(before), "--unsafe", *OLD)
    assert result.partition("Dense(1)])\n")[2] == after + "\n"
    assert findings(result, *OLD) == []


def test_an_assumption_is_printed_once_above_its_places(workspace):
    workspace.write(program('model.save("a")\nmodel.save("b")\nload_model("a")\nload_model("b")'))
    heading, *places = workspace.run("fix", "--unsafe").stdout.splitlines()[:3]
    assert heading.startswith("save-path: assumed that nothing outside")
    assert places == ["  main.py:7:12", "  main.py:8:12"]


def test_renaming_is_unsafe():
    assert findings(program('model.save("net")\nload_model("net")')) == [("save-path", "unsafe")]


@pytest.mark.parametrize(
    "text",
    [
        'model.save("m.h5")\nload_model("m.h5").evaluate(x)',
        'model.save("m.h5")\nm = load_model("m.h5")\nm.compile("sgd", "mse")\nm.fit(x)',
        'model.save("m.keras", save_format="keras")\nmodel.load_weights("m.keras")',
        'model.save_weights("w.weights.h5")\nmodel.load_weights("other.h5", by_name=True)',
        "def keep(image, path):\n    image.save('a.png')\n    model.save(path)",
        'tf.train.Checkpoint(step=tf.Variable(1)).save("ckpt")',
        'tf.saved_model.save(model, "net")\ntf.saved_model.load("net")',
        'model.save("net", zipped=False)\nload_model("net")',
        'model.load_weights(keras.utils.get_file("a", "b"))',
        'p.add_argument("--weights", default=False)\nmodel.load_weights(p.parse_args().weights)',
    ],
)
def test_what_works_is_left_alone(text):
    assert findings(program(text), *OLD) == []


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ('load_model("pretrained/net")', "old-model-file"),
        ('model.load_weights("a.ckpt")', "old-model-file"),
        ('load_model("pretrained.h5").fit(x)', "old-model-file"),
        (
            'model.save("n")\nm = tf.saved_model.load("n")\nm.signatures["s"](x)["dense"]',
            "save-path",
        ),
        ('model.load_weights(tf.train.latest_checkpoint("runs"))', "latest-checkpoint"),
        (
            """
            class Net(keras.Model):
                def __init__(self, units=1):
                    super().__init__()
                def call(self, x, training=None):
                    return x
            Net(3).save("m.keras")
            """,
            "custom-objects",
        ),
    ],
)
def test_what_cannot_be_fixed_is_reported(text, rule):
    assert findings(program(text), *OLD) == [(rule, None)]


OLD_INDEX = b"\0_CHECKPOINTABLE_OBJECT_GRAPH\0layer_with_weights-0/bias"


@pytest.mark.parametrize(
    "text",
    [
        'tf.train.Checkpoint(model=model).restore("runs/ckpt-2")',
        'tf.train.Checkpoint(model=model).restore(tf.train.latest_checkpoint("./runs"))',
        """
        state = tf.train.Checkpoint(model=model)
        state.restore(tf.train.CheckpointManager(state, "runs", 3).latest_checkpoint)
        """,
        """
        state = tf.train.Checkpoint(model=model)
        tf.train.CheckpointManager(state, "runs", 3).restore_or_initialize()
        """,
        'model.load_weights(tf.train.latest_checkpoint("runs"))\nmodel.save_weights("runs/w")',
        'model.load_weights("runs/ckpt-2")\nmodel.save_weights("runs/ckpt-2")',
    ],
)
def test_an_old_checkpoint_in_the_project_is_still_reported_after_fixing(text, workspace):
    workspace.write({"main.py": program(text), "runs/ckpt-2.index": OLD_INDEX})
    left = workspace.fix("--unsafe", *OLD).report(*OLD)["findings"]
    assert [finding["rule"] for finding in left] == ["old-model-file"]


def test_an_old_model_that_is_trained_on_is_reported_though_the_project_writes_it(workspace):
    text = program('model = load_model("m.h5")\nmodel.fit(x)\nmodel.save("m.h5")')
    workspace.write({"main.py": text, "m.h5": b"layer_names"}).fix("--unsafe")
    assert [finding["rule"] for finding in workspace.report()["findings"]] == ["old-model-file"]


@pytest.mark.parametrize("content", [b"", b"not HDF5"])
def test_a_damaged_file_is_passed_over(content):
    assert findings({"main.py": program('load_model("m.h5")'), "m.h5": content}) == []


def test_hdf5_under_another_name_is_reported():
    files = {"main.py": program('load_model("net.keras")'), "net.keras": b"layer_names"}
    assert findings(files) == [("old-model-file", None)]


@pytest.mark.parametrize(
    ("output", "name"),
    [
        ("x * 2", "m.keras"),
        ("x[:, :1]", "m.keras"),
        ("tf.exp(x)", "m.keras"),
        ("tf.nn.l2_normalize(x)", "m.h5"),
        ("keras.layers.concatenate([x] + [x])", "m.h5"),
    ],
)
def test_a_model_with_ops_leaves_hdf5_if_it_is_loaded(output, name):
    text = f'x = keras.Input((3,))\nkeras.Model(x, {output}).save("m.h5")\nload_model("m.h5")'
    assert fixed(program(text), "--unsafe", *OLD).count(f'("{name}"') == 2


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        ("layers.Attention()([x, x])", "m.keras"),
        ("layers.Lambda(lambda t: np.pi * t)(x)", "safe_mode=False"),
        ("layers.Lambda(twice)(x)", "custom_objects={'twice': twice}"),
    ],
)
def test_what_hdf5_no_longer_brings_back(layer, expected):
    program = f"{IMPORTS}def twice(t):\n    return 2 * t\nx = keras.Input((2, 2))\n"
    program += f"keras.Model(x, {layer}).save('m.h5')\nkeras.models.load_model('m.h5')\n"
    assert expected in fixed(program, "--unsafe", "--from", "2.4")


RELOADED = """
keras.Sequential().save("m.h5")
model = keras.models.load_model("m.h5")
model.{}(x)
model.{}(x)
"""


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        (RELOADED.format("fit", "compile"), ("save-path", "unsafe")),
        (RELOADED.format("compile", "fit"), None),
    ],
)
def test_a_reloaded_model_is_found_if_it_trains_before_it_is_compiled(lines, found):
    assert findings(WITH_LAYERS + lines, "--from", "2.15") == [found] * bool(found)


OPTIONS = [
    'p = argparse.ArgumentParser()\np.add_argument("--out", default="w.h5")\n'
    "name = p.parse_args().out",
    'p = argparse.ArgumentParser()\np.set_defaults(out="w.h5")\nname = p.parse_args().out',
    'from absl import flags\nflags.DEFINE_string("out", "w.h5", "")\nname = flags.FLAGS.out',
    'from absl import flags\nname = flags.DEFINE_string("out", "w.h5", "").value',
]


@pytest.mark.parametrize("option", OPTIONS)
def test_a_name_from_the_command_line_is_never_renamed(workspace, option):
    text = program(f"{option}\nmodel.save_weights(name)\nmodel.load_weights(name)")
    result = workspace.write(text).fix("--unsafe", *OLD).read()
    assert option in result and re.search(r"tf_legacy\.save_(hdf5_)?weights\(model, name\)", result)


@pytest.mark.parametrize(
    "choice",
    [
        "if only_weights: model.save_weights(name)\nelse: model.save(name)",
        "model.save(name) if whole else model.save_weights(name)",
        'for n in [name, "w.weights.h5"]:\n    if "weights" in n: model.save_weights(n)',
    ],
)
def test_code_for_keras_3_may_choose_the_call_by_the_name(choice):
    text = program(f'name = "m.keras"\n{choice}\nmodel.load_weights(name)')
    assert findings(text, "--from", "2.18") == []
    assert "save-path" in dict(findings(text, *OLD))


@pytest.mark.parametrize(
    ("objects", "is_missing"),
    [
        ('known = {}\nknown["act"] = act', False),
        ("known = {}\nknown.update(act=act)", False),
        ("known = dict(other=print)", True),
        ('known = {**{"other": print}}', True),
        ("known = {}\nknown.update(from_elsewhere())", False),
    ],
)
def test_custom_objects_holds_what_was_put_in_later(objects, is_missing):
    text = program(
        "def act(x): return x\nmodel.add(keras.layers.Activation(act))\n"
        f'model.save("m.keras")\n{objects}\nload_model("m.keras", known)'
    )
    assert ("custom-objects" in dict(findings(text, *OLD))) == is_missing


def test_a_name_that_is_written_does_not_excuse_another_that_is_not():
    text = 'model.save("m.keras")\nload_model("m.keras" if resume else "pretrained/net")'
    assert findings(program(text), *OLD) == [("old-model-file", None)]
