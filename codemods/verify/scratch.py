"""Makes the copy of a project in which a program runs."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from codemods.errors import TfmodError

LEFT_OUT = {".git", ".hg", ".svn", ".tox", ".mypy_cache", "__pycache__", "node_modules"}
CROWDED_FOLDER = 1000
LEAST_COST = 8 << 10
"""What an entry of a crowded folder counts for, in bytes."""
NEVER_IN_BULK = (".py", ".ipynb", ".index", ".h5", ".keras", ".pb")
MAY_NAME_PATHS = (".py", ".ipynb", ".yaml", ".yml", ".toml", ".cfg", ".ini", ".sh")
NEIGHBOUR = re.compile(r"""\.\.(?:/|["'] ?[,/] ?["'])(\w[\w.-]*)""")


@dataclass(frozen=True)
class Limits:
    """The bytes to copy. What is past them is linked."""

    file: int
    total: int


GUARDED = Limits(8 << 20, 256 << 20)
UNGUARDED = Limits(2 << 30, 2 << 30)
"""With no sandbox, a write through a link is real."""


def copy_project(root: Path, copy: Path, limits: Limits = UNGUARDED) -> None:
    """Copy code and small files, and link to bulky data."""
    try:
        _copy(root, copy, limits.file, limits.total, {root.resolve(), copy.parent.resolve()})
    except OSError as error:
        raise TfmodError(f"cannot copy {error.filename} to scratch: {error.strerror}") from None


def copy_neighbours(root: Path, copy: Path, command: Sequence[str], limits: Limits) -> None:
    """Bring along what lies beside the project, where its code or the command says `../data`."""
    sources = (path for path in copy.rglob("*") if path.suffix in MAY_NAME_PATHS)
    texts = [
        path.read_text(errors="replace")
        for path in sources
        if not path.is_symlink() and path.is_file()
    ]
    for name in {name for text in (*texts, *command) for name in NEIGHBOUR.findall(text)}:
        neighbour, target = root.parent / name, copy.parent / name
        if neighbour.is_dir() and not target.exists():
            copy_project(neighbour, target, limits)
        elif neighbour.is_file() and neighbour.stat().st_size <= limits.file:
            shutil.copy2(neighbour, target)
        elif neighbour.is_file():
            target.symlink_to(neighbour.resolve())


def _copy(folder: Path, copy: Path, largest: int, budget: int, above: set[Path]) -> int:
    entries = list(os.scandir(folder))
    if len(entries) > CROWDED_FOLDER and all(
        entry.is_file() and not entry.name.endswith(NEVER_IN_BULK) for entry in entries
    ):
        if len(entries) * LEAST_COST > budget:
            copy.symlink_to(folder.resolve(), target_is_directory=True)
            return budget
        budget -= len(entries) * LEAST_COST
    copy.mkdir(parents=True)
    for entry in entries:
        path, target = Path(entry.path), copy / entry.name
        if not os.access(path, os.R_OK):
            continue
        if entry.is_dir():
            if not is_left_out(path) and path.resolve() not in above:
                budget = _copy(path, target, largest, budget, above | {path.resolve()})
        elif entry.is_file():
            size = entry.stat().st_size
            if entry.name.endswith(".py") or size <= min(largest, budget):
                shutil.copy2(path, target)
                budget -= size
            else:
                target.symlink_to(path.resolve())
    return budget


def is_left_out(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()
    return folder.name in LEFT_OUT or is_environment
