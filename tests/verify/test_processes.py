"""What happens round the program: copies, processes and files. None of it needs TensorFlow."""

import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from filelock import FileLock

from codemods.examples import files_in
from codemods.verify import scratch

PYTHONS = ("--legacy-python", sys.executable, "--python", sys.executable)
TRAIN = ("--", "python", "train.py")
LINGERING = """
    import subprocess, sys, time
    hold = "import filelock, time; lock = filelock.FileLock({lock!r}); lock.acquire(); "
    hold += "open({lock!r} + '.held', 'w'); time.sleep(999)"
    subprocess.Popen([sys.executable, "-c", hold])
    time.sleep(999)
"""


def test_bulky_data_is_read_through_links_and_never_written(workspace, monkeypatch):
    monkeypatch.setattr(scratch, "LARGE_FILE", 10)
    monkeypatch.setattr(scratch, "CROWDED_FOLDER", 2)
    program = """
        import os, pathlib, shutil, h5py
        assert os.path.islink("best.bin") and os.path.islink("images")
        assert open("best.bin").read() == "a large checkpoint"
        with open("best.bin", "a") as file:
            file.write("!")
        assert open("best.bin").read() == "a large checkpoint!"
        h5py.File("best.h5", "w").close()
        pathlib.Path("images/0.png").write_text("spoiled")
        os.remove("labels/1.txt")
    """
    crowds = {
        f"{name}/{n}.{end}": "x"
        for n in range(3)
        for name, end in [("images", "png"), ("labels", "txt")]
    }
    large = dict.fromkeys(("best.bin", "best.h5"), "a large checkpoint")
    before = files_in(workspace.write({"train.py": program, **crowds, **large}).folder)
    result = workspace.run("verify", *PYTHONS, *TRAIN)
    assert "nothing was compared" in result.stdout, result.output
    assert files_in(workspace.folder) == before


def test_what_is_overwritten_by_its_full_path_is_put_back(workspace, tmp_path):
    runs = tmp_path / "runs"
    (runs / "last").mkdir(parents=True)
    for name in ("best.h5", "last/weights.npy", "shared.log"):
        (runs / name).write_text("weeks of training")
    program = f"""
        import os, shutil, h5py
        os.chdir({str(runs)!r})
        assert open("best.h5").read() == "weeks of training"
        h5py.File("best.h5", "w").close()
        shutil.rmtree("last")
        open("shared.log", "a").write("!")
        open("download.part", "w").write("data")
        os.replace("download.part", "download")
        os.chdir({str(workspace.folder)!r})
        os.mkdir("logs")
        open("logs/run.txt", "w").close()
    """
    before = files_in(runs)
    result = workspace.write({"train.py": program}).run("verify", *PYTHONS, *TRAIN)
    assert "nothing was compared" in result.stdout, result.output
    assert [path.name for path in workspace.folder.iterdir()] == ["train.py"]
    after = files_in(runs)
    assert {name for name in before | after if before.get(name) != after.get(name)} == {
        "download",
        "shared.log",
    }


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


def test_a_run_that_takes_too_long_proves_nothing(workspace):
    workspace.write({"train.py": "import time; time.sleep(999)"})
    result = workspace.run("verify", *PYTHONS, "--timeout", "0.3", *TRAIN)
    assert result.exit_code == 2
    assert "still running after 0.3 s" in result.stdout


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interruption_ends_all_that_the_program_started(workspace, tmp_path, name):
    lock = tmp_path / "lock"
    workspace.write({"train.py": LINGERING.format(lock=str(lock))})
    launcher = Path(__file__).parents[2] / "cli.py"
    process = subprocess.Popen(
        [sys.executable, launcher, "verify", *PYTHONS, *TRAIN],
        cwd=workspace.folder,
        # A shell has its background jobs ignore SIGINT, and their children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not lock.with_suffix(".held").exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(getattr(signal, name))
    assert process.wait() == 2
    with FileLock(lock, timeout=60) as held:
        assert held.is_locked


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
