"""Remembers a project's last check, for as long as nothing that it rested on has changed.

Graph mode and the era are decided for whole programs, so any file's findings can rest on any other
file. The key is therefore every file's content, the other files that lie beside them, the
history, the settings, and tfmod's own code.
"""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from codemods.cache_folder import cache_folder
from codemods.config import Settings, Table
from codemods.engine import plain_data
from codemods.engine.outcome import Outcome
from codemods.sources import history
from codemods.sources.discovery import Tree
from codemods.sources.saved_models import other_files, saved_files

PACKAGE = Path(__file__).parent.parent
DIGEST_SIZE = hashlib.sha256().digest_size
LOADING = re.compile(rb"load_model|load_weights|saved_model|restore")


def remembered(tree: Tree, settings: Settings, check: Callable[[], Outcome]) -> Outcome:
    key = hashlib.sha256()
    for part in _inputs(tree, settings):
        key.update(hashlib.sha256(part).digest())
    file = cache_folder() / "checks" / hashlib.sha256(os.fsencode(tree.root)).hexdigest()[:32]
    with suppress(OSError, ValueError):
        stored = _read(file)
        # The seal covers the key and the content, so a stale file and a damaged one both fail it.
        if stored[:DIGEST_SIZE] == _seal(key.digest(), stored[DIGEST_SIZE:]):
            return plain_data.loads(Outcome, stored[DIGEST_SIZE:])
    outcome = check()
    with suppress(OSError):
        content = plain_data.dumps(outcome)
        _write(file, _seal(key.digest(), content) + content)
    return outcome


def _read(file: Path) -> bytes:
    """Anyone can work out a seal, so in a shared folder only one's own results are believed."""
    is_own = sys.platform == "win32" or file.lstat().st_uid == os.geteuid()
    return file.read_bytes() if is_own else b""


def _write(file: Path, data: bytes) -> None:
    """Replace the file, so that no reader sees half of it and no link is written through."""
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        staged = Path(folder, file.name)
        staged.touch(mode=0o600)
        staged.write_bytes(data)
        staged.replace(file)


def _seal(key: bytes, content: bytes) -> bytes:
    return hashlib.sha256(key + content).digest()


def _inputs(tree: Tree, settings: Settings) -> Iterator[bytes]:
    stated: list[Settings | Table] = [settings, *settings.tables(tree.targets.union(tree.files))]
    rules = [(s.written_for, sorted(s.select), sorted(s.ignore)) for s in stated]
    asked = sorted(map(str, tree.targets)), sorted(map(str, tree.unopened.items()))
    yield ascii((sys.version, rules, asked, _own_code())).encode()
    aside = sorted(tree.set_aside.items()), sorted(tree.passed_over.items()), sorted(tree.outside)
    yield ascii(aside).encode()
    yield ascii([(p, sorted(staged)) for p, staged in tree.untracked_support.items()]).encode()
    for path, source in tree.files.items():
        yield from (os.fsencode(path), source.data)
    yield from map(history.stamp, sorted({*history.checkouts_of(list(tree.sources)).values()}))
    if any(LOADING.search(source.data) for source in tree.sources.values()):
        yield ascii([_stamp(str(saved.index)) for saved in saved_files(tree.root)]).encode()
        yield ascii([_stamp(str(path)) for path in other_files(tree.root, tree.sources)]).encode()


def _own_code() -> list[tuple[str, int, int]]:
    """The version is not enough where tfmod runs from a checkout."""
    stamps: list[tuple[str, int, int]] = []
    for folder, subfolders, names in os.walk(PACKAGE):
        subfolders[:] = set(subfolders) - {"__pycache__", "before_after"}
        stamps += (_stamp(os.path.join(folder, name)) for name in names)
    return sorted(stamps)


def _stamp(path: str) -> tuple[str, int, int]:
    try:
        status = os.stat(path)
    except OSError:
        return path, 0, 0
    return path, status.st_size, status.st_mtime_ns
