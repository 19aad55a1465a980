"""The support code for graphs against the real TensorFlow 1.15.

`graph_probes/` is one TensorFlow 1 program. It runs on 1.15 as it is, and on today's after `fix`.
"""

import ast
import shutil
from pathlib import Path

import pytest
from workspace import Workspace

from codemods.api.carried import Piece, definitions_in
from codemods.api.moves import rows
from codemods.api.snapshot import TF1_15

PROBES = Path(__file__).with_name("graph_probes")
FILES = sorted(path.name for path in PROBES.glob("*_probes.py"))
CARRIED = rows("carried")


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    folder = shutil.copytree(PROBES, tmp_path_factory.mktemp("probes") / "project")
    # The support code has the old hard sigmoid itself, which a probe is there to show.
    result = Workspace(folder).run("fix", "--from", "1.15", "--ignore", "hard-sigmoid")
    assert result.exit_code == 0, result.output
    return folder


def agree(old, new):
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(agree, old, new))
    return (
        abs(old - new) <= 2e-5 + 1e-4 * abs(old) if type(old) is type(new) is float else old == new
    )


@pytest.mark.tensorflow
@pytest.mark.legacy
@pytest.mark.parametrize("probes", FILES)
def test_the_probes_give_the_names_and_numbers_of_1_15(tensorflow, migrated, probes, tmp_path):
    others = shutil.ignore_patterns(*(name for name in FILES if name != probes))
    old, new = (
        tensorflow(era).result(shutil.copytree(folder, tmp_path / era, ignore=others))
        for era, folder in [("1.15", PROBES), ("today", migrated)]
    )
    assert old
    assert old.keys() == new.keys()
    assert {
        label: seen["error"] for label, seen in [*old.items(), *new.items()] if "error" in seen
    } == {}
    differences = {
        f"{label}: {aspect}": (value, new[label][aspect])
        for label, seen in old.items()
        for aspect, value in seen.items()
        if not agree(value, new[label][aspect])
    }
    assert differences == {}


def test_the_probes_use_every_piece(migrated, workspace):
    estimators = PROBES.with_name("library_probes") / "estimator" / "main.py"
    workspace.write({"main.py": estimators.read_bytes()}).run("fix", "--from", "1.15")
    callers = [path for path in migrated.glob("*.py") if path.name != "tf_legacy.py"]
    callers.append(workspace.folder / "main.py")
    nodes = [node for path in callers for node in ast.walk(ast.parse(path.read_bytes()))]
    named = {getattr(node, "attr", None) or getattr(node, "id", None) for node in nodes}
    assert {name.rpartition(".")[2] for name in CARRIED.values()} - named == set()


@pytest.mark.parametrize("old_name", [name for name in CARRIED if TF1_15.get(name)])
def test_a_piece_keeps_the_order_and_the_defaults_of_its_parameters(old_name):
    old, new = TF1_15.get(old_name).signature, Piece(CARRIED[old_name]).signature
    if old is None or new is None or not old.positional:
        return
    assert new.positional == old.positional[: len(new.positional)]
    for name in old.defaults.keys() & new.defaults.keys():
        before, after = old.defaults[name], new.defaults[name]
        if isinstance(before, ast.Constant) and isinstance(after, ast.Constant):
            is_channels_last = name == "data_format" and after.value in (None, "channels_last")
            # These differed between releases, so the piece settles them when it is called.
            is_settled_later = name == "loss_reduction" or name.startswith("save_checkpoints_")
            assert before.value in (..., after.value) or is_channels_last or is_settled_later, name


def test_a_project_gets_only_what_it_needs(workspace):
    workspace.write(
        "import tensorflow as tf\ny = tf.layers.dense(tf.placeholder('float', [1, 2]), 3)\n"
    )
    copied = definitions_in(ast.parse(workspace.fix().read("tf_legacy.py")).body)
    assert list(copied) == ["layer_scope", "layer_weight", "layer_output", "dense"]
