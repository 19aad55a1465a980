"""Which files make up the project, and which of them the user asked about."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from codemods.errors import TfmodError
from codemods.sources.source import Source

ROOT_MARKERS = (".git", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")
SKIPPED_FOLDERS = {"__pycache__", "node_modules", "site-packages"}


@dataclass(frozen=True)
class Tree:
    root: Path
    sources: dict[Path, Source]
    targets: frozenset[Path]
    """The files asked about. The others are read only to understand these."""
    unopened: dict[Path, str]


def discover(paths: Sequence[Path]) -> Tree:
    for path in paths:
        if not path.exists():
            raise TfmodError(f"{path}: no such file or folder")
    asked = [Path(os.path.abspath(path)) for path in paths]
    roots = {project_root(path) for path in asked}
    targets = frozenset(file for path in asked for file in python_files(path))
    around = (file for root in roots - set(asked) for file in python_files(root))
    sources, unopened = {}, {}
    for file in sorted(targets.union(around)):
        try:
            sources[file] = Source(file, file.read_bytes())
        except OSError as error:
            unopened[file] = error.strerror or str(error)
    return Tree(Path(os.path.commonpath(list(roots))), sources, targets, unopened)


def project_root(path: Path) -> Path:
    """The nearest folder that looks like the top of a project, else the one above the package."""
    start = path if path.is_dir() else path.parent
    folders = [start, *start.parents]
    marked = (f for f in folders if any((f / marker).exists() for marker in ROOT_MARKERS))
    packages = [f for f in folders if (f / "__init__.py").exists()]
    return next(marked, packages[-1] if start in packages else start)


def python_files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if not is_skipped(Path(folder, name))]
        yield from (Path(folder, name) for name in names if name.endswith(".py"))


def is_skipped(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()
    return folder.name.startswith(".") or folder.name in SKIPPED_FOLDERS or is_environment
