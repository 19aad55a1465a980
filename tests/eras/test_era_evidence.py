"""What settles an era: lock files, Dockerfiles, tox, kernels, idioms and git's history."""

import json
import os
import subprocess

import pytest

GATE = 'import tensorflow as tf\n\ngate = tf.keras.layers.Activation("hard_sigmoid")\n'
DROPOUT = "import tensorflow as tf\n\ndef drop(x):\n    return tf.nn.dropout(x, 0.9)\n"
OLD, NEW = "tensorflow==2.15.1\n", "tensorflow==2.22.0\n"
SAFE, UNSAFE = [("hard-sigmoid", "safe")], [("hard-sigmoid", "unsafe")]
UNKNOWN = [("unknown-era", None)]
LOCK = (
    '[[package]]\nname = "numpy"\nversion = "1.19.5"\n\n[[package]]\nname = "{}"\nversion = "{}"\n'
)


def found(workspace, *words):
    return [(entry["rule"], entry["fix"]) for entry in workspace.report(*words)["findings"]]


def git(workspace, *words, day="2025-06-01"):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgSign=false"]
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00Z")
    subprocess.run(
        ["git", *identity, *words],
        cwd=workspace.folder,
        env=os.environ | dates,
        check=True,
        capture_output=True,
    )


def commit(workspace, files, day="2025-06-01"):
    git(workspace.write(files), "init")
    git(workspace, "add", "-A")
    git(workspace, "commit", "-m", "Change", day=day)
    return workspace


def notebook(code, python):
    cell = {"cell_type": "code", "source": code, "metadata": {}, "outputs": []}
    return json.dumps({"cells": [cell], "metadata": {"language_info": {"version": python}}})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("poetry.lock", LOCK.format("tensorflow", "2.4.1")),
        ("poetry.lock", LOCK.format("tensorflow", "2.4.1").replace('"\n', '" \n')),
        ("uv.lock", LOCK.format("tensorflow-cpu", "2.15.1")),
        ("pdm.lock", LOCK.format("keras", "2.11.0")),
        ("Pipfile.lock", json.dumps({"default": {"tensorflow": {"version": "==2.3.0"}}})),
        ("Dockerfile", "FROM --platform=linux/amd64 tensorflow/tensorflow:2.4.1-gpu AS base\n"),
        ("docker/gpu.Dockerfile", "FROM ubuntu\nRUN pip install numpy \\\n tensorflow==2.8.0\n"),
        ("docker-compose.yml", "services:\n  a:\n    image: tensorflow/tensorflow:2.9.1\n"),
        ("tox.ini", "[testenv]\ndeps =\n  a: tensorflow==2.4.*\n  b: tensorflow==2.12.*\n"),
        ("requirements.txt", "Keras==2.0.9\n"),
    ],
)
def test_an_environment_shows_the_era(workspace, name, text):
    assert found(workspace.write({"app/main.py": GATE})) == UNKNOWN
    assert found(workspace.write({name: text})) == SAFE
    assert workspace.fix("--update-pins").read(name) == text or name == "requirements.txt"


@pytest.mark.parametrize(
    "files",
    [
        {"Dockerfile": "# FROM tensorflow/tensorflow:2.4.1\nFROM tensorflow/tensorflow:latest\n"},
        {"Dockerfile": "FROM tensorflow/tensorflow:2.4.1\n", "requirements.txt": NEW},
        {"uv.lock": LOCK.format("tensorflow-io", "0.3.0")},
        {"Pipfile.lock": "[1, 2"},
        {"Pipfile.lock": '{"default": {"tensorflow": {"version": 2}}}'},
        {"poetry.lock": b"\xff\xfe\x00"},
        {"other/Dockerfile": "FROM tensorflow/tensorflow:2.4.1\n"},
    ],
)
def test_what_is_vague_damaged_or_at_odds_settles_nothing(workspace, files):
    assert found(workspace.write({"main.py": GATE, **files})) == UNKNOWN


def test_a_lock_file_narrows_a_range(workspace):
    files = {"requirements.txt": "tensorflow>=2.1", "uv.lock": LOCK.format("tensorflow", "2.20.0")}
    assert found(workspace.write({"main.py": GATE, **files})) == []


def test_pins_above_a_nested_project_count(workspace):
    git(workspace.write({"requirements.txt": OLD, "a/setup.cfg": "", "a/m.py": GATE}), "init")
    assert found(workspace, "a/m.py") == SAFE


@pytest.mark.parametrize(
    ("python", "expected"), [("3.7.4", SAFE), ("3.12.1", UNKNOWN), (3, UNKNOWN)]
)
def test_an_old_kernel_dates_a_notebook(workspace, python, expected):
    assert found(workspace.write({"a.ipynb": notebook(GATE, python)})) == expected


@pytest.mark.parametrize(
    ("line", "is_old"),
    [
        ("model.add_loss(tf.reduce_mean(y))", True),
        ("extra = y * 2\nmodel.add_metric(extra, name='a')", True),
        ("model.fit(data, workers=4)", True),
        ("model._make_predict_function()", True),
        ("model.add_loss(lambda: 1.0)", False),
        ("pool.fit(data, workers=4)", False),
    ],
)
def test_what_only_keras_2_allowed_dates_its_file(workspace, line, is_old):
    model = "x = tf.keras.Input((1,))\ny = gate(x)\nmodel = tf.keras.Model(x, y)\n"
    assert (SAFE[0] in found(workspace.write(f"{GATE}{model}{line}\n"))) == is_old


