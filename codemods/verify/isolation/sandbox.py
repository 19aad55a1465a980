"""Chooses a mechanism that works on this machine, and starts commands under it.

with scratch_folder() as scratch:
    sandbox = Sandbox.best(scratch)
    with sandbox.running(command, [folder], cwd=folder, stdout=log) as process:
        process.wait()
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from codemods.errors import TfmodError
from codemods.verify.isolation.downloads import keep_only_downloads
from codemods.verify.isolation.plan import CANNOT_START, Plan
from codemods.verify.isolation.trees import remove_tree

MECHANISMS = ("overlay", "landlock")
CHOICE = "TFMOD_ISOLATION"
PYTHON = (sys.executable, "-I", "-S", "-B", "-c")
SUPERVISOR = (
    f"import sys; sys.path.append({str(Path(__file__).parents[3])!r}); "
    f"from {__package__}.supervisor import main; main()"
)
TRIAL = "import sys; open('own', 'w'); open(sys.argv[1], 'w').write('changed')"


class NoIsolation(TfmodError):
    """No mechanism works here. The message says why, for each."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="tfmod-")).resolve()
    try:
        yield folder
    finally:
        remove_tree(folder)


@dataclass(frozen=True)
class Sandbox:
    """For one command at a time. Each finds the real files, and what earlier ones downloaded."""

    mechanism: str
    scratch: Path
    """From `scratch_folder`. It is removed if tfmod is killed while a command runs."""

    @classmethod
    def best(cls, scratch: Path) -> Self:
        chosen = os.environ.get(CHOICE)
        if chosen and chosen not in MECHANISMS:
            raise TfmodError(f"{CHOICE} must be {' or '.join(MECHANISMS)}, not {chosen!r}")
        if sys.platform != "linux":
            raise NoIsolation("that needs Linux")
        reasons = []
        for mechanism in [chosen] if chosen else MECHANISMS:
            sandbox = cls(mechanism, scratch)
            try:
                sandbox._try_out()
                return sandbox
            except TfmodError as error:
                reasons.append(f"{mechanism}: {error}")
        raise NoIsolation("; ".join(reasons))

    @contextmanager
    def running(
        self, command: Sequence[str], writable: Sequence[Path], **options: Any
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Only writes in `writable` last. `options` are Popen's, and `stdout` takes errors too."""
        changes, work = self.scratch / "changes", tempfile.mkdtemp("", "", self.scratch)
        changes.mkdir(exist_ok=True)
        folders = [str(folder.resolve()) for folder in writable]
        plan = Plan(self.mechanism, list(command), folders, str(changes), work, str(self.scratch))
        supervisor = subprocess.Popen(
            [*PYTHON, SUPERVISOR, json.dumps(asdict(plan))],
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            **options,
        )
        try:
            yield supervisor
        finally:
            complaint = os.fsdecode(supervisor.communicate(b".")[1]).strip()
            remove_tree(work)
            keep_only_downloads(str(changes))
        if complaint and supervisor.returncode in (1, CANNOT_START):
            raise TfmodError(complaint)

    def _try_out(self) -> None:
        """A kernel or container may accept the set-up and still not do its part."""
        folder, real = Path(tempfile.mkdtemp(dir=self.scratch)), self.scratch / "real"
        real.write_text("")
        command = [*PYTHON, TRIAL, str(real)]
        with self.running(command, [folder], cwd=folder, stdout=subprocess.DEVNULL) as trial:
            status = trial.wait()
        if real.read_text():
            raise TfmodError("it does not stop writes")
        if not (folder / "own").exists() or (status and self.mechanism == "overlay"):
            raise TfmodError(f"a program cannot write in {self.scratch.parent} under it")
