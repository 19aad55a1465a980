"""Runs small programs on one Python, each in a scratch copy of its folder."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Self

from codemods.errors import TfmodError

STEADY = {
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "CUDA_VISIBLE_DEVICES": "-1",
}
TIMEOUT = 120
CAN_FORK = sys.platform == "linux"


class ProgramFailed(Exception):
    """The program crashed, hung or printed no result. The message is the end of its output."""


class Runner:
    """Forking after `import tensorflow` saves seconds a program, but is known to work only on Linux."""

    def __init__(self, python: Path | str) -> None:
        self.python = str(python)
        self._server: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._server:
            self._server.kill()
            self._server.communicate()

    def result(self, folder: Path) -> Any:
        """Run `main.py`, and return the JSON that it prints after `RESULT `."""
        with tempfile.TemporaryDirectory() as scratch:
            copy, log = shutil.copytree(folder, Path(scratch, "run")), Path(scratch, "log")
            log.touch()
            status = self._forked(copy, log) if CAN_FORK else self._fresh(copy, log)
            lines = log.read_text(errors="replace").splitlines()
        results = [line for line in lines if line.startswith("RESULT ")]
        if status or not results:
            raise ProgramFailed("\n".join(lines[-40:]) or f"it ended with status {status}")
        return json.loads(results[-1].removeprefix("RESULT "))

    def _forked(self, folder: Path, log: Path) -> int:
        self._server = self._server or subprocess.Popen(
            [self.python, str(Path(__file__).with_name("fork_server.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | STEADY,
            text=True,
        )
        assert self._server.stdin and self._server.stdout
        request = {"folder": str(folder), "script": "main.py", "log": str(log), "timeout": TIMEOUT}
        print(json.dumps(request), file=self._server.stdin, flush=True)
        for line in self._server.stdout:
            if line.startswith("status "):
                return int(line.split()[1])
        raise TfmodError(
            f"{self.python} cannot import TensorFlow; install tfmod's `tensorflow` extra"
        )

    def _fresh(self, folder: Path, log: Path) -> int:
        with log.open("w") as output:
            try:
                return subprocess.call(
                    [self.python, "main.py"],
                    cwd=folder,
                    env=os.environ | STEADY,
                    stdout=output,
                    stderr=output,
                    timeout=TIMEOUT,
                )
            except subprocess.TimeoutExpired:
                return 1
