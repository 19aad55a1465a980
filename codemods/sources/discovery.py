"""Which files make up the project, and which of them the user asked about."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from codemods.config import Settings
from codemods.errors import TfmodError
from codemods.sources.notebook import MAX_NOTEBOOK_BYTES, Notebook
from codemods.sources.pins import Manifest, is_manifest
from codemods.sources.source import Source

ROOT_MARKERS = (".git", "pyproject.toml", "setup.py", "setup.cfg")
SKIPPED_FOLDERS = {"__pycache__", "node_modules", "site-packages", "dist-packages"}
Ignores = list[tuple[Path, GitIgnoreSpec]]


@dataclass
class Tree:
    root: Path
    sources: dict[Path, Source] = field(default_factory=dict)
    """Python files and notebooks."""
    manifests: dict[Path, Source] = field(default_factory=dict)
    targets: set[Path] = field(default_factory=set)
    """The files asked about. The others are read only to understand these."""
    unopened: dict[Path, str] = field(default_factory=dict)

    @property
    def files(self) -> dict[Path, Source]:
        return self.sources | self.manifests


def discover(paths: Sequence[Path], settings: Settings | None = None) -> Tree:
    for path in paths:
        if not path.exists():
            raise TfmodError(f"{path}: no such file or folder")
    asked = [Path(os.path.abspath(path)) for path in paths]
    roots = sorted({project_root(path) for path in asked})
    tree, settings = Tree(Path(os.path.commonpath(roots))), settings or Settings()
    excluded = (
        [(settings.home, GitIgnoreSpec.from_lines(settings.exclude))] if settings.home else []
    )
    walker = Walker(tree, excluded)
    tree.targets.update(file for path in asked for file in walker.files(path))
    around = (file for root in roots if root not in asked for file in walker.files(root))
    everything = sorted(tree.targets.union(around))
    # A file that is linked from elsewhere in the tree is read once, under its own name.
    for file in sorted(everything, key=Path.is_symlink):
        first = walker.seen.setdefault(os.path.realpath(file), file)
        if first == file:
            _read(file, tree)
        elif file in tree.targets:
            tree.targets.add(first)
    tree.sources = dict(sorted(tree.sources.items()))
    return tree


def _read(path: Path, tree: Tree) -> None:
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
        tree.sources[path] = (Notebook if path.suffix == ".ipynb" else Source)(path, data)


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
    def __init__(self, tree: Tree, excluded: Ignores) -> None:
        self.tree, self.excluded = tree, excluded
        self.seen: dict[str, Path] = {}

    def files(self, path: Path) -> Iterator[Path]:
        """What is named outright is taken even if git ignores it, but not if it is excluded."""
        if _matches(self.excluded, path, path.is_dir()):
            return
        if not path.is_dir():
            yield from [path] if _is_read(path) or not path.suffix else []
            return
        repository = next((f for f in [path, *path.parents] if (f / ".git").exists()), path)
        above = [folder for folder in reversed(path.parents) if folder.is_relative_to(repository)]
        ignores = _ignores_in(repository, ".git/info/exclude")
        ignores += [found for folder in above for found in _ignores_in(folder)]
        yield from self._below(path, [] if _matches(ignores, path, True) else ignores)

    def _below(self, top: Path, inherited: Ignores) -> Iterator[Path]:
        stack = [(top, inherited)]
        while stack:
            folder, ignores = stack.pop()
            ignores = ignores + _ignores_in(folder)
            try:
                entries = list(os.scandir(folder))
            except OSError as error:
                self.tree.unopened[folder] = error.strerror or str(error)
                self.tree.targets.add(folder)
                continue
            for entry in entries:
                path, is_folder = folder / entry.name, entry.is_dir(follow_symlinks=False)
                if is_skipped(path) if is_folder else not _is_read(path):
                    continue
                if _matches(ignores, path, is_folder) or _matches(self.excluded, path, is_folder):
                    continue
                if is_folder:
                    stack.append((path, ignores))
                else:
                    yield path


def _is_read(path: Path) -> bool:
    is_editor_file = path.name.startswith(("._", ".#"))
    return not is_editor_file and (path.suffix in (".py", ".pyw", ".ipynb") or is_manifest(path))


def is_skipped(folder: Path) -> bool:
    marks = ("pyvenv.cfg", "conda-meta", "bin/activate_this.py")
    is_environment = any(os.path.exists(folder / mark) for mark in marks)
    return folder.name.startswith(".") or folder.name in SKIPPED_FOLDERS or is_environment


def _ignores_in(folder: Path, name: str = ".gitignore") -> Ignores:
    try:
        lines = (folder / name).read_text(encoding="utf-8-sig", errors="replace").splitlines()
        return [(folder, GitIgnoreSpec.from_lines(lines))]
    except (OSError, ValueError):
        return []


def _matches(ignores: Ignores, path: Path, is_folder: bool) -> bool:
    for base, patterns in reversed(ignores):
        if path.is_relative_to(base) and path != base:
            verdict = patterns.check_file(path.relative_to(base).as_posix() + "/" * is_folder)
            if verdict.include is not None:
                return verdict.include
    return False
