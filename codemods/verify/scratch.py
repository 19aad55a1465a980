"""Makes the copy of a project in which a program runs."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from codemods.errors import TfmodError

LEFT_OUT = {".git", ".hg", ".svn", ".tox", ".mypy_cache", "__pycache__", "node_modules"}
LARGE_FILE = 8 << 20
COPY_BUDGET = 256 << 20
CROWDED_FOLDER = 1000
NEVER_IN_BULK = (".py", ".ipynb", ".index", ".h5", ".keras", ".pb")
MAY_NAME_PATHS = (".py", ".ipynb", ".yaml", ".yml", ".toml", ".cfg", ".ini", ".sh")
NEIGHBOUR = re.compile(r"""\.\.(?:/|["'] ?[,/] ?["'])(\w[\w.-]*)""")


def copy_project(root: Path, copy: Path) -> None:
    """Copy code and small files, and link to bulky data, which `probe.guard` keeps unwritten."""
    try:
        _copy(root, copy, COPY_BUDGET, {root.resolve(), copy.parent.resolve()})
    except OSError as error:
        raise TfmodError(f"cannot copy {error.filename} to scratch: {error.strerror}") from None


def copy_neighbours(root: Path, copy: Path, command: Sequence[str]) -> None:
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
            copy_project(neighbour, target)
        elif neighbour.is_file():
            target.symlink_to(neighbour.resolve())


def _copy(folder: Path, copy: Path, budget: int, above: set[Path]) -> int:
    entries = list(os.scandir(folder))
    if len(entries) > CROWDED_FOLDER and all(
        entry.is_file() and not entry.name.endswith(NEVER_IN_BULK) for entry in entries
    ):
        copy.symlink_to(folder.resolve(), target_is_directory=True)
        return budget
    copy.mkdir(parents=True)
    for entry in entries:
        path, target = Path(entry.path), copy / entry.name
        if not os.access(path, os.R_OK):
            continue
        if entry.is_dir():
            if not is_left_out(path) and path.resolve() not in above:
                budget = _copy(path, target, budget, above | {path.resolve()})
        elif entry.is_file():
            size = entry.stat().st_size
            if entry.name.endswith(".py") or size <= min(LARGE_FILE, budget):
                shutil.copy2(path, target)
                budget -= size
            else:
                target.symlink_to(path.resolve())
    return budget


def is_left_out(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()
    return folder.name in LEFT_OUT or is_environment
