import subprocess

import pytest
from workspace import source

from codemods.verify.runner import Runner

GIT = ["git", "-c", "user.name=none", "-c", "user.email=none", "-c", "commit.gpgsign=false"]


class Migrating:
    """A project whose models a real old TensorFlow saves."""

    def __init__(self, workspace, tensorflow, monkeypatch):
        self.workspace, self.tensorflow, self.monkeypatch = workspace, tensorflow, monkeypatch

    def start(self, era, files, saving=""):
        self.era = era
        self.workspace.write({"requirements.txt": f"tensorflow=={era}.0\n", **files})
        for words in (["init"], ["add", "."], ["commit", "-m", "Before the fix"]):
            subprocess.run([*GIT, *words], cwd=self.workspace.folder, capture_output=True)
        return self.result(era, saving)

    def result(self, era, text):
        """What a program prints after `RESULT`, when it runs in the project itself."""
        folder = self.workspace.folder
        start = f"import json, os, sys\nos.chdir({str(folder)!r})\nsys.path.insert(0, '.')\n"
        scratch = folder.with_name("script")
        scratch.mkdir(exist_ok=True)
        (scratch / "main.py").write_text(start + source(text))
        return self.tensorflow(era).result(scratch)

    def convert(self, *words, is_guarded=False):
        """Unguarded, both sides fork from a TensorFlow that is imported already."""
        old, new = self.tensorflow(self.era), self.tensorflow("today")
        runners = {old.python: old, new.python: new}
        self.monkeypatch.setattr(
            "codemods.convert.conversion.Runner",
            Runner if is_guarded else lambda python, fork: runners[str(python)],
        )
        options = ["--legacy-python", old.python, "--python", new.python]
        return self.workspace.run("convert", *words, *options, *["--unguarded"] * (not is_guarded))


@pytest.fixture
def project(workspace, tensorflow, monkeypatch):
    return Migrating(workspace, tensorflow, monkeypatch)
