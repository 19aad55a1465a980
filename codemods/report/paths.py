"""How paths are shown."""

import os
from pathlib import Path


def shown(path: Path) -> str:
    """The path relative to the working folder, with forward slashes."""
    try:
        return Path(os.path.relpath(path)).as_posix()
    except ValueError:  # It is on another drive.
        return path.as_posix()
