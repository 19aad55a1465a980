"""`tfmod verify` as a user meets it, on real TensorFlow."""

import json
import re
import zipfile

import pytest

from codemods.examples import files_in

pytestmark = pytest.mark.legacy

TRAIN = ("--", "python", "train.py")
GATE = """\
import numpy as np
from tensorflow import keras

gate = keras.layers.Dense(2, activation="hard_sigmoid", name="gate")
gate(np.random.randn(4, 3).astype("float32"))
"""
PLAIN = GATE.replace("hard_sigmoid", "tanh")
TREES = ("--before", "old", "--after", "new")


def trees(workspace, old, new):
    workspace.write({"old/train.py": old, "new/train.py": new})


def test_the_project_is_compared_with_a_migrated_copy_and_stays_as_it_was(workspace, verify):
    writing = GATE + 'open("log.txt", "w").write("new")\n'
    workspace.write({"train.py": writing, "log.txt": "old"})
    before = files_in(workspace.folder)
    result = verify("--from", "2.15", *TRAIN)
    assert result.exit_code == 0, result.output
    assert "1 forward call, 2 weights" in result.stdout
    assert files_in(workspace.folder) == before


def test_json_and_html_name_the_layer_and_its_line(workspace, verify):
    trees(workspace, GATE, GATE)
    result = verify(*TREES, "--format", "json", "--html", "page.html", *TRAIN)
    report = json.loads(result.stdout)
    first = report["first_difference"]
    assert (result.exit_code, report["verdict"]) == (1, "differs")
    assert (first["subject"], first["name"], first["line"]) == ("layer", "gate", "train.py:4")
    page = workspace.read("page.html")
    assert 'class="beyond"' in page
    assert "activation=&#34;hard_sigmoid&#34;" in page


def test_a_wider_tolerance_is_used(workspace, verify):
    trees(workspace, GATE, GATE)
    assert verify(*TREES, "--atol", "0.5", *TRAIN).exit_code == 0


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        ("import tensorflow", "import tensorflow", 2, "nothing was compared"),
        (PLAIN + "1 / 0", PLAIN, 2, "nothing to compare. The migrated program now runs"),
        (PLAIN, PLAIN + "keras.layers.Dense(2, size=3)", 1, "train.py:6: keras.layers.Dense(2, s"),
        (PLAIN, PLAIN + "keras.layers.Lambda(lambda x: gate(x))(np.eye(5))", 1, "new side fails"),
        (PLAIN, PLAIN.replace("2, act", "2, use_bias=False, act"), 2, "gate/bias, of shape (2,)"),
        (PLAIN + "gate(np.eye(3))", PLAIN, 2, "train.py:6: the new side has nothing"),
        (PLAIN, PLAIN.replace('32"))', '32") / 2)'), 1, "first in input 1"),
        (*[PLAIN.replace("randn(4, 3)", "randn(4, 3).__add__(np.nan)")] * 2, 2, "NaN"),
        (
            PLAIN + "gate.set_weights([np.eye(3, 2), np.ones(2)])\ngate(np.eye(3))",
            PLAIN + "gate(np.eye(3))",
            1,
            "the update of gate/kernel",
        ),
    ],
    ids=[
        "no model",
        "old fails",
        "new fails",
        "inner layer",
        "weight",
        "call",
        "data",
        "NaN",
        "not loaded",
    ],
)
def test_it_never_says_same_without_proof(workspace, verify, old, new, status, words):
    trees(workspace, old, new)
    result = verify(*TREES, *TRAIN)
    assert result.exit_code == status, result.output
    assert words in result.stdout


def test_data_that_differs_by_chance_is_put_in(workspace, verify):
    random = "import os\n" + PLAIN.replace(
        "random.randn(4, 3)", "array([[*os.urandom(8)]]).dot(0.01)"
    )
    trees(workspace, random, random)
    result = verify(*TREES, *TRAIN)
    assert result.exit_code == 0, result.output
    assert "the data differs by chance" in result.stdout


def test_a_port_may_add_a_tf_function(workspace, verify):
    compiled = PLAIN.replace("gate(np", "tf.function(lambda x: gate(x))(np")
    trees(workspace, PLAIN, "import tensorflow as tf\n" + compiled)
    result = verify(*TREES, *TRAIN)
    assert result.exit_code == 0, result.output
    assert "run as plain Python" in result.stdout


def test_a_recording_stands_in_for_the_old_side(workspace, verify):
    workspace.write({"train.py": GATE})
    assert verify("--record", "old.zip", *TRAIN).exit_code == 0
    with zipfile.ZipFile(workspace.folder / "old.zip") as archive:
        assert archive.read("format") == b"tfmod recording 2\n"
    assert verify("--against", "old.zip", *TRAIN).exit_code == 1
    workspace.fix("--from", "2.15")
    assert verify("--against", "old.zip", *TRAIN).exit_code == 0


