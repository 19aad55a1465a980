"""Puts a migration on disk."""

import os
import shutil
from pathlib import Path

from codemods.errors import TfmodError
from codemods.sources.source import Source


def write_all(changed: dict[Path, Source], original: dict[Path, Source]) -> None:
    """Write every file beside its target first, so that a failure changes none."""
    staged: dict[Path, Path] = {}
    path = None
    try:
        for path, source in changed.items():
            target = path.resolve()
            staged[target] = target.with_name(f".{target.name}.tfmod")
            staged[target].write_bytes(source.data)
            if path in original:
                shutil.copymode(target, staged[target])
                if target.read_bytes() != original[path].data:
                    raise TfmodError(f"{path} changed while tfmod ran; nothing was written")
        for path, temporary in staged.items():
            os.replace(temporary, path)
    except OSError as error:
        raise TfmodError(f"cannot write {path}: {error.strerror}") from None
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
