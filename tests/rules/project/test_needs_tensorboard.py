import json

import pytest
from workspace import findings

SCALAR = "import tensorflow as tf\ntf.summary.scalar('a', 1, step=0)\ntf.summary.text('b', 'c', 0)"
FOUND = [("needs-tensorboard", None)]
TODAY = "--from", "2.22"


@pytest.mark.parametrize(
    "program",
    [
        SCALAR,
        "from tensorflow.summary import histogram as h\nh('a', [1], step=0)",
        "import tensorflow.compat.v2 as tf\nwrite = tf.summary.image",
        "import keras\nboard = keras.callbacks.TensorBoard('logs')",
        "from tensorflow.keras.callbacks import TensorBoard\nclass Board(TensorBoard): pass",
    ],
)
def test_a_file_that_needs_it_is_reported_once(program):
    assert findings(program, *TODAY) == FOUND


@pytest.mark.parametrize(
    "program",
    [
        "import tensorflow as tf\ntf.compat.v1.summary.scalar('a', 1)",
        "import tensorflow as tf\ntf.summary.write('a', 1, step=0)",
        "from keras.callbacks import TensorBoard",
        f"from tensorboard.plugins import projector\n{SCALAR}",
    ],
)
def test_other_code_is_not(program):
    assert findings(program, *TODAY) == []


def test_the_summaries_of_tensorflow_1_do_without_it():
    program = "import tensorflow as tf\ntf.Session().run(tf.summary.scalar('a', 1))"
    assert FOUND[0] not in findings(program)


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("requirements.txt", "TensorBoard>=2.20", []),
        ("requirements.txt", "tensorflow==2.15.1", []),
        ("setup.py", "setup(install_requires=['tensorboard'])", []),
        ("environment.yml", "dependencies:\n  - tensorboard", []),
        ("requirements.txt", "tensorflow>=2.4\n# tensorboard\ntensorboardX", FOUND),
        ("requirements.txt", "tensorflow==2.22.1", FOUND),
    ],
)
def test_a_dependency_file_settles_it(name, text, found):
    assert findings({"main.py": SCALAR, name: text}, *TODAY) == found


@pytest.mark.parametrize(("line", "found"), [("%pip install tensorboard", []), ("!ls", FOUND)])
def test_a_notebook_may_install_it(line, found):
    cells = [{"cell_type": "code", "metadata": {}, "source": code} for code in (line, SCALAR)]
    notebook = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})
    assert findings({"a.ipynb": notebook}, *TODAY) == found


def test_updating_the_pins_settles_it_in_the_same_run(workspace):
    workspace.write({"main.py": SCALAR, "requirements.txt": "tensorflow==2.22.0\n"})
    assert workspace.run("fix", "--update-pins").exit_code == 0
    assert workspace.read("requirements.txt") == "tensorboard\ntensorflow==2.22.0\n"
