"""Which Keras the support code accepts, and the private members of it that the code leans on."""

import ast
import json
import os
import subprocess
import sys

import pytest
from uv import find_uv_bin
from workspace import findings

from codemods.api.snapshot import TODAYS_VERSIONS
from codemods.project.support_code.library import VERSION_TEST, library
from codemods.support import OLDEST_KERAS

GATE = 'import keras\n\ngate = keras.layers.Activation("hard_sigmoid")\n'
OLD = "--from", "2.4"
PRIVATE = {
    "tensor": ["_keras_history", "_keras_mask"],
    "layer": ["_get_call_context", "_inbound_nodes", "_layers", "_moments"],
    "function": ["_output_shape"],
    "model": ["_compile_loss", "_loss_tracker", "_maybe_rebuild"],
    "adam": [
        *("_apply_weight_decay", "_backend_update_step", "_get_variable_index", "_iterations"),
        *("_learning_rate", "_momentums", "_var_key", "_variables", "_velocities"),
    ],
    "rmsprop": ["_average_gradients", "_trainable_variables_indices", "_velocities"],
    "amsgrad": ["_velocity_hats"],
    "adagrad": ["_accumulators"],
    "module": ["_flatten"],
}
OWNERS = """
import json

import keras
import tensorflow as tf

tensor, module = keras.layers.Masking()(keras.Input((2, 1))), tf.Module()
layer, function = keras.layers.BatchNormalization(), keras.layers.Lambda(abs)
model = keras.Sequential([keras.Input((1,)), layer])
model.compile("sgd", "mse")
adam, adagrad = keras.optimizers.Nadam(), keras.optimizers.Adagrad()
rmsprop, amsgrad = keras.optimizers.RMSprop(centered=True), keras.optimizers.Adam(amsgrad=True)
for optimizer in (adam, rmsprop, adagrad, amsgrad):
    optimizer.build(model.trainable_variables)
members = json.load(open("members.json")).items()
gone = [name for owner, names in members for name in names if not hasattr(globals()[owner], name)]
print("RESULT", json.dumps([keras.__version__, gone]))
"""


def test_the_oldest_keras_is_the_one_that_all_tests_run_on():
    """Before today's Keras moves on alone, have the examples run on the oldest one too."""
    assert TODAYS_VERSIONS["keras"] == f"{OLDEST_KERAS}.0"
    assert str(tuple(map(int, OLDEST_KERAS.split(".")))) in library()[VERSION_TEST].text


def test_each_private_member_is_listed():
    nodes = [node for each in library().values() for node in ast.walk(ast.parse(each.text))]
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    own |= {getattr(node, "name", None) or getattr(node, "arg", None) for node in nodes}
    own |= {node.id for node in nodes if isinstance(node, ast.Name)}
    used = {node.attr for node in attributes if node.attr[0] == "_" != node.attr[1]}
    namedtuples = {"_replace", "_fields", "_asdict"}
    assert used - own - namedtuples <= {name for names in PRIVATE.values() for name in names}


@pytest.mark.tensorflow
def test_keras_has_each_private_member(workspace, tensorflow):
    workspace.write({"main.py": OWNERS, "members.json": json.dumps(PRIVATE)})
    assert tensorflow("today").result(workspace.folder) == [TODAYS_VERSIONS["keras"], []]


@pytest.mark.tensorflow
@pytest.mark.legacy
def test_an_older_keras_is_refused_by_name(workspace, tmp_path):
    target = ["--no-deps", "--python", sys.executable, "--target", str(tmp_path / "keras")]
    subprocess.run([find_uv_bin(), "pip", "install", "-q", *target, "keras==3.15.1"], check=True)
    done = subprocess.run(
        [sys.executable, "main.py"],
        cwd=workspace.write(GATE).fix(*OLD).folder,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "keras")},
        capture_output=True,
        text=True,
    )
    assert "ImportError: tf_legacy needs Keras 3.16 or later, not 3.15.1" in done.stderr


def test_support_code_that_does_without_keras_has_no_such_test(workspace):
    workspace.write("import tensorflow as tf\ntf.layers.flatten(tf.placeholder('float', [1, 2]))")
    assert VERSION_TEST not in workspace.fix().read("tf_legacy.py")


@pytest.mark.parametrize(
    ("name", "pin", "kind", "raised"),
    [
        ("requirements.txt", "keras==3.12.4", "findings", "keras==3.16.0"),
        ("requirements/base.txt", "Keras>=3,<3.15", "findings", "Keras>=3.16"),
        (
            "environment.yml",
            "dependencies:\n- keras=3.13",
            "findings",
            "dependencies:\n- keras=3.16.0",
        ),
        ("requirements.txt", "keras>=3.12,<4", "notes", "keras>=3.16,<4"),
    ],
)
def test_a_pin_that_allows_an_older_one_is_reported_and_moved(workspace, name, pin, kind, raised):
    report = workspace.write({"main.py": GATE, name: f"{pin}\n"}).fix(*OLD).report(*OLD)
    assert [(entry["rule"], entry["path"]) for entry in report[kind]] == [("old-keras", name)]
    assert workspace.run("fix", "--update-pins", *OLD).exit_code == 0
    assert workspace.read(name) == f"{raised}\n"


@pytest.mark.parametrize(
    ("pin", "notes"),
    [("==3.12.4", ["old-keras"]), (">=3", []), ("==3.16.0", []), ("==2.4.3", ["stale-pin"])],
)
def test_without_support_code_it_is_at_most_a_note(pin, notes):
    files = {"main.py": "import keras\n", "requirements.txt": f"keras{pin}\n"}
    assert findings(files) == []
    assert [rule for rule, _ in findings(files, kind="notes")] == notes
