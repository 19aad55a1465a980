"""Migrates a copy of a small legacy project, runs it before and after, and proves the result.

python -m codemods.commands.demo
"""

import importlib.util
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import click

from codemods.commands.main import tfmod
from codemods.errors import TfmodError
from codemods.examples import FOLDER
from codemods.verify.runner import Job, Runner
from codemods.verify.runtimes import runtime

PROJECT = FOLDER / "demo"
RECORDING = PROJECT / "recording.zip"
COMMAND = ["python", "train.py"]


def demo() -> int:
    today = Path(sys.executable) if importlib.util.find_spec("tensorflow") else runtime("today")
    old = _old_python()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), Runner(today) as runner:
        for name in ("before", "after"):
            shutil.copytree(PROJECT, name, ignore=shutil.ignore_patterns(RECORDING.name))
        if old:
            _heading("A project for TensorFlow 2.15 runs there", *COMMAND)
            _execute(Runner(old, fork=False), "before")
        _heading("On today's TensorFlow it fails", *COMMAND)
        _execute(runner, "before")
        with chdir("after"):
            _tfmod("This is what tfmod would change", "diff")
            _tfmod("Migrate it", "fix")
        _heading("Now it runs on today's TensorFlow", *COMMAND)
        _execute(runner, "after")
        old_side = ["--before", "before"] if old else ["--against", str(RECORDING)]
        pythons = ["--python", str(today), *(["--legacy-python", str(old)] if old else [])]
        return _tfmod(
            "It has no seeds, so its output proves little. Given the same weights and batches:",
            *["verify", *old_side, "--after", "after", *pythons, "--unguarded", "--", *COMMAND],
        )


def _old_python() -> Path | None:
    try:
        return runtime("2.15")
    except TfmodError as error:
        click.echo(f"{error}\nThe demo goes on with a recording of the old side.", err=True)
        return None


def _heading(title: str, *command: str) -> None:
    click.secho(f"\n{title}", bold=True, fg="cyan")
    click.echo(f"$ {' '.join(command)}")


def _tfmod(title: str, *arguments: str) -> int:
    _heading(title, "tfmod", *arguments)
    try:
        return int(tfmod.main(arguments, "tfmod", standalone_mode=False) or 0)
    except SystemExit as stop:
        return int(stop.code or 0)


def _execute(runner: Runner, folder: str) -> None:
    job = Job(COMMAND, Path(folder).absolute(), Path("log").absolute(), timeout=600)
    job.log.unlink(missing_ok=True)
    runner.run(job)
    click.echo(job.log.read_text(errors="replace").strip().rpartition("\n")[2])


if __name__ == "__main__":
    try:
        sys.exit(demo())
    except TfmodError as failure:
        sys.exit(f"tfmod: {failure}")
