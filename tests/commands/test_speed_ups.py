"""The cache changes no result, and is safe to share."""

import os
import pickle
import sys
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace import Workspace

from codemods.config import Settings
from codemods.engine import cache, incremental, plain_data
from codemods.engine.outcome import Outcome
from codemods.sources.discovery import discover

CONTENTS = {
    "base.py": ["import tensorflow as tf", "import numpy as tf", "tf = 1", "def ("],
    "main.py": ["from base import tf\ntf.log(1)", "from base import *\ntf.ceil(1)", ""],
    "requirements.txt": ["tensorflow==1.15", "tensorflow==2.22.0"],
    "pyproject.toml": ["", "[tool.tfmod]\nignore = ['moved-name']", "[tool.tfmod]\nfrom = '2.4'"],
}
EDITS = [(name, text) for name, texts in CONTENTS.items() for text in [*texts, None]]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(EDITS), min_size=3, max_size=8))
def test_cached_equals_uncached_under_random_edits(edits):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder).write({name: texts[0] for name, texts in CONTENTS.items()})
        for name, text in edits:
            workspace.run("check")
            if text is None:
                (workspace.folder / name).unlink(missing_ok=True)
            else:
                workspace.write({name: text})
            assert workspace.run("check").output == workspace.run("check", "--no-cache").output


def test_the_cache_is_used_and_survives_damage(workspace, monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    expected = workspace.write("import tensorflow as tf\ntf.log(1)").run("check").output
    [file] = (tmp_path / "cache/checks").iterdir()
    file.write_bytes(file.read_bytes().replace(b"has moved", b"is broken"))
    assert workspace.run("check").output == expected
    with monkeypatch.context() as patch:
        patch.delattr(incremental, "check_tree")
        assert workspace.run("check").output == expected
    monkeypatch.setattr(cache, "cache_folder", lambda: file)
    assert workspace.run("check").output == expected


def test_the_cache_is_plain_data_of_one_shape(workspace, monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    expected = workspace.write("import tensorflow as tf\ntf.log(1)").run("check").output
    [file] = (tmp_path / "cache/checks").iterdir()
    stored = file.read_bytes()[cache.DIGEST_SIZE :]
    outcome = plain_data.loads(Outcome, stored)
    assert outcome == incremental.check_tree(discover([workspace.folder]), Settings())[0]
    monkeypatch.setattr(cache, "_seal", lambda *_: bytes(cache.DIGEST_SIZE))
    for forged in (pickle.dumps(Outcome), b"[]", b"[" * 10**5, stored.replace(b'"safe"', b"[1]")):
        file.write_bytes(bytes(cache.DIGEST_SIZE) + forged)
        assert workspace.run("check").output == expected


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX owners and links")
def test_a_shared_cache_is_neither_believed_nor_written_through(workspace, monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    workspace.write({"a.py": "import tensorflow as tf\ntf.log(1)", "notes.txt": "mine"}).run(
        "check"
    )
    [file] = (tmp_path / "cache/checks").iterdir()
    with monkeypatch.context() as patch:
        patch.setattr(os, "geteuid", lambda: file.stat().st_uid + 1)
        patch.delattr(plain_data, "loads")
        assert workspace.run("check").exit_code == 1
    file.unlink()
    file.symlink_to(workspace.folder / "notes.txt")
    workspace.run("check")
    assert workspace.read("notes.txt") == "mine"


def test_a_saved_model_that_turns_up_is_seen(workspace):
    workspace.write("import keras\nkeras.models.load_model('net.h5')")
    before = workspace.run("check").output
    (workspace.folder / "net.h5").write_bytes(b'layer_names "hard_sigmoid"')
    assert before != workspace.run("check").output == workspace.run("check", "--no-cache").output
