import pytest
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
        'BEST = "w.h5"\nmodel.save_weights(BEST)\nmodel.load_weights(BEST)\nprint("w.h5")',
        'BEST = "w.weights.h5"\nmodel.save_weights(BEST)\nmodel.load_weights(BEST)\n'
        'print("w.weights.h5")',
    ),
    "a name that has other uses": (
        'N = "net"\nmodel.save(N)\nload_model(N)\nopen(N + ".txt")',
        'N = "net"\nmodel.save(N + ".keras")\nload_model(N + ".keras")\nopen(N + ".txt")',
    ),
    "a template and one of its files": (
        'ModelCheckpoint("c/w-{epoch:02d}.hdf5", save_weights_only=True)\n'
        'model.load_weights(os.path.join("c", "w-%02d.hdf5" % 3))\n'
        'model.load_weights("c/vgg.hdf5")',
        'ModelCheckpoint("c/w-{epoch:02d}.weights.h5", save_weights_only=True)\n'
        'model.load_weights(os.path.join("c", "w-%02d.weights.h5" % 3))\n'
        'model.load_weights("c/vgg.hdf5")',
    ),
    "f-strings and format": (
        "for i in range(2):\n    model.save_weights(f'w{i}.h5')\n"
        "model.load_weights('w{}.h5'.format(1))",
        "for i in range(2):\n    model.save_weights(f'w{i}.weights.h5')\n"
        "model.load_weights('w{}.weights.h5'.format(1))",
    ),
    "a number at the end": (
        'for i in range(2):\n    model.save_weights(f"w-{i}")\nmodel.load_weights("w-1")',
        'for i in range(2):\n    model.save_weights(f"w-{i}.weights.h5")\n'
        'model.load_weights("w-1.weights.h5")',
    ),
    "a folder that has to be made": (
        'model.save_weights("runs/a/w")',
        'os.makedirs("runs/a", exist_ok=True)\nmodel.save_weights("runs/a/w.weights.h5")',
    ),
    "a folder that a template names": (
        'for i in range(2):\n    model.save_weights("runs/w{}.tf".format(i))',
        'for i in range(2):\n    os.makedirs("runs", exist_ok=True)\n'
        '    model.save_weights("runs/w{}.weights.h5".format(i))',
    ),
    "a checkpoint that save writes too": (
        'ModelCheckpoint("best.hdf5")\nmodel.save("best.hdf5")\nmodel.save("last.hdf5")',
        'ModelCheckpoint("best.keras")\nmodel.save("best.keras")\nmodel.save("last.hdf5")',
    ),
    "pathlib": (
        'd = pathlib.Path("runs")\nd.mkdir()\np = d / "net"\nmodel.save(p)\n'
        "if p.is_dir():\n    load_model(p)",
        'd = pathlib.Path("runs")\nd.mkdir()\np = d / "net.keras"\nmodel.save(p)\n'
        "if p.is_file():\n    load_model(p)",
    ),
    "an option": (
        'p = argparse.ArgumentParser()\np.add_argument("-o", "--out-file", default="w.h5")\n'
        "model.save_weights(p.parse_args().out_file)",
        "p = argparse.ArgumentParser()\n"
        'p.add_argument("-o", "--out-file", default="w.weights.h5")\n'
        "model.save_weights(p.parse_args().out_file)",
    ),
    "a test for the index file": (
        'P = "a.ckpt"\nif os.path.exists(P + ".index"):\n'
        "    model.load_weights(P).expect_partial()\nModelCheckpoint(P, save_weights_only=True)",
        'P = "a.ckpt.weights.h5"\nif os.path.exists(P):\n'
        "    model.load_weights(P)\nModelCheckpoint(P, save_weights_only=True)",
    ),
    "a folder that is removed": (
        'keras.models.save_model(model, "net")\nshutil.rmtree("net")',
        'keras.models.save_model(model, "net.keras")\nos.remove("net.keras")',
    ),
    "a helper that is given several names": (
        'def keep(path):\n    model.save(path)\nkeep("a")\nkeep("b.keras")',
        'def keep(path):\n    model.save(path)\nkeep("a.keras")\nkeep("b.keras")',
    ),
    "a model and weights of one name": (
        'model.save("m")\nmodel.save_weights("m")\nload_model("m")\nmodel.load_weights("m")',
        'model.save("m.keras")\nmodel.save_weights("m.weights.h5")\nload_model("m.keras")\n'
        'model.load_weights("m.weights.h5")',
    ),
    "training on from HDF5": (
        'model.save("m.h5")\nload_model("m.h5").fit(x)',
        'model.save("m.keras")\nload_model("m.keras").fit(x)',
    ),
    "weights by name": (
        'model.save_weights("w.h5")\nmodel.load_weights("w.h5", True)',
        'model.save("w.h5", include_optimizer=False)\nmodel.load_weights("w.h5", by_name=True)',
    ),
    "a version folder": ('model.save("models/net/1")', 'model.export("models/net/1")'),
    "served": (
        'model.save("net")\nserved = tf.saved_model.load("net")\nserved(x)',
        'model.export("net")\nserved = tf.saved_model.load("net")\nserved.serve(x)',
    ),
    "served and loaded": (
        'model.save("n")\ntf.lite.TFLiteConverter.from_saved_model("n")\nload_model("n")',
        'model.export("n")\nmodel.save("n.keras")\n'
        'tf.lite.TFLiteConverter.from_saved_model("n")\nload_model("n.keras")',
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


def test_a_reader_in_a_script_that_imports_nothing_of_the_writers(workspace):
    reader = (
        'import keras\nkeras.models.load_model("../out/net")\nkeras.models.load_model("a.h5")\n'
    )
    workspace.write({"main.py": program('ModelCheckpoint("out/net")'), "serve/run.py": reader})
    after = workspace.fix("--unsafe").read("serve/run.py")
    assert after == reader.replace("out/net", "out/net.keras")


def test_an_option_of_the_same_name_in_another_script_is_another_file(workspace):
    flag = "from absl import flags\nflags.DEFINE_string('output', '{}', '')\n"
    export = flag.format("net.tflite") + "model.load_weights('w.tf')\nopen(flags.FLAGS.output)"
    save = flag.format("w.tf") + "model.save_weights(flags.FLAGS.output)"
    workspace.write({"main.py": program(save), "export.py": program(export)}).fix("--unsafe")
    assert workspace.read("export.py") == program(export.replace("w.tf", "w.weights.h5"))


def test_an_assumption_is_printed_once_above_its_places(workspace):
    workspace.write(program('model.save("a")\nmodel.save("b")'))
    heading, *places = workspace.run("fix", "--unsafe").stdout.splitlines()[:3]
    assert heading.startswith("save-path: assumed that nothing outside")
    assert places == ["  main.py:7:12", "  main.py:8:12"]


def test_renaming_is_unsafe():
    assert findings(program('model.save("net")')) == [("save-path", "unsafe")]


@pytest.mark.parametrize(
    "text",
    [
        'model.save("m.h5")\nload_model("m.h5").evaluate(x)',
        'model.save("m.h5")\nm = load_model("m.h5")\nm.compile("sgd", "mse")\nm.fit(x)',
        'model.save("m.keras", save_format="keras")\nmodel.load_weights("m.keras")',
        'model.save_weights("w.weights.h5")\nmodel.load_weights("other.h5", by_name=True)',
        "def keep(image, path):\n    image.save('a.png')\n    model.save(path)",
        'tf.train.Checkpoint(model=model).save("ckpt")',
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
        ("def keep(path):\n    model.save_weights(path)", "save-path"),
        ('ModelCheckpoint("n")\ntf.saved_model.load("n")', "save-path"),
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
        'model.load_weights("runs/ckpt-2")\nmodel.save_weights("runs/ckpt-2")',
    ],
)
def test_an_old_checkpoint_in_the_project_is_still_reported_after_fixing(text, workspace):
    workspace.write({"main.py": program(text), "runs/ckpt-2.index": OLD_INDEX}).fix("--unsafe")
    assert [finding["rule"] for finding in workspace.report()["findings"]] == ["old-model-file"]


def test_weights_that_lie_in_the_project_keep_their_name():
    text = program('model.load_weights("w.h5")\nmodel.save_weights("w.h5")')
    after = fixed({"main.py": text, "w.h5": b"layer_names"}, "--unsafe")
    assert after.endswith('load_weights("w.h5")\nmodel.save("w.h5", include_optimizer=False)\n')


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
