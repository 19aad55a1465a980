"""What a project ignores. Git says so where it can; elsewhere `.gitignore` files are read."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from codemods.sources.git import checkout_of, listed_files

Patterns = list[tuple[Path, GitIgnoreSpec]]
"""Each set of patterns with the folder that it is relative to, outermost first."""


def compiled(lines: Iterable[str]) -> GitIgnoreSpec:
    """As in git, a malformed pattern matches nothing."""
    patterns: list[Any] = []
    for line in lines:
        with suppress(ValueError, re.error):
            # To pathspec, `a/**` matches the folder too, so nothing in it could be taken back.
            patterns += GitIgnoreSpec.from_lines([re.sub(r"/\*\*$", "/**/*", line)]).patterns
    return GitIgnoreSpec(patterns)


def matches(patterns: Patterns, path: Path, is_folder: bool) -> bool:
    for base, spec in reversed(patterns):
        if path.is_relative_to(base) and path != base:
            verdict = _verdict(spec, path.relative_to(base).as_posix(), is_folder)
            if verdict is not None:
                return verdict
    return False


def _verdict(spec: GitIgnoreSpec, name: str, is_folder: bool) -> bool | None:
    if not is_folder:
        return spec.check_file(name).include
    # `check_file` takes every name for a file's, so it would let `*` overrule a later `!*/`.
    matching = (p for p in reversed(list(spec.patterns)) if p.match_file(f"{name}/"))
    return next((pattern.include for pattern in matching), None)


@dataclass
class ByGit:
    checkout: Path
    ignored: set[Path]

    def ignores(self, path: Path, is_folder: bool) -> bool:
        return path in self.ignored

    def tracks(self, folder: Path) -> bool:
        return folder in self._tracked_folders

    def inside(self, folder: Path) -> "Ignoring":
        return ignoring_in(folder) if checkout_of(folder) == folder else self

    @cached_property
    def _tracked_folders(self) -> set[Path]:
        folders = {file.parent for file in listed_files(self.checkout) or ()}
        return folders.union(*(folder.parents for folder in folders))


@dataclass
class ByPatterns:
    patterns: Patterns

    def ignores(self, path: Path, is_folder: bool) -> bool:
        return matches(self.patterns, path, is_folder)

    def tracks(self, folder: Path) -> bool:
        return False

    def inside(self, folder: Path) -> "Ignoring":
        if checkout_of(folder) == folder:
            return ignoring_in(folder)
        return ByPatterns(self.patterns + _patterns_in(folder))


Ignoring = ByGit | ByPatterns


def ignoring_in(folder: Path) -> Ignoring:
    """What is ignored in a folder, be the folder itself ignored or not."""
    checkout = checkout_of(folder)
    if checkout is None:
        return ByPatterns(_patterns_in(folder))
    ignored = listed_files(checkout, "--others", "--ignored", "--exclude-standard", "--directory")
    if ignored is not None:
        return ByGit(checkout, set() if folder in ignored else ignored)
    above = [f for f in reversed(folder.parents) if f.is_relative_to(checkout)]
    outer = _patterns_in(checkout, ".git/info/exclude")
    outer += [found for f in above for found in _patterns_in(f)]
    return ByPatterns(([] if matches(outer, folder, True) else outer) + _patterns_in(folder))


def _patterns_in(folder: Path, name: str = ".gitignore") -> Patterns:
    file = folder / name
    with suppress(OSError):
        if file.is_file():
            return [(folder, compiled(file.read_text("utf-8-sig", "replace").splitlines()))]
    return []
