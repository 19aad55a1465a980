"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import os
import tarfile
import zipfile


def unpacked(path, folder=None):
    """Unpacks an archive, by default beside it, and gives its path back."""
    if tarfile.is_tarfile(path):
        with tarfile.open(path) as archive:
            archive.extractall(folder or os.path.dirname(path), filter="data")
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            zipped.extractall(folder or os.path.dirname(path))
    return path


def untarred(path, folder=None):
    """The folder that `name.tar.gz` is taken to hold. It is unpacked if that is not there yet."""
    held = path.removesuffix(".tar.gz")
    if not os.path.exists(held):
        unpacked(path, folder)
    return held
