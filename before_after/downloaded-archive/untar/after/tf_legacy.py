"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import os
import tarfile
import urllib.request
import zipfile
from typing import Any

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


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
    target = os.path.dirname(path)
    if folder:
        home = os.path.expanduser(cache_dir or os.environ.get("KERAS_HOME", "~/.keras"))
        target = os.path.join(home, cache_subdir)
    result = path.removesuffix(".tar.gz") if untar else path
    if (untar and not os.path.exists(result)) or (extract and archive_format and not untar):
        if tarfile.is_tarfile(path):
            with tarfile.open(path) as archive:
                archive.extractall(target, filter="data")
        elif zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as zipped:
                zipped.extractall(target)
    return result
