"""A scratch project, and tfmod's command line run on it in this process."""

import json
import tempfile
from contextlib import chdir
from pathlib import Path
from textwrap import dedent

from click.testing import CliRunner

from codemods.commands.main import tfmod


class Workspace:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        """Write one program as main.py, or a dict of files. Text is dedented; bytes are not."""
        for name, content in (files if isinstance(files, dict) else {"main.py": files}).items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else source(content).encode())
        return self

    def read(self, name="main.py"):
        return (self.folder / name).read_bytes().decode()

    def run(self, *words, typed=None):
        with chdir(self.folder):
            return CliRunner().invoke(tfmod, words, input=typed, catch_exceptions=False)

    def report(self, *words):
        result = self.run("check", "--format", "json", *words)
        assert result.exit_code in (0, 1), result.output
        return json.loads(result.stdout)

    def fix(self, *words):
        """Run `fix`, and make sure that a second run has nothing left to change."""
        result = self.run("fix", *words)
        assert result.exit_code in (0, 1), result.output
        again = self.run("diff", *words)
        assert again.exit_code == 0, again.output
        return self


def source(text):
    return dedent(text).lstrip("\n").rstrip(" ")


def fixed(files, *words):
    """What `fix` makes of main.py."""
    with tempfile.TemporaryDirectory() as folder:
        return Workspace(folder).write(files).fix(*words).read()


def findings(files, *words, kind="findings"):
    """The rule and fix grade of each finding, or of each note, that the rules give."""
    with tempfile.TemporaryDirectory() as folder:
        report = Workspace(folder).write(files).report("--ignore", "unknown-era", *words)
    return [(entry["rule"], entry["fix"]) for entry in report[kind]]
