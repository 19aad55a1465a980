"""Finds the project's code as it was before the fix."""

import io
import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from codemods.config import Settings
from codemods.engine.incremental import check_tree
from codemods.project.project import Project
from codemods.sources.discovery import Tree
from codemods.sources.git import checkout_of, git
from codemods.sources.notebook import Notebook
from codemods.sources.source import Source
from codemods.support import MODULE_NAME

MAX_VERSIONS = 8


class Before(NamedTuple):
    sources: dict[Path, Source]
    commit: str | None = None


def from_git(tree: Tree, needed: Collection[Path], release: tuple[int, int]) -> Before:
    """The last commit in which `fix` has work on the needed files, or else the last of all."""
    checkout = checkout_of(tree.root)
    files = _with_imports(tree, needed)
    latest = None
    for commit in _commits(checkout, files) if checkout else ():
        assert checkout
        version = Before(tree.sources | _sources_at(commit, checkout, tree.root), commit)
        old = {file: version.sources[file].data for file in files}
        is_edited = any(data != tree.sources[file].data for file, data in old.items())
        is_migrated = any(MODULE_NAME.encode() in data for data in old.values())
        if not is_migrated and (
            (is_edited and not latest) or _is_old(tree, version, files, release)
        ):
            return version
        latest = latest or version
    return latest or Before(tree.sources)


def _with_imports(tree: Tree, needed: Collection[Path]) -> list[Path]:
    imports, files = Project(tree.root, tree.sources).imports, list(needed)
    for file in files:
        files += [imported for imported in imports.get(file, ()) if imported not in files]
    return [file for file in files if not file.stem.startswith(MODULE_NAME)]


def _commits(checkout: Path, files: list[Path]) -> list[str]:
    """Those that changed the files, latest first. The first has them as they are committed."""
    names = [file.relative_to(checkout).as_posix() for file in files]
    log = "log", "--first-parent", "--format=%h", f"--max-count={MAX_VERSIONS}", "HEAD", "--"
    return (git(checkout, "--literal-pathspecs", *log, *names) or b"").decode().split()


def _sources_at(commit: str, checkout: Path, root: Path) -> dict[Path, Source]:
    blobs = dict(_blobs(commit, checkout, root))
    output = io.BytesIO(
        git(checkout, "cat-file", "--batch", typed=b"\n".join(blobs.values())) or b""
    )
    sources = {}
    for path in blobs:
        if (header := output.readline().split()) and header[-1].isdigit():
            data = output.read(int(header[-1]) + 1)[:-1]
            sources[path] = (Notebook if path.suffix == ".ipynb" else Source)(path, data)
    return sources


def _blobs(commit: str, checkout: Path, root: Path) -> Iterator[tuple[Path, bytes]]:
    for entry in filter(None, (git(checkout, "ls-tree", "-rz", commit) or b"").split(b"\0")):
        header, _, name = entry.partition(b"\t")
        path = checkout / os.fsdecode(name)
        if header.startswith(b"100") and path.suffix in (".py", ".ipynb") and root in path.parents:
            yield path, header.split()[2]


def _is_old(tree: Tree, version: Before, files: list[Path], release: tuple[int, int]) -> bool:
    sources = {file: version.sources[file] for file in files}
    then = replace(tree, sources=sources, targets=set(files), beside={}, untracked_support={})
    outcome, _ = check_tree(then, Settings(release))
    return any(found.fix == "safe" for found in outcome.findings)
