import json
import tempfile
from importlib.metadata import distributions, requires

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from workspace import Workspace, source

from codemods.api.moves import rows

PROGRAM = {"main.py": "import tensorflow as tf\n"}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("requirements.txt", "TensorFlow-GPU == 2.4.1  # x\r\n", "tensorflow ==2.22.0  # x\r\n"),
        ("requirements/base.txt", "tensorflow>=2.4,<2.5\nsix==1.16", "tensorflow>=2.22\nsix==1.16"),
        (
            "setup.py",
            "f(tests_require=['tensorflow~=2.4.0'])",
            "f(tests_require=['tensorflow>=2.22'])",
        ),
        (
            "setup.cfg",
            "install_requires =\n  tensorflow==2.4.*\n",
            "install_requires =\n  tensorflow==2.22.0\n",
        ),
        (
            "pyproject.toml",
            'dependencies = ["tensorflow[a]==2.4"]',
            'dependencies = ["tensorflow[a]==2.22.0"]',
        ),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\ntensorflow = { version = "~2.4" }',
            '[tool.poetry.dependencies]\ntensorflow = { version = "==2.22.0" }',
        ),
        ("Pipfile", '[packages]\ntensorflow = "==2.4.4"', '[packages]\ntensorflow = "==2.22.0"'),
        (
            "environment.yml",
            "dependencies:\n- tensorflow-gpu=2.4.1=h_0\n",
            "dependencies:\n- tensorflow=2.22.0\n",
        ),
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


def updated(workspace, name, text):
    return workspace.write(PROGRAM | {name: text}).fix("--update-pins").read(name)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((pin, pin) for pin in ("==2.22.1", ">=2.23", "~=2.24.0", "==2.23.0rc1", "==3.*")),
        *((f"=={old}", "==2.22.0") for old in ("2.0.0-beta1", "2.0.0b1", "2.22.0-rc.0")),
        ("==1.15.5+nv21.3 ; os_name == 'posix'", "==2.22.0 ; os_name == 'posix'"),
        (">=1.4.0-rc0,<2.0.0-alpha0", ">=2.22"),
        ("-gpu==2.23.1", "==2.23.1"),
        ("-gpu", ">=2.22"),
    ],
)
def test_a_pin_moves_whole_and_only_forwards(workspace, old, new):
    assert updated(workspace, "requirements.txt", f"tensorflow{old}\n") == f"tensorflow{new}\n"


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("requirements.txt", "h5py==3.15.1\n", "that older version"),
        ("requirements.txt", "tensorflow==1.15.0 \\\n    --hash=sha256:00\n", "hashes again"),
        ("Pipfile", '[packages]\ntensorflow = "*"\n"tensorflow-gpu" = "*"\n', "one entry"),
        ("setup.py", "setup(install_requires=pick('tensorflow<2'))\n", "if this is a requirement"),
    ],
)
def test_a_pin_that_cannot_be_moved_safely_is_left_with_advice(workspace, name, text, advice):
    assert updated(workspace, name, text) == text
    [note] = workspace.report()["notes"]
    assert advice in note["message"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "setup.py",
            """
            "Needs tensorflow==1.15 to run."
            LOOK_FOR = ["tensorflow-gpu"]
            NEEDS = ["PIN"] + (["PIN"] if "tensorflow-gpu" in installed else [])
            NEEDS.append("PIN")
            NEEDS += ["tensorflow-gpu" + version]
            def more():
                print("tensorflow-gpu")
                return {"tensorflow-gpu": "six".split(), "all": ["PIN"]}
            options = {"tests_require": ["PIN"]}
            setup(install_requires=NEEDS, extras_require=more(), keywords=LOOK_FOR, **options)
            """,
        ),
        (
            "pyproject.toml",
            """
            [project]
            description = "tensorflow==1.15"
            keywords = ["tensorflow-gpu"]
            dependencies = [
              "six", "PIN",
            ]
            [project.optional-dependencies]
            "tensorflow-gpu" = ["PIN"]
            [tool.other]
            requests = "1"
            """,
        ),
        (
            "setup.cfg",
            """
            [metadata]
            keywords = tensorflow-gpu
            [options]
            install_requires = PIN
            [options.extras_require]
            gpu =
                PIN
            """,
        ),
        ("environment.yml", "name: tensorflow-gpu\ndependencies:\n  - pip:\n    - PIN\n"),
        ("requirements.txt", "PIN\nsix; extra == 'tensorflow-gpu'\nnumpy<1.17 was needed once\n"),
    ],
)
def test_only_requirements_are_edited(workspace, name, text):
    old, new = (text.replace("PIN", f"tensorflow=={version}") for version in ("1.15", "2.22.0"))
    assert updated(workspace, name, old) == source(new)


def test_a_notebook_keeps_its_blocks_and_strings(workspace):
    def notebook(magic, version):
        code = f"try:\n  {magic}\nexcept Exception:\n  pass\nimport tensorflow\n"
        code += f"!pip install tensorflow=={version} # not keras==2.0\n"
        code += "'" * 3 + "\npip install tensorflow==1.15\n" + "'" * 3
        return json.dumps({"cells": [{"cell_type": "code", "source": code}]})

    old, new = notebook("%tensorflow_version 1.x", "1.15"), notebook("pass", "2.22.0")
    assert updated(workspace, "n.ipynb", old) == new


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
        st.sampled_from(
            [*"=<>~!^*,.-\"' \n#0129x", "tensorflow", "keras", "h5py", "==", "1.", "-gpu"]
        )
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
