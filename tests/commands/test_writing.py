"""Whatever goes wrong, each file is wholly old or wholly new, and a second run finishes."""

import errno
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from codemods.engine import write
from codemods.engine.lock import locked

OLD, NEW = (f"import tensorflow as tf\ntf.{name}(1)\n" for name in ("log", "math.log"))


@pytest.fixture
def two(workspace):
    return workspace.write({"a.py": OLD, "b.py": OLD})


def state(workspace):
    return {path.name: path.read_text() for path in workspace.folder.iterdir()}


def failing_on_call(number, function, error):
    calls = []

    def wrapper(*args):
        calls.append(args)
        if len(calls) == number:
            raise error
        return function(*args)

    return wrapper


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize("call", [1, 2, 3])
def test_a_failure_while_staging_changes_nothing(two, monkeypatch, call, error):
    monkeypatch.setattr(os, "fsync", failing_on_call(call, os.fsync, error))
    assert two.run("fix").exit_code == 2
    assert state(two) == {"a.py": OLD, "b.py": OLD}


def test_a_second_run_finishes_what_a_kill_cut_short(two, monkeypatch):
    monkeypatch.setattr(Path, "replace", failing_on_call(3, Path.replace, SystemExit(9)))
    two.run("fix")
    assert (two.read("a.py"), two.read("b.py")) == (NEW, OLD)
    assert "an earlier run" in two.run("fix").stderr
    assert state(two) == {"a.py": NEW, "b.py": NEW}


def test_a_read_only_file_stops_the_whole_fix(two, monkeypatch):
    (two.folder / "b.py").chmod(0o444)
    # Root may write anything, so go by the mode as the system would for anyone else.
    monkeypatch.setattr(
        os,
        "access",
        lambda path, _: bool(os.stat(path).st_mode & 0o600 == 0o600 or os.path.isdir(path)),
    )
    result = two.run("fix")
    assert (result.exit_code, "b.py: it is read-only" in result.stderr) == (2, True)
    assert state(two) == {"a.py": OLD, "b.py": OLD}


def test_an_edit_made_meanwhile_is_kept(two, monkeypatch):
    real = write.write_all
    monkeypatch.setattr(write, "write_all", lambda *a: (two.write({"b.py": "mine"}), real(*a)))
    assert "b.py changed while tfmod ran" in two.run("fix").stderr
    assert state(two) == {"a.py": OLD, "b.py": "mine"}


def test_an_edit_made_at_the_last_moment_is_kept_and_reported(two, monkeypatch):
    real = write.finish_writing

    def edit_then_finish(root):
        if (root / write.JOURNAL).exists():
            two.write({"b.py": "mine"})
        return real(root)

    monkeypatch.setattr(write, "finish_writing", edit_then_finish)
    result = two.run("fix")
    assert (result.exit_code, "b.py changed while tfmod wrote" in result.stderr) == (2, True)
    assert state(two) == {"a.py": NEW, "b.py": "mine"}


@pytest.mark.skipif(os.name == "nt", reason="Windows locks only the project itself")
@pytest.mark.parametrize(("first", "second"), [(".", "."), (".", "sub"), ("sub", ".")])
def test_a_second_fix_waits_and_then_reads_what_the_first_wrote(workspace, first, second):
    workspace.write({"setup.py": "", "sub/setup.py": "", "sub/a.py": OLD})
    command = [sys.executable, Path(__file__).parents[2] / "cli.py", "fix", second]
    with locked(workspace.folder / first, pytest.fail):
        run = subprocess.Popen(command, cwd=workspace.folder, stderr=subprocess.PIPE, text=True)
        assert "Waiting for another" in run.stderr.readline()
        workspace.write({"sub/a.py": f"{OLD}first = 1\n"})
    run.communicate()
    assert (run.returncode, workspace.read("sub/a.py")) == (0, f"{NEW}first = 1\n")


def test_a_journal_of_the_first_release_is_finished(two):
    journal = {"a.py": hashlib.sha256(OLD.encode()).hexdigest(), "new.py": None}
    staged = {"a.py": f"{NEW}# staged\n", "new.py": "x = 1\n"}
    two.write({".tfmod-journal": json.dumps(journal)})
    two.write({f".tfmod-{hashlib.sha256(n.encode()).hexdigest()[:16]}": staged[n] for n in staged})
    assert two.run("fix").exit_code == 0
    assert state(two) == staged | {"b.py": NEW}
