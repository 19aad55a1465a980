"""The saved models and checkpoints that lie in a project, recognised without TensorFlow."""

import mmap
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from codemods.sources.discovery import is_installed, is_skipped

HDF5_ENDINGS = (".h5", ".hdf5", ".hd5", ".hdf", ".keras", ".model", ".weights")
"""Standalone Keras wrote HDF5 under any name. These were the usual ones."""
MAX_OTHER_FILES, MAX_TEXT_BYTES = 2000, 2**20


@dataclass(frozen=True)
class SavedFile:
    kind: Literal["SavedModel", "checkpoint", "HDF5"]
    path: Path
    """What a program passes to load it: the folder, the prefix or the file."""
    index: Path
    """The file that names its contents."""

    def holds(self, text: str) -> bool:
        """Configurations and variable names are stored as plain text in all three formats."""
        try:
            with (
                self.index.open("rb") as file,
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
            ):
                return data.find(text.encode()) >= 0
        except (OSError, ValueError):
            return False

    @property
    def is_from_keras_2(self) -> bool:
        if self.kind == "HDF5":
            return self.holds("layer_names") and not self.holds('"DTypePolicy"')
        has_old_kernels = self.holds("/kernel/") and not self.holds("_kernel/")
        return self.holds("layer_with_weights") or (self.holds("OBJECT_GRAPH") and has_old_kernels)


def saved_files(root: Path) -> Iterator[SavedFile]:
    """Those that git ignores count too, as trained weights mostly are."""
    for name, subfolders, files in os.walk(root):
        folder = Path(name)
        subfolders[:] = sorted(sub for sub in subfolders if not is_skipped(folder / sub))
        if "saved_model.pb" in files:
            subfolders.clear()
            yield SavedFile("SavedModel", folder, folder / "variables" / "variables.index")
        for file in sorted(files):
            if file.endswith(HDF5_ENDINGS):
                yield SavedFile("HDF5", folder / file, folder / file)
            elif file.endswith(".index"):
                yield SavedFile("checkpoint", folder / file.removesuffix(".index"), folder / file)


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def other_files(root: Path, sources: Collection[Path]) -> list[Path]:
    """The files and links beside the Python code, hidden and ignored ones too, up to a limit."""
    return list(islice((path for path in _all_below(root) if path not in sources), MAX_OTHER_FILES))


def _all_below(root: Path) -> Iterator[Path]:
    for name, subfolders, files in os.walk(root):
        folder = Path(name)
        own = (sub for sub in subfolders if sub != ".git" and not is_installed(folder / sub))
        subfolders[:] = sorted(own)
        yield from (folder / sub for sub in subfolders if os.path.islink(folder / sub))
        yield from (folder / file for file in sorted(files))


def may_mention(root: Path, sources: Collection[Path], words: set[str]) -> bool:
    """Whether a word is in another file's name or text. What cannot be read through may hold it."""
    files = other_files(root, sources)
    if len(files) == MAX_OTHER_FILES:
        return True
    names = (path.relative_to(root).as_posix() for path in files)
    return any(words & words_in(name) for name in names) or any(_holds(f, words) for f in files)


def _holds(path: Path, words: set[str]) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            data = file.read(MAX_TEXT_BYTES)
    except OSError:
        return True
    is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = data.decode("utf-16" if is_utf16 else "utf-8", errors="replace")
    return "\0" not in text and (len(data) == MAX_TEXT_BYTES or bool(words & words_in(text)))