def test_fix_writes_only_if_the_proof_holds(workspace, verify):
    workspace.write({"train.py": GATE, "requirements.txt": "tensorflow==2.15.1"})
    result = verify("train.py", "--ignore", "hard-sigmoid", "--verify", *TRAIN, command="fix")
    assert (result.exit_code, workspace.read("train.py")) == (1, GATE)
    assert "Nothing was written" in result.stdout
    assert verify("train.py", "--verify", *TRAIN, command="fix").exit_code == 0
    assert workspace.read("train.py") != GATE


def test_a_difference_in_a_notebook_is_placed_in_its_cell(workspace, verify):
    cells = [{"cell_type": "code", "source": code} for code in ("!ls", "\n" + GATE)]
    notebook = json.dumps({"cells": cells, "nbformat": 4})
    workspace.write({"old/a.ipynb": notebook, "new/a.ipynb": notebook})
    result = verify(*TREES, "--", "a.ipynb")
    assert result.exit_code == 1, result.output
    assert "a.ipynb#cell2:5: the output of layer gate" in result.stdout


def test_the_examples_of_one_rule_are_proved(verify):
    result = verify("--examples", "bare-metrics")
    assert result.exit_code == 0
    assert "ok    bare-metrics/string" in result.stdout


def test_edits_that_never_ran_are_listed_and_alone_prove_nothing(workspace, verify):
    old = PLAIN + "def later():\n    return 1\n"
    trees(workspace, old, old.replace("return 1", "return 2"))
    result = verify(*TREES, *TRAIN)
    assert result.exit_code == 2, result.output
    assert "Edits that never ran:\n  train.py:7\n" in result.stdout


def test_a_crash_is_shown_with_the_finding_on_its_line(workspace, verify):
    trees(workspace, *[PLAIN + "keras.optimizers.SGD(\n    lr=0.1)"] * 2)
    text = verify(*TREES, "--from", "2.4", *TRAIN).stdout
    assert "The new side failed:\n  ValueError: " in text
    assert re.search(r"at train.py:6: keras.optimizers.SGD\(\n +[a-z-]+: .*learning_rate", text), (
        text
    )


def test_a_model_in_a_child_process_is_compared(workspace, verify):
    parent = PLAIN + "import os, sys\nos.system(f'{sys.executable} child.py')"
    trees(workspace, parent, parent)
    workspace.write({"old/child.py": GATE, "new/child.py": GATE})
    assert "child.py:4: the output of layer gate" in verify(*TREES, *TRAIN).stdout


def test_a_value_from_a_file_is_reported_and_fixed_once_a_run_has_shown_it(workspace, verify):
    program = "import json\n" + GATE.replace('"hard_sigmoid"', 'json.load(open("c.json"))["gate"]')
    workspace.write({"train.py": program, "c.json": '{"gate": "hard_sigmoid"}'})
    assert workspace.report("--from", "2.15")["findings"] == []
    verify("--record", "old.zip", *TRAIN)
    found = workspace.report("--from", "2.15", "--observed", "old.zip")["findings"]
    assert [(f["rule"], f["line"], f["fix"]) for f in found] == [("hard-sigmoid", 5, "unsafe")]
    result = verify("--from", "2.15", "--unsafe", "--verify", *TRAIN, command="fix")
    assert result.exit_code == 0, result.output
    assert "keras2_activation(json.load(" in workspace.read("train.py")


def test_the_keras_named_is_the_one_whose_layers_the_program_makes(workspace, verify):
    trees(workspace, f"import keras as unused\n{PLAIN}", PLAIN)
    result = verify(*TREES, *TRAIN, legacy="1.15")
    assert "old: TensorFlow 1.15.0 with Keras 2.2.4-tf\n" in result.stdout


def test_a_random_layer_that_goes_to_support_code_is_still_switched_off(workspace, verify):
    program = """\
import numpy as np
from tensorflow import keras

images = np.random.rand(2, 8, 8, 3).astype("float32")
keras.Sequential([keras.layers.RandomCrop(4, 4), keras.layers.Dense(1)])(images, training=True)
keras.layers.RandomCrop(4, 4)(images)
"""
    workspace.write({"train.py": program})
    result = verify("--from", "2.15", *TRAIN)
    assert result.exit_code == 0, result.output
    assert "RandomCrop layers were switched off" in result.stdout


def test_a_port_that_is_stopped_early_is_not_said_to_run(workspace, verify):
    looping = PLAIN + "while True:\n    gate(np.random.randn(4, 3))\n"
    trees(workspace, PLAIN + "raise ValueError\n", looping)
    result = verify(*TREES, *TRAIN)
    assert result.exit_code == 2
    assert "The migrated program runs as far as it was followed." in result.stdout
