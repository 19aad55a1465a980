"""Digests of a project's lines, which show what a port has changed without holding the code."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Self

from codemods.sources.source import Source, Unreadable

FILE = "lines.json"


class Lines(dict[str, str]):
    """By their places, such as `train.py:4` or `a.ipynb#cell2:1`. Comments are left out."""

    @classmethod
    def of(cls, sources: Mapping[Path, Source]) -> Self:
        return cls(pair for path, source in sources.items() for pair in _lines(path, source))

    @classmethod
    def read(cls, folder: str) -> Self | None:
        path = Path(folder, FILE)
        return cls(json.loads(path.read_bytes())) if path.exists() else None

    def write(self, folder: str) -> None:
        Path(folder, FILE).write_text(json.dumps(self), encoding="utf-8")

    def changed_since(self, old: "Lines") -> dict[str, set[str]]:
        """Each new or changed line, or the one after a deletion, with the digests it replaces."""
        changed, earlier = {}, old.by_file()
        for file, places in self.by_file().items():
            before, after = [old[p] for p in earlier.get(file, [])], [self[p] for p in places]
            steps = SequenceMatcher(None, before, after).get_opcodes() if before != after else []
            for step, start, end, new_start, new_end in steps:
                touched = places[new_start:new_end] or places[min(new_start, len(places) - 1) :][:1]
                replaced = set(before[start:end])
                for place in touched if step != "equal" else ():
                    if step == "delete" or self[place] not in replaced:
                        changed[place] = replaced
        return changed

    def by_file(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for place in self:
            files[file_of(place)].append(place)
        return files


def digest(line: str) -> str:
    return f"{zlib.crc32(line.strip().encode(errors='replace')) >> 8:x}"


def place_at(path: Path, line: int, cell: int | None) -> str:
    return f"{path.as_posix()}{f'#cell{cell}' if cell else ''}:{line}"


def file_of(place: str) -> str:
    return place.rpartition(":")[0].partition("#cell")[0]


def pieces(source: Source) -> list[tuple[int | None, int, str]]:
    """The file or its cells: the number, the offset in the source's text, and the code."""
    try:
        cells = getattr(source, "cells", None)
        return (
            [(None, 0, source.text)]
            if cells is None
            else [(c.number, c.start, c.code) for c in cells]
        )
    except Unreadable:
        return []


def _lines(path: Path, source: Source) -> Iterator[tuple[str, str]]:
    for cell, _, code in pieces(source):
        for number, line in enumerate(code.split("\n"), 1):
            if line.strip()[:1] not in ("", "#"):
                yield place_at(path, number, cell), digest(line)
