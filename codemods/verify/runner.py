"""Runs commands on one Python, and ends whatever they leave behind."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from codemods.errors import TfmodError
from codemods.verify.isolation.sandbox import Sandbox
from codemods.verify.runtimes import ipython_for
from codemods.verify.scratch import copy_project

STEADY = {
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "CUDA_VISIBLE_DEVICES": "-1",
    "MPLBACKEND": "Agg",
}
TIMEOUT = 120
CAN_FORK = sys.platform == "linux"
PROBE = Path(__file__).with_name("probe")


class ProgramFailed(Exception):
    """The program crashed, hung or printed no result. The message is the end of its output."""


@dataclass(frozen=True)
class Job:
    command: Sequence[str]
    folder: Path
    log: Path
    environment: Mapping[str, str] = field(default_factory=dict)
    timeout: float = TIMEOUT
    is_done: Callable[[], bool] = bool
    """Whether there is no more reason to wait for the command."""
    sandbox: Sandbox | None = None
    writable: Sequence[Path] = ()
    """The folders in which the sandbox lets writes last."""


class Runner:
    """Forking after `import tensorflow` saves seconds a program, but is tested only on Linux."""

    def __init__(self, python: Path | str, fork: bool = True) -> None:
        self.python = str(python)
        self._forks = fork and CAN_FORK
        self._server: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._server:
            _end(self._server)
            self._server.communicate()
            self._server = None

    def result(self, folder: Path) -> Any:
        """Run `main.py` in a scratch copy, and return the JSON that it prints after `RESULT `."""
        with tempfile.TemporaryDirectory() as scratch:
            job = Job(["python", "main.py"], Path(scratch, "run"), Path(scratch, "log"))
            copy_project(folder, job.folder)
            status = self.run(job)
            lines = job.log.read_text(errors="replace").splitlines()
        results = [line for line in lines if line.startswith("RESULT ")]
        if status != 0 or not results:
            ending = "it ran out of time" if status is None else f"it ended with status {status}"
            raise ProgramFailed("\n".join(lines[-40:]) or ending)
        return json.loads(results[-1].removeprefix("RESULT "))

    def run(self, job: Job) -> int | None:
        """The command's exit status, or None if it ran out of time."""
        job.log.touch()
        command = self._resolved(job.command)
        is_script = command[0] == self.python and command[1:] and command[1].endswith(".py")
        if self._forks and is_script and not job.sandbox:
            return self._forked(command[1:], job)
        return self._fresh(command, job)

    def _resolved(self, command: Sequence[str]) -> list[str]:
        """The command with this runner's Python in place of the one that it names."""
        program, *arguments = command
        name = Path(program).name.removesuffix(".exe")
        if notebook := notebook_in(command):
            script = PROBE / "startup" / "run_notebook.py"
            return [self.python, str(script), notebook, *map(str, ipython_for(self.python))]
        if re.fullmatch(r"python[\d.]*", name):
            return [self.python, *arguments]
        if name in ("pytest", "py.test"):
            return [self.python, "-m", "pytest", *arguments]
        return [self.python, *command] if name.endswith(".py") else list(command)

    def _forked(self, argv: list[str], job: Job) -> int | None:
        self._server = self._server or _start(
            [self.python, str(PROBE / "startup" / "fork_server.py")],
            env=self._environment({}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._server.stdin and self._server.stdout
        request = {
            "argv": argv,
            "folder": str(job.folder),
            "log": str(job.log),
            "environment": dict(job.environment),
            "timeout": job.timeout,
        }
        with suppress(BrokenPipeError):
            print(json.dumps(request), file=self._server.stdin, flush=True)
        for line in self._server.stdout:
            if line.startswith("status "):
                status = os.waitstatus_to_exitcode(int(line.split()[1]))
                return None if status == -signal.SIGALRM else status
        raise TfmodError(
            f"{self.python} cannot import TensorFlow; install tfmod's `tensorflow` extra"
        )

    def _fresh(self, command: list[str], job: Job) -> int | None:
        environment = self._environment(job.environment)
        if os.sep not in command[0]:
            command = [
                shutil.which(command[0], path=environment["PATH"]) or command[0],
                *command[1:],
            ]
        with job.log.open("w") as log:
            options = {"env": environment, "cwd": job.folder, "stdout": log}
            if job.sandbox:
                with job.sandbox.running(command, job.writable, **options) as process:
                    return _wait(process, job)
            unguarded = _start(command, stdin=subprocess.DEVNULL, stderr=log, **options)
        try:
            return _wait(unguarded, job)
        finally:
            _end(unguarded)

    def _environment(self, added: Mapping[str, str]) -> dict[str, str]:
        path = os.pathsep.join([str(Path(self.python).parent), *os.get_exec_path()])
        return {**os.environ, **STEADY, "PATH": path, **added}


def notebook_in(command: Sequence[str]) -> str | None:
    notebooks = [word for word in command if word.endswith(".ipynb")]
    is_runner = Path(command[0]).stem in ("jupyter", "papermill", "ipython")
    return notebooks[0] if notebooks and (is_runner or command[0] in notebooks) else None


def _start(command: list[str], **options: Any) -> subprocess.Popen[str]:
    try:
        return subprocess.Popen(command, text=True, start_new_session=True, **options)
    except OSError as error:
        raise TfmodError(f"cannot run {command[0]}: {error.strerror}") from None


def _wait(process: subprocess.Popen[Any], job: Job) -> int | None:
    deadline = time.monotonic() + job.timeout
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(0.2)
        if job.is_done():
            return 0
    return None


def _end(process: subprocess.Popen[str]) -> None:
    """End a process and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
