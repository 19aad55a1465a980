"""What happens round the program: copies, processes and files. None of it needs TensorFlow."""

import json
import sys
import zipfile

import pytest

from codemods.examples import files_in

PYTHONS = ("--legacy-python", sys.executable, "--python", sys.executable)
if sys.platform != "linux":
    PYTHONS += ("--unguarded",)
TRAIN = ("--", "python", "train.py")


def test_data_beside_the_project_is_there_and_never_written(workspace, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/rows.csv").write_text("1")
    program = """
        assert open("../data/rows.csv").read() == "1"
        open("../data/rows.csv", "w").write("2")
    """
    result = workspace.write({"train.py": program}).run("verify", *PYTHONS, *TRAIN)
    assert "nothing was compared" in result.stdout, result.output
    assert (tmp_path / "data/rows.csv").read_text() == "1"


def test_a_full_path_in_the_command_leads_into_the_copy(workspace):
    workspace.write({"train.py": "open(__file__ + '.log', 'w')"})
    result = workspace.run("verify", *PYTHONS, "--", "python", str(workspace.folder / "train.py"))
    assert "nothing was compared" in result.stdout
    assert list(files_in(workspace.folder)) == ["train.py"]


@pytest.mark.parametrize("words", [(), ("--record", "old.zip"), ("--format", "json")])
def test_the_programs_escape_characters_do_not_reach_the_terminal(workspace, words):
    workspace.write({"train.py": "raise ValueError('\x1b]0;title\x07\x9b2J\\r')"})
    output = workspace.run("verify", *PYTHONS, *words, *TRAIN).output
    assert "]0;title" in output
    assert output.replace("\n", "").isprintable()


def test_a_run_that_takes_too_long_proves_nothing(workspace):
    workspace.write({"train.py": "import time; time.sleep(999)"})
    result = workspace.run("verify", *PYTHONS, "--timeout", "0.3", *TRAIN)
    assert result.exit_code == 2
    assert "still running after 0.3 s" in result.stdout


@pytest.mark.parametrize(
    ("body", "status", "words"), [("pass", 0, "2 tests, passing"), ("1 / 0", 1, "test_it::test_b")]
)
def test_tests_that_passed_there_must_pass_here(workspace, body, status, words):
    tests = "def test_a(): pass\ndef test_b(): {}\ndef test_never(): assert False\n"
    workspace.write({"old/test_it.py": tests.format("pass"), "new/test_it.py": tests.format(body)})
    trees = ("--before", "old", "--after", "new")
    result = workspace.run("verify", *PYTHONS, *trees, "--", "pytest", "-p", "no:hypothesispytest")
    assert result.exit_code == status, result.output
    assert words in result.stdout
    assert "1 of 3 tests did not pass on the old side" in result.stdout


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"format": "tfmod recording 99"}, "has format 99"),
        ({"format": "tfmod recording 1"}, "not a whole tfmod recording"),
        ({"format": "tfmod recording 1", "events.jsonl": '["step", {}]\n'}, "not a whole"),
        ({"other": ""}, "not a whole tfmod recording"),
    ],
)
def test_a_bad_recording_is_refused(workspace, members, words):
    with zipfile.ZipFile(workspace.folder / "old.zip", "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    result = workspace.run("verify", *PYTHONS, "--against", "old.zip", *TRAIN)
    assert result.exit_code == 2
    assert words in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["verify"], "name the command"),
        (["verify", "--python", "no/such/python", *TRAIN], "neither a Python nor an environment"),
        (["verify", *PYTHONS, "--", "no-such-program"], "cannot run no-such-program"),
        (["verify", *PYTHONS, "--against", "missing.zip", *TRAIN], "cannot read missing.zip"),
        (["verify", *PYTHONS, "--record", "a.zip", "--", "python", "-c", ""], "ran no model"),
        (["fix", "--verify"], "--verify needs a command"),
    ],
)
def test_bad_input_is_named(workspace, words, message):
    result = workspace.run(*words)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_notebook_runs_as_in_ipython(workspace):
    cells = [
        "%cd data\n%env RATE=3\n! pip install -q tensorflow==1.15\n%pip install keras",
        "%tensorflow_version 1.x\n%matplotlib inline\n%load_ext autoreload\n%autoreload 2",
        "import os\nnames = !ls\nget_ipython().system('touch made')\nlen?",
        "\n%%time\ntotal = int(os.environ['RATE']) + len(names)",
        "%%writefile helper.py\nmore = 10",
        "%run helper.py\nfor n in [1]:\n    !touch file{n}",
        "\nraise ValueError(total + more, sorted(os.listdir()))",
    ]
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": code} for code in cells]})
    workspace.write({"a.ipynb": notebook, "data/rows": ""})
    result = workspace.run("verify", *PYTHONS, "--record", "old.zip", "--", "a.ipynb")
    assert "a.ipynb#cell7:2: ValueError: (14, ['file1', 'helper.py', 'made', 'rows'])" in (
        result.stderr
    )


@pytest.mark.parametrize("options", [(), ("--tb=short",)])
def test_failing_tests_are_grouped_by_their_cause(workspace, options):
    tests = "import lib\n" + "".join(f"def test_{n}(): lib.size({n})\n" for n in range(5))
    workspace.write({"old/test_it.py": tests, "old/lib.py": "def size(n):\n    return n\n"})
    workspace.write({"new/test_it.py": tests, "new/lib.py": "def size(n):\n    return {}[n]\n"})
    command = ("--", "pytest", "-p", "no:hypothesispytest", *options)
    text = workspace.run("verify", *PYTHONS, "--before", "old", "--after", "new", *command).stdout
    assert (
        "  KeyError: 0\n    at lib.py:2: return {}[n]\n"
        "    in 5 tests: test_it::test_0, test_it::test_1, test_it::test_2, and 2 more\n"
    ) in text


def test_tests_that_cannot_be_imported_have_that_as_their_cause(workspace):
    test = "def test_a(): pass\n"
    workspace.write({"old/test_it.py": test, "new/test_it.py": "import gone\n" + test})
    command = ("--", "pytest", "-p", "no:hypothesispytest")
    text = workspace.run("verify", *PYTHONS, "--before", "old", "--after", "new", *command).stdout
    assert "No module named 'gone'\n    at test_it.py:1: import gone\n" in text
