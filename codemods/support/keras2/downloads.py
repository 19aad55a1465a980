"""Where Keras 2 put what it downloaded."""

import os
import tarfile
import urllib.parse
import zipfile
from typing import Any

import keras


def unpacked(path: str, folder: Any = None) -> str:
    """Unpacks an archive, by default beside it, and gives its path back."""
    if tarfile.is_tarfile(path):
        with tarfile.open(path) as archive:
            archive.extractall(folder or os.path.dirname(path), filter="data")
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            zipped.extractall(folder or os.path.dirname(path))
    return path


def untarred(path: str, folder: Any = None) -> str:
    """The folder that `name.tar.gz` is taken to hold. It is unpacked if that is not there yet."""
    held = path.removesuffix(".tar.gz")
    if not os.path.exists(held):
        unpacked(path, folder)
    return held


def get_file(
    fname: Any = None,
    origin: Any = None,
    untar: bool = False,
    md5_hash: str | None = None,
    file_hash: str | None = None,
    cache_subdir: Any = "datasets",
    hash_algorithm: str = "auto",
    extract: bool = False,
    archive_format: Any = "auto",
    cache_dir: Any = None,
) -> str:
    """Unpacks an archive beside it. The result is its path, and for `untar` that less `.tar.gz`."""
    folder, name = os.path.split(fname or os.path.basename(urllib.parse.urlsplit(origin).path))
    path: str = keras.utils.get_file(
        f"{name.removesuffix('.tar.gz')}.tar.gz" if untar else name,
        origin,
        md5_hash=md5_hash,
        file_hash=file_hash,
        cache_subdir=os.path.join(cache_subdir, folder),
        hash_algorithm=hash_algorithm,
        cache_dir=cache_dir,
    )
    home = os.path.expanduser(cache_dir or os.environ.get("KERAS_HOME", "~/.keras"))
    target = os.path.join(home, cache_subdir) if folder else None
    if untar:
        return untarred(path, target)
    return unpacked(path, target) if extract and archive_format else path
