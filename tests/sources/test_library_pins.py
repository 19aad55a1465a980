import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.requirements import Requirement
from workspace import Workspace

from codemods.api.libraries import libraries
from codemods.api.moves import rows
from codemods.verify.dependencies import new_dependencies, old_dependencies

TF = "import tensorflow as tf\n"
GELU = "import tensorflow_addons as tfa\ntfa.activations.gelu(x)\n"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("requirements.txt", "a\ntensorflow-addons==0.16.1  # gelu\r\nb\n", "a\nb\n"),
        ("requirements.txt", "tensorflow_addons\n", ""),
        ("requirement.txt", "a\ntensorflow-addons==0.6.0\n", "a\n"),
        (
            "setup.py",
            "f(install_requires=['a', 'tensorflow-addons'])",
            "f(install_requires=['a', ])",
        ),
        ("pyproject.toml", 'dependencies = [\n  "tensorflow-addons<1",\n]', "dependencies = [\n]"),
        ("Pipfile", '[packages]\ntensorflow-addons = "*"\na = "*"\n', '[packages]\na = "*"\n'),
        (
            "environment.yml",
            "dependencies:\n- a\n- tensorflow-addons=0.9\n",
            "dependencies:\n- a\n",
        ),
    ],
)
def test_addons_is_dropped_once_nothing_uses_it(name, old, new, workspace):
    workspace.write({"main.py": GELU, name: old.encode()}).fix("--update-pins")
    assert workspace.read(name) == new


@pytest.mark.parametrize(
    ("program", "old", "new"),
    [
        (GELU + "tfa.text.skip_gram_sample(x)", "tensorflow-addons==0.9", "tensorflow-addons==0.9"),
        (
            "import tensorflow_probability as tfp\ntfp.distributions",
            "tensorflow-probability==0.12",
            "tf-keras tensorflow-probability>=0.25.0",
        ),
        (TF, "tensorflow-estimator==1.14.0 Keras-Applications==1.0.8 enum34==1.1 a==1", "a==1"),
        (TF, "networkx==2.1 pytz==2017.3", "networkx==2.1 pytz==2017.3"),
        (TF, "networkx==2.1 scikit-image==0.13", "networkx>=2.8 scikit-image>=0.23.1"),
        (
            TF,
            "numpy==1.26.4 pandas==1.5.3 pytz==2017.3",
            "numpy==1.26.4 pandas==1.5.3 pytz==2017.3",
        ),
        (TF, "tensorflow>=2.5.0* a>=1.* b==1.*", "tensorflow>=2.5.0 a>=1 b==1.*"),
        (
            "import keras\nkeras.callbacks.TensorBoard()",
            "tensorflow==1.5.0 tensorflow-tensorboard==1.5.0 Werkzeug==0.14",
            "tensorboard tensorflow==2.22.0 Werkzeug>=1.0.1",
        ),
        (TF, "Pillow==5.4.1 PyYAML==3.13", "Pillow>=9.2 PyYAML>=6.0"),
        ("import torch", "Pillow==5.4.1 pandas==0.24", "Pillow==5.4.1 pandas==0.24"),
    ],
)
def test_pins_move_as_far_as_they_must(program, old, new, workspace):
    workspace.write({"main.py": program, "requirements.txt": "\n".join(old.split()) + "\n"})
    assert workspace.fix("--update-pins").read("requirements.txt").split() == new.split()


@pytest.mark.parametrize("pin", ["mediapipe==0.8.4", "gensim==3.1.0", "allennlp==0.7.1"])
def test_a_pin_that_takes_more_than_a_move_is_only_noted(pin, workspace):
    workspace.write({"main.py": TF, "requirements.txt": pin}).fix("--update-pins")
    assert workspace.read("requirements.txt") == pin
    assert [note["rule"] for note in workspace.report()["notes"]] == ["stale-pin"]


def test_the_callback_needs_tensorboard_under_compat_v1_too(workspace):
    program = "import keras\nimport tensorflow.compat.v1 as tf\nkeras.callbacks.TensorBoard(tf)"
    workspace.write({"main.py": program, "requirements.txt": "tensorflow==1.15.0\n"})
    assert "tensorboard" in workspace.fix("--update-pins").read("requirements.txt").split()


def test_verify_gives_each_side_the_libraries_of_its_time(workspace):
    workspace.write({"requirements.txt": "tensorflow-addons==0.23.0\ntensorflow-probability\n"})
    old = old_dependencies(workspace.folder, "2.15")
    assert old == ["tensorflow-addons==0.23.0", "tensorflow-probability<0.24"]
    assert new_dependencies(workspace.folder) == ["tensorflow-probability>=0.25.0", "tf-keras"]


KNOWN = [*libraries(), *rows("compiled"), *rows("requirements_of"), *rows("pins")["obsolete"]]


@settings(max_examples=20)
@given(st.lists(st.sampled_from(KNOWN), unique=True, max_size=6), st.sampled_from(["", "==0.1"]))
def test_what_is_left_is_a_list_of_requirements_with_all_the_others(names, version):
    lines = [f"{name}{version}\nother-{number}==1\n" for number, name in enumerate(names)]
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder).write({"main.py": TF, "requirements.txt": "".join(lines)})
        left = map(Requirement, workspace.fix("--update-pins").read("requirements.txt").split())
        assert sum(each.name.startswith("other-") for each in left) == len(names)
