"""The replacements for other libraries against the real ones.

Each folder of `library_probes/` is one program. It runs on an old TensorFlow with the old
libraries, and on today's after `fix`.
"""

import ast
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin
from workspace import Workspace

from codemods.api.moves import rows
from codemods.verify.proof import difference
from codemods.verify.runtimes import runtime

PROBES = Path(__file__).with_name("library_probes")
PRELUDE = """
import os, sys
sys.path.insert(0, {!r})
os.environ.update(START={!r}, PROBES={!r})
for name in [name for name in sys.modules if name.startswith("scipy")]:
    del sys.modules[name]  # TensorFlow has loaded the runtime's own.
"""
SCIENCE = ["joblib", "threadpoolctl"]
NEEDED_TODAY = ["cloudpickle", "narwhals"]
DATES = ["python-dateutil", "pytz"]
PACKAGES = {
    "estimator": ("1.15", ["pandas==1.1.5", *DATES], ["pandas==2.3.3", *DATES]),
    "canned_2": ("2.15", [], []),
    "addons": (
        "2.15",
        [
            "tensorflow-addons==0.23.0",
            "typeguard==2.13.3",
            "tensorflow-hub==0.15.0",
            "setuptools<82",
        ],
        ["tensorflow-hub==0.16.1", "tf-keras==2.22.0", "setuptools<82"],
    ),
    "scientific": (
        "1.15",
        ["scipy==1.2.1", "pillow==6.2.2", "scikit-learn==1.0.2", *SCIENCE],
        ["scipy==1.17.1", "pillow==13.0.0", "scikit-learn==1.9.1", *NEEDED_TODAY, *SCIENCE],
    ),
}
USUAL = {"addons": "", "estimator": "model_function|off_a_tpu|canned-0|borrowed_head-0"}
"""What runs without `--costly`."""


def with_packages(folder, python, packages, probes):
    """Install them apart from the runtime, which other tests share."""
    site = folder.with_name(f"{folder.name}-packages")
    target = ["--no-deps", "--python", str(python), "--target", str(site)]
    if packages:
        subprocess.run([find_uv_bin(), "pip", "install", "-q", *target, *packages], check=True)
    program = folder / "main.py"
    prelude = PRELUDE.format(str(site), str(folder.with_name("start")), probes)
    program.write_text(prelude + program.read_text())
    return folder


@pytest.mark.tensorflow
@pytest.mark.legacy
@pytest.mark.parametrize("name", PACKAGES)
def test_the_probes_give_the_numbers_of_the_old_libraries(tensorflow, name, tmp_path, request):
    probes = "" if request.config.getoption("--costly") else USUAL.get(name)
    if probes is None:
        pytest.skip("`make libraries` runs this")
    era, old_packages, new_packages = PACKAGES[name]
    before, after = (shutil.copytree(PROBES / name, tmp_path / side) for side in ("old", "new"))
    fixed = Workspace(after).run("fix", "--unsafe", "--from", era)
    assert fixed.exit_code == 0, fixed.output
    old = tensorflow(era).result(with_packages(before, runtime(era), old_packages, probes))
    new = tensorflow("today").result(with_packages(after, sys.executable, new_packages, probes))
    errors = [seen for seen in [*old.values(), *new.values()] if isinstance(seen, str)]
    differences = [difference(new[key], old[key], 2e-4, key) for key in old]
    assert old
    assert "\n".join(filter(None, errors + differences)) == ""


def test_the_probes_use_all_that_replaces_addons():
    tree = ast.parse((PROBES / "addons" / "main.py").read_bytes())
    used = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    replaced = (name for name in rows("replaced") if name.startswith("tensorflow_addons"))
    assert {name.rpartition(".")[2] for name in replaced} <= used


SCORES = """
import json

import tensorflow as tf
from tf_metrics import f1, precision, recall

labels, chosen = tf.constant([[0, 1, 1, 2, 2, 2]]), tf.constant([[1, 1, 1, 2, 2, 1]])
scores = [score(labels, chosen, 3, [1, 2]) for score in (precision, recall, f1)]
scores.append(precision(labels, chosen, 3, [1, 2], average="macro"))
scores.append(recall(labels, chosen, 3, weights=tf.constant([[1, 1, 1, 1, 1, 0]])))
with tf.Session() as session:
    session.run(tf.local_variables_initializer())
    session.run([update for _, update in scores])
    print("RESULT", json.dumps([float(session.run(value)) for value, _ in scores]))
"""


@pytest.mark.tensorflow
def test_the_scores_of_tf_metrics(workspace, tensorflow):
    scores = tensorflow("today").result(workspace.write(SCORES).fix().folder)
    assert scores == pytest.approx([4 / 6, 4 / 5, 8 / 11, (2 / 4 + 1) / 2, 4 / 5])


@pytest.mark.tensorflow
def test_a_wrapper_needs_no_scikit_learn(workspace, tensorflow):
    program = """
        import json, sys
        sys.modules["sklearn"] = None
        import numpy as np
        from tensorflow import keras
        from tensorflow.keras.wrappers.scikit_learn import KerasRegressor

        def build():
            model = keras.Sequential([keras.layers.Dense(1, kernel_initializer="ones")])
            model.compile(keras.optimizers.SGD(0.0), "mse")
            return model

        x, regressor = np.ones((2, 3)), KerasRegressor(build, verbose=0)
        regressor.fit(x, np.ones(2))
        print("RESULT", json.dumps(regressor.predict(x).tolist()))
    """
    assert tensorflow("today").result(workspace.write(program).fix().folder) == [3.0, 3.0]
