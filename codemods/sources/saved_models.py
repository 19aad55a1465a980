"""The saved models and checkpoints that lie in a project, recognised without TensorFlow."""

import hashlib
import json
import mmap
import os
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from codemods.sources.checkpoint_index import names_in_index
from codemods.sources.discovery import is_installed, is_skipped

HDF5_ENDINGS = (".h5", ".hdf5", ".hd5", ".hdf", ".h5py", ".keras", ".model", ".weights")
"""Standalone Keras wrote HDF5 under any name. These were the usual ones."""
MAX_OTHER_FILES, MAX_TEXT_BYTES, MAX_CONFIG_BYTES = 2000, 2**20, 64 * 2**20
MAX_JSON_FILES = 100
"""A folder with more of them, or with more files that have no ending, holds data."""
STORED_JSON = re.compile(rb'\{"\w+": [ -~]+')
HDF5_VERSION = re.compile(rb"[\0-\x08]([123]\.\d\d?\.\d\d?(?:-tf)?)")
KERAS_NAMES = re.compile(rb"layer_names|model_weights|keras_version|_layer_checkpoint_dep")
OLD_WEIGHT = re.compile(r"layer_with_weights|(?<!cell)/(kernel|embeddings)/\.ATTRIBUTES")
NEW_WEIGHT = re.compile(r"/_(kernel|embeddings)/\.ATTRIBUTES")
LFS_START = b"version https://git-lfs"
MARK, MAX_MARK_BYTES = b'\n"converted by tfmod": ', 4096
Kind = Literal["SavedModel", "checkpoint", "HDF5", "archive", "JSON"]


class Origin(NamedTuple):
    """What `convert` notes at the end of each file that it writes."""

    name: str
    sha256: str
    part: str
    """The name under which a `tf.train.Checkpoint` held the model."""
    optimizer: str
    """The same for its optimizer, if that came along."""
    support: list[str]
    """The definitions of support code that the file names."""
    custom: list[str]
    """Those of the project's own."""

    @classmethod
    def of(cls, old: "SavedFile", *held: Any) -> "Origin":
        return cls(old.path.name, old.sha256, *held)

    @property
    def mark(self) -> bytes:
        return MARK + json.dumps(self._asdict()).encode()


