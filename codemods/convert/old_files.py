"""Tells what a file is, why it cannot be converted, and which TensorFlow wrote it."""

import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from codemods.errors import TfmodError
from codemods.sources.saved_models import LFS_START, SavedFile, latest_checkpoint, saved_model_in

HDF5_START, INDEX_END = b"\x89HDF\r\n\x1a\n", bytes.fromhex("57fb808b247547db")
FOREIGN = {
    re.escape(LFS_START): "a Git LFS pointer, and not the model; run `git lfs pull`",
    rb"(?is)\s*<(!doctype|html|\?xml)": "a web page, and not the model; download it again",
    rb"\x80[\x02-\x05]": "a pickle, as PyTorch and scikit-learn write, and no file of Keras",
    rb"(?s)....TFL3": "a TensorFlow Lite model, which needs no conversion",
    rb"\x1f\x8b": "compressed with gzip; unpack it first",
    rb"\x93NUMPY": "an array of NumPy, and no file of Keras",
    rb"(?s)\x08.\x12.(pytorch|tf2onnx|keras2onnx)": "an ONNX model, and no file of Keras",
}
NAMING_KEYS = re.compile(
    r"class_name|registered_name|config|.*activation|function|fn|loss|.*metrics|interpolation"
    r"|standardize|split|output_shape|mask|.*_(initializer|regularizer|constraint)"
)


class Runtime(NamedTuple):
    release: str
    packages: tuple[str, ...] = ()


def opened(path: Path, shown: str) -> SavedFile:
    """The file, folder or checkpoint at a path, if it is whole and Keras 2 can have written it."""
    try:
        file = _located(path)
        checks = {"HDF5": _check_hdf5, "archive": _check_archive, "JSON": _check_json}
        checks.get(file.kind, _check_checkpoint)(file)
    except Refusal as cause:
        raise TfmodError(f"{shown} {cause}") from None
    if file.origin or (file.keras_version or "").startswith("3") or (path / "config.json").exists():
        raise TfmodError(f"{shown} was written by Keras 3, and needs no conversion")
    return file


class Refusal(Exception):
    pass


def is_model_folder(folder: Path) -> bool:
    return (folder / "saved_model.pb").is_file() or (folder / "checkpoint").is_file()


def _located(path: Path) -> SavedFile:
    if path.name in ("saved_model.pb", "keras_metadata.pb") or (path / "saved_model.pb").is_file():
        return saved_model_in(path if path.is_dir() else path.parent)
    path = latest_checkpoint(path) or path
    prefix = path.with_name(re.sub(r"\.(index|meta|data-\d+-of-\d+)$", "", path.name))
    if (index := Path(f"{prefix}.index")).is_file():
        return SavedFile(prefix, index)
    if not path.is_file():
        raise Refusal("is no model file" if path.exists() else "does not exist")
    return SavedFile(path, path)


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(64)
    if not start:
        raise Refusal("is empty")
    for pattern, what in FOREIGN.items():
        if re.match(pattern, start):
            raise Refusal(f"is {what}")
    return start


def _check_hdf5(file: SavedFile) -> None:
    start, size = _start_of(file.path), file.path.stat().st_size
    if not start.startswith(HDF5_START):
        if start.startswith(HDF5_START[:4]):
            raise Refusal(
                "is damaged: it was cut short, or its line ends were changed as in a text"
            )
        if file.path.suffix == ".pb":
            raise Refusal("is a frozen graph, and no file of Keras; tf.compat.v1 still imports it")
        raise Refusal("is no file of Keras: it is not HDF5, a .keras archive or a checkpoint")
    at = {b"\0": 40, b"\1": 44}.get(start[8:9], 28)
    whole = int.from_bytes(start[at : at + 8], "little")
    if size < max(whole, 64):
        raise Refusal(f"is truncated: it has {size:,} of {max(whole, 64):,} bytes")
    if not file.holds("layer_names") and not file.holds("vars"):
        raise Refusal("is HDF5, but holds no model or weights of Keras")


def _check_archive(file: SavedFile) -> None:
    try:
        with zipfile.ZipFile(file.path) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Refusal("is a truncated or damaged archive") from None
    if any(name.endswith("data.pkl") for name in names):
        raise Refusal("is a file of PyTorch, and not of Keras")
    if "config.json" not in names:
        raise Refusal("is a zip archive, but no .keras file; unpack it first")
    if not file.keras_version:
        raise Refusal("is damaged: its configuration cannot be read")


def _check_json(file: SavedFile) -> None:
    if file.architecture:
        raise Refusal(f"holds no weights; name their file, and pass --model {file.path.name}")
    raise Refusal("is no file of Keras")


def _check_checkpoint(file: SavedFile) -> None:
    if file.kind == "SavedModel":
        _start_of(file.path / "saved_model.pb")
        if not file.configs:
            raise Refusal("holds no Keras model, or is damaged; tf.saved_model.load reads others")
    shards = f"{file.index.stem}.data-"
    beside = os.listdir(file.index.parent) if file.index.is_file() else []
    if not (data := [name for name in beside if name.startswith(shards)]):
        raise Refusal(f"is incomplete: it needs both {file.index.name} and {shards}*")
    for name in (file.index.name, *data):
        with (file.index.parent / name).open("rb") as part:
            if part.read(len(LFS_START)) == LFS_START:
                raise Refusal(f"is {FOREIGN[re.escape(LFS_START)]}")
    if not file.index.read_bytes().endswith(INDEX_END):
        raise Refusal(f"is damaged: {file.index.name} is truncated")
    if not file.holds("OBJECT_GRAPH"):
        raise Refusal(
            "is from tf.train.Saver, and needs no conversion: tf.compat.v1 still reads it"
        )


def release_of(file: SavedFile) -> tuple[int, int] | None:
    """The TensorFlow that the file's Keras came with, as far as the file tells."""
    if not file.keras_version:
        return None
    major, minor = map(int, file.keras_version.split(".")[:2])
    if (major, minor) >= (2, 4) or file.keras_version == "2.3.0-tf" or file.kind == "SavedModel":
        return 2, min(max(minor, 4), 15)
    return 1, 15


def is_standalone(file: SavedFile) -> bool:
    return release_of(file) == (1, 15) and not str(file.keras_version).endswith("-tf")


def runtimes_for(file: SavedFile) -> list[Runtime]:
    """To be tried in turn. TensorFlow 1.15, 2.0 and 2.1 all sign their files alike."""
    release, version = release_of(file), str(file.keras_version)
    if release is None:
        return []
    if is_standalone(file):
        return [Runtime("1.15", (f"keras=={version}",) if version > "2.2.4" else ())]
    return [Runtime("1.15"), Runtime("2.4")] if release < (2, 0) else [Runtime(f"2.{release[1]}")]


def names_in(file: SavedFile) -> set[str]:
    """The classes and functions that the file may ask for by name, and whether it masks."""

    def below(value: Any, is_naming: bool) -> Iterator[str]:
        if isinstance(value, str) and is_naming:
            yield value
        elif isinstance(value, list):
            yield from (name for item in value for name in below(item, is_naming))
        elif isinstance(value, dict):
            yield from ["mask_zero"] if value.get("mask_zero") else []
            is_by_output = is_naming and not {"class_name", "name"} & value.keys()
            for key, item in value.items():
                is_name = NAMING_KEYS.fullmatch(key) and (key != "config" or isinstance(item, str))
                yield from below(item, is_by_output or bool(is_name))

    return {name for name in below(file.configs, False) if len(name) < 100}
