"""Reads the arrays and tables that a run has left in its copy of the project."""

import csv
import io
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from codemods.verify.probe.figures import figures
from codemods.verify.probe.trace import Array, Result, Trace

ARRAYS, TABLES = (".npy", ".npz"), (".csv", ".tsv")
SUFFIXES = (*ARRAYS, *TABLES, ".txt", ".json", ".jsonl", ".dat", ".out")
MOST_FILES, LARGEST_ARRAY, LARGEST_TEXT = 200, 64 << 20, 8 << 20
Stamps = dict[Path, tuple[int, int]]


def stamps(folder: Path) -> Stamps:
    paths = (Path(top, name) for top, _, names in os.walk(folder) for name in names)
    found = {path: path.lstat() for path in paths if path.suffix.lower() in SUFFIXES}
    return {path: (status.st_size, status.st_mtime_ns) for path, status in found.items()}


def note_saved(folder: Path, before: Stamps, trace: Trace) -> None:
    written = sorted(path for path, stamp in stamps(folder).items() if before.get(path) != stamp)
    moments = [part.facts["moment"] for part in trace.parts() if "moment" in part.facts]
    has_drifted, draws = any(m[1] for m in moments), " ".join(sorted(m[2] for m in moments))
    if written[MOST_FILES:]:
        trace.add_gap(f"of {len(written)} saved files, only the first {MOST_FILES} were compared")
    for path in filter(Path.is_file, written[:MOST_FILES]):
        name = path.relative_to(folder).as_posix()
        try:
            numbers = {label: trace.store(array) for label, array in _numbers(path)}
        except (OSError, ValueError, EOFError, csv.Error, zipfile.BadZipFile) as error:
            trace.add_gap(f"{name} was not compared: {error}")
        else:
            if numbers:
                trace.add_result(Result(name, "", "", numbers, 0, has_drifted, draws))


def _numbers(path: Path) -> Iterator[tuple[str, Array]]:
    suffix = path.suffix.lower()
    largest = LARGEST_ARRAY if suffix in ARRAYS else LARGEST_TEXT
    if path.stat().st_size > largest:
        raise ValueError(f"it is over {largest >> 20} MB")
    if suffix in ARRAYS:
        with path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            arrays = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        yield from ((label, a) for label, a in arrays.items() if a.dtype.kind in "fiubc")
        return
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if suffix in TABLES:
        yield from _columns(text)
    else:
        yield from figures(text).items()


def _columns(text: str) -> Iterator[tuple[str, Array]]:
    delimiter = max(",\t; ", key=lambda mark: (mark != " " and mark in text[:2000], mark == " "))
    rows = list(filter(None, csv.reader(io.StringIO(text), delimiter=delimiter)))
    has_header = bool(rows) and not any(map(figures, rows[0]))
    for place, column in enumerate(zip(*rows, strict=False)):
        name = column[0] if has_header and column[0] else f"column {place + 1}"
        label = re.sub(r"\W+", "_", name.strip())
        cells = (f"c_{label} {cell}" for cell in column[has_header:])
        found = list(figures("\n".join(cells)).values())
        if found:
            yield name.strip(), np.concatenate(found, axis=1)
