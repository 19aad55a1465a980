"""Which files make up the project, and which of them the user asked about."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

from codemods.config import Settings
from codemods.errors import TfmodError
from codemods.sources.environments import files_beside
from codemods.sources.ignoring import Ignoring, compiled, ignoring_in, matches
from codemods.sources.notebook import MAX_NOTEBOOK_BYTES, Notebook
from codemods.sources.pins import Manifest, is_manifest
from codemods.sources.scripts import is_script
from codemods.sources.source import Source

ROOT_MARKERS = (".git", "pyproject.toml", "setup.py", "setup.cfg")
MAX_ENTRIES_ASIDE = 20_000
PYTHON_ENDINGS = (".py", ".pyw", ".ipynb")
COPIES = {"__pycache__", "node_modules", "site-packages", "dist-packages"}
COPIES |= {".git", ".hg", ".svn", ".ipynb_checkpoints"}


@dataclass
class Tree:
    root: Path
    sources: dict[Path, Source] = field(default_factory=dict)
    """Python files and notebooks."""
    manifests: dict[Path, Source] = field(default_factory=dict)
    passed_over: dict[Path, Path] = field(default_factory=dict)
    """What was set aside and stayed unread, each with a file in it that uses TensorFlow."""
    outside: set[Path] = field(default_factory=set)
    """Imported files that a link to a folder brings in from outside the project."""
    targets: set[Path] = field(default_factory=set)
    """The files asked about. The others are read only to understand these."""
    unopened: dict[Path, str] = field(default_factory=dict)
    set_aside: dict[Path, str] = field(default_factory=dict)
    """Files and folders that are left out unless something imports them, each with the reason."""
    untracked_support: dict[Path, set[Path]] = field(default_factory=dict)
    """Support modules that git does not track, each with the staged files that name it."""
    beside: dict[Path, Source] = field(default_factory=dict)
    """Read only for what they show of eras: lock files, Dockerfiles, pins above the root."""
    roots: set[Path] = field(default_factory=set)
    """The tops of the projects that were read. With several, `root` holds them all."""
    excluded: set[Path] = field(default_factory=set)
    settings: Settings = field(default_factory=Settings)

    @property
    def files(self) -> dict[Path, Source]:
        return self.beside | self.sources | self.manifests

    def excludes(self, path: Path, is_folder: bool) -> bool:
        table = self.settings.table_for(path)
        if not table.home or not table.exclude:
            return False
        return matches([(table.home, _patterns(table.exclude))], path, is_folder)


_patterns = cache(compiled)


def discover(paths: Sequence[Path], settings: Settings | None = None) -> Tree:
    asked = [Path(os.path.abspath(path)) for path in paths]
    roots = sorted({project_root(path) for path in asked})
    tree = Tree(common_root(paths), settings=settings or Settings(), roots=set(roots))
    walker = Walker(tree)
    tree.targets.update(file for path in asked for file in walker.files(path))
    around = (file for root in roots if root not in asked for file in walker.files(root))
    everything = sorted(tree.targets.union(around))
    # A file that is linked from elsewhere in the tree is read once, under its own name.
    for file in sorted(everything, key=Path.is_symlink):
        first = walker.seen.setdefault(os.path.realpath(file), file)
        if first == file:
            read_into(tree, file)
        elif file in tree.targets:
            tree.targets.add(first)
    tree.sources = dict(sorted(tree.sources.items()))
    tree.beside = files_beside(tree.roots, tree.sources)
    return tree


def read_into(tree: Tree, path: Path) -> None:
    try:
        if path.exists() and not path.is_file():
            return
        with path.open("rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size, MAX_NOTEBOOK_BYTES + 1))
    except OSError as error:
        tree.unopened[path] = error.strerror or str(error)
        return
    if is_manifest(path):
        tree.manifests[path] = Manifest(path, data)
    else:
        tree.sources[path] = (Notebook if path.suffix.lower() == ".ipynb" else Source)(path, data)


def common_root(paths: Sequence[Path]) -> Path:
    for path in paths:
        if not path.exists():
            raise TfmodError(f"{path}: no such file or folder")
    return Path(os.path.commonpath([project_root(Path(os.path.abspath(p))) for p in paths]))


def project_root(path: Path) -> Path:
    """The nearest folder that looks like the top of a project, else the one above the package."""
    start = path if path.is_dir() else path.parent
    folders = [f for f in [start, *start.parents] if f == start or f not in (Path.home(), f.parent)]
    for markers in (ROOT_MARKERS, ("requirements.txt",)):
        if marked := [f for f in folders if any((f / marker).exists() for marker in markers)]:
            return marked[0]
    packages = [folder for folder in folders if (folder / "__init__.py").exists()]
    return packages[-1] if start in packages else start


class Walker:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.seen: dict[str, Path] = {}

    def files(self, path: Path) -> Iterator[Path]:
        """What is named outright is taken even if git ignores it, but not if it is excluded."""
        if self.tree.excludes(path, path.is_dir()):
            return
        if path.is_dir():
            yield from self._below(path)
        elif _is_read(path) or is_script(path):
            yield path

    def _below(self, top: Path) -> Iterator[Path]:
        stack = [(top, ignoring_in(top))]
        while stack:
            folder, ignoring = stack.pop()
            try:
                entries = list(os.scandir(folder))
            except OSError as error:
                self.tree.unopened[folder] = error.strerror or str(error)
                self.tree.targets.add(folder)
                continue
            for entry in entries:
                path = folder / entry.name
                is_folder = os.path.isdir(path) if entry.is_symlink() else entry.is_dir()
                if is_installed(path) if is_folder else not _is_read(path):
                    continue
                if self.tree.excludes(path, is_folder):
                    self.tree.excluded.add(path)
                    continue
                if reason := _reason_to_set_aside(path, is_folder, ignoring):
                    self.tree.set_aside[path] = reason
                elif is_folder:
                    stack.append((path, ignoring.inside(path)))
                else:
                    yield path


def programs_in(top: Path, tree: Tree) -> Iterator[Path]:
    """The Python files in what was set aside, top down. A data set is searched only in part."""
    if not os.path.isdir(top):
        yield from [] if is_manifest(top) else [top]
        return
    folders, seen, left = [top], set(), MAX_ENTRIES_ASIDE
    for folder in folders:
        if left <= 0 or (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        with suppress(OSError), os.scandir(folder) as listing:
            entries = list(islice(listing, MAX_ENTRIES_ASIDE))
            left -= len(entries)
            for entry in sorted(entries, key=lambda entry: entry.name):
                is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
                if not (is_folder or entry.name.endswith(PYTHON_ENDINGS)):
                    continue
                if tree.excludes(path := folder / entry.name, is_folder):
                    continue
                if not is_folder:
                    yield path
                elif not is_installed(path):
                    folders.append(path)


def _reason_to_set_aside(path: Path, is_folder: bool, ignoring: Ignoring) -> str | None:
    if is_folder and path.is_symlink():
        return "is a link to a folder"
    if ignoring.ignores(path, is_folder):
        return "is ignored by git"
    if is_folder and path.name.startswith(".") and not ignoring.tracks(path):
        return "is a hidden folder"
    return None


def _is_read(path: Path) -> bool:
    if path.name.startswith(("._", ".#")):  # Left by macOS and Emacs.
        return False
    if path.suffix.lower() in PYTHON_ENDINGS or is_manifest(path):
        return True
    return not path.suffix and is_script(path)


def is_installed(folder: Path) -> bool:
    """Whether it holds an environment, or a tool's copies of files."""
    marks = ("pyvenv.cfg", "conda-meta", "bin/activate_this.py")
    return folder.name in COPIES or any(os.path.exists(folder / mark) for mark in marks)


def is_skipped(folder: Path) -> bool:
    return folder.name.startswith(".") or is_installed(folder)
