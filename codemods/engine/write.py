"""Puts a migration on disk, so that each file is wholly old or wholly new whatever happens.

New contents are first written beside their files. A journal then lists them, and only then are
they moved into place. If that is cut short, the next `fix` finds the journal and finishes the job.
The caller holds the project's lock, so whatever is found staged belongs to no living run.
"""

import hashlib
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from codemods.errors import TfmodError
from codemods.sources.source import Source

JOURNAL = ".tfmod-journal"


def write_all(changed: dict[Path, Source], original: dict[Path, Source], root: Path) -> None:
    if not changed:
        return
    journal, targets = root / JOURNAL, {path: path.resolve() for path in changed}
    before = {path: _digest(original[path].data if path in original else None) for path in changed}
    path = journal
    try:
        for path, target in targets.items():
            _stage(target, changed[path].data)
        for path, target in targets.items():
            if _digest_of(target) != before[path]:
                raise TfmodError(f"{path} changed while tfmod ran, so nothing was written")
        path = journal
        entries = {os.path.relpath(targets[p], root.resolve()): before[p] for p in changed}
        _stage(journal, json.dumps(entries).encode())
        _staged(journal).replace(journal)
    except BaseException as error:
        for target in [] if journal.exists() else [*targets.values(), journal]:
            with suppress(OSError):
                _staged(target).unlink()
        if isinstance(error, OSError):
            raise TfmodError(
                f"cannot write {path}: {error.strerror}; nothing was changed"
            ) from None
        raise
    finish_writing(root)
    for path, target in targets.items():
        if _digest_of(target) != _digest(changed[path].data):
            raise TfmodError(
                f"{path} changed while tfmod wrote, and lacks its fixes; run fix again"
            )


def finish_writing(root: Path) -> int:
    """Move the files that the journal lists into place, and say how many there were."""
    journal, moved = root / JOURNAL, 0
    if not journal.exists():
        return 0
    try:
        for name, digest in json.loads(journal.read_bytes()).items():
            target = root.resolve() / name
            # A file that has been edited since keeps its edits, and is migrated afresh.
            if _staged(target).exists() and _digest_of(target) == digest:
                _staged(target).replace(target)
                moved += 1
            _staged(target).unlink(missing_ok=True)
        journal.unlink()
    except OSError as error:
        raise TfmodError(
            f"cannot write {error.filename}: {error.strerror}; run fix again"
        ) from None
    except (ValueError, AttributeError):
        raise TfmodError(f"{journal} is damaged; delete it, and run fix again") from None
    return moved


def _stage(target: Path, data: bytes) -> None:
    old, staged = target.stat() if target.exists() else None, _staged(target)
    if old and not os.access(target, os.W_OK):
        raise PermissionError(0, "it is read-only")
    staged.unlink(missing_ok=True)
    with staged.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if old:
        with suppress(OSError, AttributeError):
            os.chown(staged, old.st_uid, old.st_gid)
        shutil.copymode(target, staged)


def _staged(target: Path) -> Path:
    return target.with_name(f".tfmod-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]}")


def _digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _digest_of(path: Path) -> str | None:
    return _digest(path.read_bytes() if path.exists() else None)
