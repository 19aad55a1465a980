"""A check that reuses earlier answers, or that works in batches, says what a cold one says."""

import sys
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace import Workspace

from codemods.engine import batches, survey

# Each file is a row of slots, and each slot has versions that bear on the findings of other files.
SLOTS = {
    "settings.py": [
        ["", "# About this file.\n\n", "import tensorflow as tf", "import numpy as tf"],
        ["ACTIVATION = 'relu'", "ACTIVATION = 'hard_sigmoid'", "ACTIVATION = pick()", ""],
        ["OPTIONS = {'time_major': False}", "OPTIONS = {'time_major': True}", "OPTIONS = {}"],
        ["", "OPTIONS.update(time_major=True)", "ACTIVATION = 'tanh'", "tf.gone = 1"],
        ["def pick():\n    return 'relu'", "def pick():\n    return 'hard_sigmoid'", ""],
        ["def name():\n    return ACTIVATION", "def name():\n    return pick()"],
    ],
    "layers.py": [
        ["import tensorflow as tf", "import tensorflow.compat.v1 as tf", "from settings import *"],
        ["import settings", "import other as settings"],
        ["class Base(tf.keras.layers.Layer):\n    pass", "class Base:\n    pass"],
        [
            "class Gate(Base):\n    def build(self, shape):\n        self.w = self.add_weight('w')",
            "class Gate(Base):\n    def build(self, shape):\n        self.w = 1",
        ],
        [
            "def dense(how):\n    return tf.keras.layers.Dense(1, activation=how)",
            "def dense(how=None):\n    return tf.keras.layers.Dense(1, settings.name())",
        ],
        ["def rnn():\n    return tf.keras.layers.LSTM(1, **settings.OPTIONS)", ""],
        ["def size(w):\n    return w.get_shape()", "def size(w):\n    return 1"],
        ["", "def feed():\n    return tf.placeholder('float32')"],
    ],
    "main.py": [
        ["import tensorflow as tf\nimport layers, settings", "import tensorflow as tf, layers"],
        ["", "\n\n", "tf.compat.v1.disable_v2_behavior()", "tf.log(1)", "tf.gone"],
        [
            "def model():\n    return layers.dense('relu')",
            "def model():\n    return layers.dense('hard_sigmoid')",
            "def model():\n    return layers.dense(settings.ACTIVATION)",
            "def model(:",
        ],
        ["def look():\n    return layers.size(layers.Gate().w)", "def look():\n    return 0"],
        ["", "def train(x):\n    tf.keras.Sequential().fit(x, epochs=1)"],
        ["", "tf.compat.v1.Session().run(layers.feed())"],
    ],
    "other.py": [["", "import tensorflow as tf\ntf.nn.dropout(1, 0.1)", "def name():\n    pass"]],
    "apart/tool.py": [
        ["import keras", "import tensorflow.compat.v1 as tf\ntf.placeholder(1)"],
        ["", "keras.models.load_model('net')", "keras.Sequential().save('net')"],
    ],
    "requirements.txt": [["tensorflow==2.4", "tensorflow==1.15", "", "tensorflow==2.22.0"]],
}
PLACES = [(name, slot) for name, slots in SLOTS.items() for slot in range(len(slots))]
EDITS = [(name, slot, text) for name, slot in PLACES for text in SLOTS[name][slot]]
FULL = ("check", "--format", "json", "--undecided")


def write(workspace, chosen):
    parts = {name: [chosen[name, slot] for slot in range(len(SLOTS[name]))] for name in SLOTS}
    return workspace.write(
        {name: "\n".join([*texts, ""]).encode() for name, texts in parts.items()}
    )


def choices():
    return st.fixed_dictionaries({(n, slot): st.sampled_from(SLOTS[n][slot]) for n, slot in PLACES})


@settings(max_examples=30)
@given(choices(), st.lists(st.sampled_from(EDITS), min_size=5, max_size=5), st.integers(0, 3))
@pytest.mark.filterwarnings("ignore:.*fork")
def test_after_random_edits_the_result_is_that_of_a_cold_check(chosen, edits, workers):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        workspace = write(Workspace(folder), chosen)
        cold = workspace.run(*FULL, "--no-cache").output
        if workers:
            patch.setattr(batches, "BATCH_SIZE", 1)
            patch.setattr(
                batches, "workers_for", lambda _: workers if sys.platform == "linux" else 1
            )
        assert workspace.run(*FULL).output == cold
        patch.undo()
        for name, slot, text in edits:
            chosen[name, slot] = text
            write(workspace, chosen)
            assert workspace.run(*FULL).output == workspace.run(*FULL, "--no-cache").output


@pytest.fixture
def checked(monkeypatch):
    """The names of the files that the rules are run on."""
    names, checks_of = [], survey.checks_of
    monkeypatch.setattr(survey, "checks_of", lambda m: names.append(m.path.name) or checks_of(m))
    return names


HELPERS = "import keras\n\ndef name():\n    return {!r}\n\ndef other():\n    return {!r}\n"
USER = "import keras, helpers\nkeras.layers.Dense(1, helpers.name())\n"


@pytest.mark.parametrize(
    ("text", "again"),
    [
        (HELPERS.format("relu", "b"), ["helpers.py"]),
        ("# A comment moves every line.\n" + HELPERS.format("relu", "a"), ["helpers.py"]),
        (HELPERS.format("tanh", "a"), ["helpers.py", "user.py"]),
    ],
)
def test_a_file_is_checked_again_only_if_it_saw_what_was_edited(workspace, checked, text, again):
    files = {"helpers.py": HELPERS.format("relu", "a"), "user.py": USER, "idle.py": "import user"}
    workspace.write(files).report("--from", "2.4")
    checked.clear()
    workspace.write({"helpers.py": text}).report("--from", "2.4")
    assert sorted(checked) == again


def test_batches_leave_the_real_check_nothing_to_do(workspace, checked, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SIZE", 1)
    monkeypatch.setattr(batches, "workers_for", lambda _: 1)
    files = {f"m{n}.py": "import tensorflow as tf\ntf.log(1)" for n in range(3)}
    assert len(workspace.write(files).report()["findings"]) == 3
    assert checked == list(files)


def test_a_new_library_name_leaves_the_other_files_alone(workspace, checked):
    text = "import tensorflow as tf, base\nx = tf.layers.dense(tf.abs(1), 1)\nf(x)(x)\n"
    files = {"base.py": "", "a.py": text, "b.py": text}
    workspace.write(files).report("--from", "1.15")
    checked.clear()
    workspace.write({"b.py": text + "tf.math.zeta(x, 2)\n"}).report("--from", "1.15")
    assert checked == ["b.py"]


def test_trees_that_are_freed_between_groups_change_no_answer(workspace, monkeypatch):
    text = "import keras, tensorflow.compat.v1 as tf\ntf.log(1)\nkeras.layers.RandomContrast(0.1)"
    workspace.write({f"m{n}.py": text for n in range(3)})
    expected = workspace.run(*FULL, "--no-cache", "--from", "2.15").output
    monkeypatch.setattr(batches, "BATCH_SIZE", 1)
    assert workspace.run(*FULL, "--no-cache", "--from", "2.15").output == expected
    assert expected.count("small-drift") == 1
