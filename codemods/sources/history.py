"""When git first saw each version of a file, and what the dependency files held along the way."""

import hashlib
import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from codemods.sources.environments import environment, is_environment
from codemods.sources.git import checkout_of, git
from codemods.sources.source import Source

MAX_COMMITS = 10_000
MAX_VERSIONS = 100
"""Of one dependency file. A lock file can have thousands, each a megabyte long."""
LOG = (
    *("log", "--first-parent", "-m", "--root", "--raw", "-z", "--no-abbrev", "--no-renames"),
    *("--no-textconv", "--no-ext-diff", "--no-color", "--no-relative", "--format=%at"),
    *(f"--max-count={MAX_COMMITS}", "HEAD", "--"),
)
ENTRY = re.compile(rb"(?P<time>\d+)\0|:\d+ \d+ \w+ (?P<blob>\w+) \w+\0(?P<name>[^\0]*)\0")


@dataclass(frozen=True, order=True)
class Commit:
    number: int
    """Its place on the main line, oldest first."""
    day: date


@dataclass(frozen=True)
class Version:
    commit: Commit
    blob: str


class History:
    """The main line of a checkout. In a shallow clone, the first commit seems to write every file.

    That makes files look newer than they are, and never older.
    """

    def __init__(self, checkout: Path) -> None:
        self.checkout = checkout
        self._first_seen: dict[str, Commit] = {}
        by_name = defaultdict(list)
        for name, version in _changes(git(checkout, *LOG) or b""):
            by_name[name].append(version)
            self._first_seen.setdefault(version.blob, version.commit)
        self._versions = {checkout / os.fsdecode(name): found for name, found in by_name.items()}
        """Oldest first. A deletion is a version too."""

    def first_commit_with(self, source: Source) -> Commit | None:
        """The commit that wrote the file as it now stands, under any name."""
        blobs = map(self._blob, (source.data, source.data.replace(b"\r\n", b"\n")))
        return next(filter(None, map(self._first_seen.get, blobs)), None)

    def commits_to(self, path: Path) -> list[Commit]:
        """The commits that wrote each version of a file, if under another name."""
        blobs = {version.blob for version in self._versions.get(path, [])} - {self._blob(b"")}
        return sorted(self._first_seen[blob] for blob in blobs if blob.strip("0"))

    def _blob(self, data: bytes) -> str:
        algorithm = "sha256" if len(next(iter(self._first_seen), "")) == 64 else "sha1"
        return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest()

    def environments(self) -> list[tuple[Commit, Source]]:
        """Each version of each file that can hold pins, oldest first. A deleted one is empty."""
        wanted = sorted(
            (version.commit, path, version.blob)
            for path, versions in self._versions.items()
            if is_environment(path)
            for version in versions[-MAX_VERSIONS:]
        )
        contents = self._contents([blob for _, _, blob in wanted]) if wanted else {}
        return [(c, environment(path, contents.get(blob, b""))) for c, path, blob in wanted]

    def _contents(self, blobs: list[str]) -> dict[str, bytes]:
        asked = "\n".join(blob for blob in dict.fromkeys(blobs) if blob.strip("0")).encode()
        output = io.BytesIO(git(self.checkout, "cat-file", "--batch", typed=asked) or b"")
        contents = {}
        while header := output.readline().split():
            if header[-1].isdigit():
                contents[header[0].decode()] = output.read(int(header[-1]) + 1)[:-1]
        return contents


def _changes(log: bytes) -> Iterator[tuple[bytes, Version]]:
    commits: list[tuple[date, list[re.Match[bytes]]]] = []
    for entry in ENTRY.finditer(log):
        if entry["time"]:
            days = min(int(entry["time"]) // 86400, 100_000)
            commits.append((date(1970, 1, 1) + timedelta(days), []))
        elif commits:
            commits[-1][1].append(entry)
    for number, (day, entries) in enumerate(reversed(commits)):
        commit = Commit(number, day)
        yield from ((entry["name"], Version(commit, entry["blob"].decode())) for entry in entries)


def checkouts_of(paths: list[Path]) -> dict[Path, Path]:
    """The checkout round each file that has one."""
    found = {folder: checkout_of(folder) for folder in {path.parent for path in paths}}
    return {path: checkout for path in paths if (checkout := found[path.parent])}


def stamp(checkout: Path) -> bytes:
    """Changes whenever the history does, as by a commit or by deepening a shallow clone."""
    line = git(checkout, "rev-list", "--first-parent", f"--max-count={MAX_COMMITS}", "HEAD", "--")
    return line or b""
