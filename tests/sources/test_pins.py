import tempfile
from importlib.metadata import distributions, requires

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from workspace import Workspace

from codemods.api.moves import rows

PROGRAM = {"main.py": "import tensorflow as tf\n"}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("requirements.txt", "TensorFlow-GPU == 2.4.1  # x\r\n", "tensorflow ==2.22.0  # x\r\n"),
        ("requirements/base.txt", "tensorflow>=2.4,<2.5\nsix==1.16", "tensorflow>=2.22\nsix==1.16"),
        ("setup.py", "setup(x=['tensorflow~=2.4.0'])", "setup(x=['tensorflow>=2.22'])"),
        ("setup.cfg", "a =\n  tensorflow==2.4.*\n", "a =\n  tensorflow==2.22.0\n"),
        ("pyproject.toml", 'x = ["tensorflow[a]==2.4"]', 'x = ["tensorflow[a]==2.22.0"]'),
        (
            "pyproject.toml",
            'tensorflow = { version = "~2.4" }',
            'tensorflow = { version = "==2.22.0" }',
        ),
        ("Pipfile", 'tensorflow = "==2.4.4"', 'tensorflow = "==2.22.0"'),
        ("environment.yml", "- tensorflow-gpu=2.4.1=h_0\n", "- tensorflow=2.22.0\n"),
        (
            "requirements.txt",
            "tensorflow==2.4\nh5py<3\n",
            "tensorflow==2.22.0\nh5py>=3.11.0,<3.15.0\n",
        ),
    ],
)
def test_pins_tell_the_era_are_noted_and_move(workspace, name, old, new):
    workspace.write(PROGRAM | {name: old.encode()})
    checked = workspace.run("check")
    assert (checked.exit_code, "Written for TensorFlow 2.4," in checked.stdout) == (0, True)
    assert {note["rule"] for note in workspace.report()["notes"]} == {"stale-pin"}
    assert workspace.fix().read(name) == old
    assert workspace.fix("--update-pins").read(name) == new
    assert workspace.report()["notes"] == []


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_requirements_keep_their_encoding(workspace, encoding):
    workspace.write(PROGRAM | {"requirements.txt": "keras==2.2.4 # é\r\n".encode(encoding)})
    data = (workspace.fix("--update-pins").folder / "requirements.txt").read_bytes()
    assert data == "keras==3.16.0 # é\r\n".encode(encoding)


def test_tensorboard_is_added_where_summaries_need_it(workspace):
    program = "import tensorflow as tf\ntf.summary.scalar('a', 1, step=0)"
    workspace.write({"main.py": program, "requirements.txt": "tensorflow==2.15.1\n"})
    assert (
        workspace.fix("--update-pins").read("requirements.txt")
        == "tensorboard\ntensorflow==2.22.0\n"
    )


@given(
    st.sampled_from(["requirements.txt", "Pipfile", "environment.yml"]),
    st.lists(
        st.sampled_from([*"=<>~!^*,.-\"' \n#0129x", "tensorflow", "keras", "h5py", "==", "1."])
    ),
)
def test_no_dependency_file_crashes_tfmod(name, pieces):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder).write(PROGRAM | {name: "".join(pieces).encode()})
        assert workspace.run("fix", "--update-pins").exit_code == 0


@pytest.mark.tensorflow
def test_the_table_of_requirements_is_tensorflows_own():
    [name] = {d.name for d in distributions()} & {"tensorflow", "tensorflow_cpu", "tensorflow-cpu"}
    real = {r.name.replace("_", "-"): r.specifier for r in map(Requirement, requires(name))}
    assert {
        package: SpecifierSet(versions) for package, versions in rows("requirements").items()
    }.items() <= real.items()
