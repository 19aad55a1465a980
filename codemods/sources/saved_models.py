"""The saved models and checkpoints that lie in a project, recognised without TensorFlow."""

import mmap
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from codemods.sources.discovery import is_skipped

HDF5_ENDINGS = (".h5", ".hdf5", ".hd5", ".hdf", ".keras", ".model", ".weights")
"""Standalone Keras wrote HDF5 under any name. These were the usual ones."""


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