@pytest.mark.parametrize(("also", "expected"), [("", []), ("import torch\n", UNKNOWN)])
def test_numpy_on_a_tensor_rules_out_tensorflow_1(workspace, also, expected):
    assert found(workspace.write(f"{also}{DROPOUT}print(drop(1.0).numpy())\n")) == expected


def test_a_comment_inside_a_string_states_nothing(workspace):
    assert found(workspace.write(f'{GATE}HELP = "# tfmod: from 2.22"\n')) == UNKNOWN


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("moved", [NEW, "tensorflow\n", ""])
def test_a_pin_that_was_moved_first_is_found_in_the_history(workspace, moved, is_committed):
    commit(workspace, {"main.py": GATE, "requirements.txt": OLD}).write({"requirements.txt": moved})
    if is_committed:
        commit(workspace, {})
    assert found(workspace) == SAFE


def test_code_written_under_the_new_pin_is_todays(workspace):
    commit(workspace, {"old.py": GATE, "requirements.txt": OLD})
    commit(workspace, {"new.py": f"{GATE}# new\n", "requirements.txt": NEW})
    workspace.write({"untracked.py": f"{GATE}# newer\n"})
    assert [entry["path"] for entry in workspace.report()["findings"]] == ["old.py"]


def test_a_file_edited_since_the_pin_moved_may_have_been_ported(workspace):
    commit(workspace, {"main.py": GATE, "requirements.txt": OLD})
    commit(workspace, {"requirements.txt": NEW})
    assert found(commit(workspace, {"main.py": f"{GATE}x = 1\n"})) == UNSAFE


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_renamed_file_keeps_its_past(workspace, is_edited):
    commit(workspace, {"a.py": GATE, "requirements.txt": OLD})
    git(workspace, "mv", "a.py", "b.py")
    commit(workspace, {"requirements.txt": NEW}).write({"b.py": GATE + "x = 1\n" * is_edited})
    assert found(workspace) == (UNSAFE if is_edited else SAFE)


@pytest.mark.parametrize(
    ("day", "program", "expected"),
    [
        ("2018-05-01", DROPOUT, [("dropout-keep-prob", "safe")]),
        ("2021-05-01", DROPOUT, UNKNOWN),
        ("2021-05-01", GATE, SAFE),
        ("2024-05-01", GATE, UNKNOWN),
        ("1999-01-01", GATE, UNKNOWN),
    ],
)
def test_code_is_no_newer_than_the_releases_of_its_day(workspace, day, program, expected):
    assert found(commit(workspace, program, day)) == expected


def test_old_code_that_ran_on_under_a_later_pin_has_that_era(workspace):
    commit(workspace, {"main.py": DROPOUT, "requirements.txt": "tensorflow==1.8.0"}, "2018-05-01")
    assert found(commit(workspace, {"requirements.txt": "tensorflow>=2.4"}, "2021-05-01")) == []


def test_line_ends_that_git_converts_are_no_edit(workspace):
    commit(workspace, GATE, "2021-05-01").write({"main.py": GATE.replace("\n", "\r\n").encode()})
    assert found(workspace) == SAFE


def test_a_shallow_clone_settles_less_until_it_is_deepened(workspace, tmp_path):
    commit(commit(workspace, GATE, "2021-05-01"), {"README": "Later."})
    clone = type(workspace)(tmp_path / "clone")
    git(clone, "clone", "--depth=1", workspace.folder.as_uri(), ".")
    assert found(clone) == UNKNOWN
    git(clone, "fetch", "--unshallow")
    assert found(clone) == SAFE


def test_without_git_the_history_is_unknown(workspace, monkeypatch):
    assert found(commit(workspace, GATE, "2021-05-01")) == SAFE
    monkeypatch.setenv("PATH", "")
    assert found(workspace) == UNKNOWN


@pytest.mark.skipif(os.name == "nt", reason="the configured commands need a POSIX shell")
def test_the_checkouts_configuration_runs_nothing(workspace, tmp_path):
    attributes = {".gitattributes": "* filter=own diff=own\n"}
    commit(workspace, {"main.py": GATE, "requirements.txt": OLD, **attributes})
    commit(workspace, {"requirements.txt": NEW})
    commands = ("core.fsmonitor", "core.pager", "pager.log", "diff.external", "diff.own.textconv")
    for key in (*commands, "diff.own.command", "filter.own.clean", "filter.own.smudge"):
        git(workspace, "config", key, f"touch {tmp_path / 'ran'}; cat")
    for key, value in {"color.ui": "always", "log.diffMerges": "off", "log.showRoot": "no"}.items():
        git(workspace, "config", key, value)
    assert (found(workspace), (tmp_path / "ran").exists()) == (SAFE, False)


@pytest.mark.parametrize(
    ("ported", "old_idiom", "expected"),
    [(10, "", []), (9, "", UNKNOWN), (10, "tf.keras.backend.set_session(None)\n", UNKNOWN)],
)
def test_a_package_that_is_all_keras_3_settles_its_plain_files(
    workspace, ported, old_idiom, expected
):
    ops = "import gate\nimport keras\n\nkeras.ops.exp(1.0)\n"
    old = f"import gate\nimport tensorflow as tf\n\n{old_idiom}"
    workspace.write({"gate.py": GATE, "old.py": old, **{f"m{n}.py": ops for n in range(ported)}})
    assert found(workspace, "--select", "hard-sigmoid") == expected
