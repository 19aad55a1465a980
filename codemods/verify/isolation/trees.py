"""Folders that stand in for real ones."""

import os
import shutil
from contextlib import suppress


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def has_no_links(path: str) -> bool:
    """Past a link that the program left there may be real files."""
    return os.path.realpath(path) == os.path.normpath(path)


def entries(folder: str) -> list[os.DirEntry[str]]:
    """Nothing, for a folder that cannot be listed."""
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def link_entries(real: str, stand_in: str) -> None:
    """Give a folder a link to each entry of the real one that it lacks."""
    os.makedirs(stand_in, exist_ok=True)
    for entry in entries(real):
        with suppress(FileExistsError):
            os.symlink(entry.path, os.path.join(stand_in, entry.name))


def remove_tree(folder: str | os.PathLike[str]) -> None:
    """Whatever modes the program left. `TemporaryDirectory` may change modes through links."""
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        os.chmod(folder, 0o700)
    for parent, names, _ in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            with suppress(OSError):
                if not os.path.islink(path):
                    os.chmod(path, 0o700)
    shutil.rmtree(folder, ignore_errors=True)