@dataclass(frozen=True)
class SavedFile:
    """Each answer is read when it is first asked for. A damaged file has none."""

    path: Path
    """What a program passes to load it: the folder, the prefix or the file."""
    index: Path
    """The file that names its contents, and changes with them."""

    @cached_property
    def kind(self) -> Kind:
        if self.index != self.path:
            return "SavedModel" if self.index.is_relative_to(self.path) else "checkpoint"
        with _mapped(self.path) as data:
            is_json = self.path.suffix == ".json" or data[:1] == b"{"
            return "archive" if data[:2] == b"PK" else "JSON" if is_json else "HDF5"

    @property
    def is_pointer(self) -> bool:
        """Whether it is the few lines that Git LFS leaves in place of a file until it is pulled."""
        with _mapped(self.index) as data:
            return data[: len(LFS_START)] == LFS_START

    def holds(self, text: str) -> bool:
        """The names of layers and variables are stored as plain text."""
        with _mapped(self.index) as data:
            return data.find(text.encode()) >= 0

    @cached_property
    def configs(self) -> list[dict[str, Any]]:
        """The JSON that describes the model and how it was compiled. Weights alone have none."""
        found = []
        for text in self._texts():
            with suppress(ValueError, RecursionError):
                found.append(json.JSONDecoder().raw_decode(text.decode("utf-8-sig").lstrip())[0])
        keys = {"class_name", "optimizer_config", "keras_version"}
        return [config for config in found if isinstance(config, dict) and keys & config.keys()]

    @property
    def _is_other_data(self) -> bool:
        """HDF5 also holds data sets, which can be too large to search. Keras's names come first."""
        with _mapped(self.path) as data:
            return self.kind == "HDF5" and not KERAS_NAMES.search(data[:MAX_TEXT_BYTES])

    def _texts(self) -> Iterator[bytes]:
        if self.kind == "archive":
            with suppress(Exception), zipfile.ZipFile(self.path) as archive:
                for name in ("config.json", "metadata.json"):
                    yield archive.open(name).read(MAX_CONFIG_BYTES)
        elif self.kind != "checkpoint" and not self._is_other_data:
            inside = (self.path / name for name in ("keras_metadata.pb", "saved_model.pb"))
            with _mapped(next(filter(os.path.isfile, inside), self.path)) as data:
                is_json = self.kind == "JSON"
                yield from [data[:MAX_CONFIG_BYTES]] if is_json else STORED_JSON.findall(data)

    @property
    def architecture(self) -> dict[str, Any] | None:
        return next((config for config in self.configs if "class_name" in config), None)

    @cached_property
    def keras_version(self) -> str | None:
        """As Keras wrote it: `2.2.4` for standalone Keras, and `2.2.4-tf` for TensorFlow's."""
        if self.kind != "HDF5":
            stated = (c["keras_version"] for c in self.configs if "keras_version" in c)
            found = HDF5_VERSION.match(f"\0{next(stated, '')}".encode(errors="replace"))
            return found[1].decode() if found else None
        with _mapped(self.path) as data:
            found = HDF5_VERSION.search(data) if data.find(b"keras_version") >= 0 else None
            return found[1].decode() if found else None

    @cached_property
    def is_from_keras_2(self) -> bool:
        if (
            self.origin
            or self._is_other_data
            or (self.kind == "SavedModel" and (self.path / "config.json").exists())
        ):
            return False
        if self.keras_version or self.kind == "JSON":
            return not (self.keras_version or "3").startswith("3")
        if self.kind == "HDF5":
            return self.holds("layer_names") or self.holds("_layer_checkpoint_dependencies")
        with _mapped(self.index) as data:
            names = " ".join(names_in_index(data[:MAX_CONFIG_BYTES]))
        has_old_weights = OLD_WEIGHT.search(names) and not NEW_WEIGHT.search(names)
        return self.holds("layer_with_weights") or bool(has_old_weights)

    @cached_property
    def origin(self) -> Origin | None:
        if self.path.name.endswith((".keras", ".weights.h5", ".v3.json")):
            with _mapped(self.path) as data, suppress(ValueError, TypeError, RecursionError):
                mark = data[-MAX_MARK_BYTES:].rpartition(MARK)[2].decode()
                origin = Origin(**json.JSONDecoder().raw_decode(mark)[0])
                names = [*origin[:4], *origin.support, *origin.custom]
                return origin if all(isinstance(name, str) for name in names) else None
        return None

    @cached_property
    def sha256(self) -> str:
        with suppress(OSError), self.index.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
        return ""

    def is_converted_from(self, old: "SavedFile") -> bool:
        origin = self.origin
        return origin is not None and origin.name == old.path.name and origin.sha256 == old.sha256


@contextmanager
def _mapped(path: Path) -> Iterator[mmap.mmap | bytes]:
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            raise OSError
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        yield b""
    else:
        with data:
            yield data


def saved_model_in(folder: Path) -> SavedFile:
    return SavedFile(folder, folder / "variables" / "variables.index")


def latest_checkpoint(folder: Path) -> Path | None:
    """The folder's own list may name it by a path on another machine."""
    with _mapped(folder / "checkpoint") as data:
        text = data[:MAX_TEXT_BYTES].decode(errors="replace")
    latest = re.search(r'^model_checkpoint_path: "(?:.*[/\\])?(.+)"', text, re.MULTILINE)
    return folder / latest[1] if latest else None


def saved_files(root: Path) -> Iterator[SavedFile]:
    """Those that git ignores count too, as trained weights mostly are."""
    for name, subfolders, files in os.walk(root):
        folder = Path(name)
        subfolders[:] = sorted(sub for sub in subfolders if not is_skipped(folder / sub))
        if "saved_model.pb" in files:
            subfolders.clear()
            yield saved_model_in(folder)
        is_data = sum(file.endswith(".json") for file in files) > MAX_JSON_FILES
        bare = [file for file in files if "." not in file]
        unnamed = [file for file in bare if len(bare) <= MAX_JSON_FILES and _is_hdf5(folder / file)]
        for file in sorted(files):
            is_json = file.endswith(".json") and not is_data
            if file.endswith(HDF5_ENDINGS) or is_json or file in unnamed:
                yield SavedFile(folder / file, folder / file)
            elif file.endswith(".index"):
                yield SavedFile(folder / file.removesuffix(".index"), folder / file)


def _is_hdf5(path: Path) -> bool:
    with _mapped(path) as data:
        return data[:4] == b"\x89HDF"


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
