"""Keeps what a program overwrites outside its scratch copy, so that it can be put back.

Each path has a note in a folder, and beside it a copy of the file if there was one.
"""

from __future__ import annotations

import filecmp
import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

KEPT = ".kept"
SYSTEM = ("/dev/", "/proc/", "/sys/")


class Keeper:
    def __init__(self, folder: str, originals: list[str], started: float) -> None:
        self.folder, self.started = folder, started
        self.originals = tuple(original + os.sep for original in originals)

    def keep(self, path: str, is_checkpoint: bool = False) -> None:
        """A new file is removed only from the project, or as a checkpoint: it may be a download."""
        path = os.path.realpath(path)
        is_own = is_checkpoint or path.startswith(self.originals)
        is_cache = f"{os.sep}." in path or path.startswith(SYSTEM)
        if os.path.isdir(path) or not (is_own or (os.path.isfile(path) and not is_cache)):
            return
        if os.path.isfile(path) and os.path.getctime(path) > self.started:
            return  # This run made it.
        note = self._note(path)
        if not os.path.exists(note):
            if os.path.isfile(path):
                shutil.copy2(path, f"{note}.kept")
            Path(note).write_bytes(os.fsencode(path))

    def note_new(self, path: str) -> None:
        path = os.path.realpath(path)
        Path(self._note(path)).write_bytes(os.fsencode(path))

    def _note(self, path: str) -> str:
        os.makedirs(self.folder, exist_ok=True)
        return os.path.join(self.folder, hashlib.sha1(os.fsencode(path)).hexdigest())


def put_back(folder: Path) -> None:
    notes = {os.fsdecode(note.read_bytes()): note for note in folder.glob("*") if not note.suffix}
    for name in sorted(filter(None, notes), reverse=True):
        path, kept = Path(name), notes[name].with_suffix(".kept")
        if not kept.exists():
            with suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()
        elif not (path.is_file() and filecmp.cmp(kept, path, shallow=False)):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(kept, path)
