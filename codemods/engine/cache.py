"""Keeps two things for each project: its last outcome, and the answers that led there.

The outcome serves while nothing at all has changed, and spares loading the rules. The answers serve
for as long as the project has the same files, whatever they hold.
"""

import hashlib
import io
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TypeVar

from codemods.cache_folder import cache_folder
from codemods.config import Settings, Table
from codemods.engine import plain_data
from codemods.engine.outcome import Outcome
from codemods.sources import history
from codemods.sources.discovery import Tree
from codemods.sources.saved_models import other_files, saved_files

T = TypeVar("T")
PACKAGE = Path(__file__).parent.parent
WORTH_KEEPING = 0.02
DIGEST_SIZE = hashlib.sha256().digest_size


def checked(tree: Tree, settings: Settings) -> Outcome:
    name = hashlib.sha256(os.fsencode(tree.root)).hexdigest()[:32]
    outcome_file, memory_file = (cache_folder() / kind / name for kind in ("checks", "answers"))
    code, disk = ascii((sys.version, _own_code())).encode(), _key(_other_files(tree))
    key = _key([code, disk, *_inputs(tree, settings)])
    with suppress(OSError, *plain_data.MISSHAPEN):
        return _load(Outcome, outcome_file, key)

    from codemods.engine import incremental

    layout, project = _key([code, *map(os.fsencode, [*tree.sources, *tree.manifests])]), None
    with suppress(OSError, *plain_data.MISSHAPEN):
        memory = _load(incremental.Memory, memory_file, layout)
        project = incremental.recalled(memory, tree, disk.hex())
        del memory
    is_recalled = project is not None
    outcome, project = incremental.check_tree(tree, settings, project)
    size = sum(len(source.data) for source in tree.sources.values())
    with suppress(OSError):
        _store(outcome, outcome_file, key)
        # To go over a few edits again costs less than to write all the answers anew.
        if not is_recalled or project.parsed_size > size * WORTH_KEEPING:
            _store(incremental.memory_of(project, disk.hex()), memory_file, layout)
    return outcome


def _key(parts: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()


def _load(kind: type[T], file: Path, key: bytes) -> T:
    stored = _read(file)
    seal, content = stored[:DIGEST_SIZE], stored[DIGEST_SIZE:]
    # The seal covers the key and the content, so a stale file and a damaged one both fail it.
    if seal != _seal(key, io.BytesIO(content)):
        raise ValueError(file)
    return plain_data.loads(kind, content)


def _read(file: Path) -> bytes:
    """Anyone can work out a seal, so in a shared folder only one's own results are believed."""
    is_own = sys.platform == "win32" or file.lstat().st_uid == os.geteuid()
    return file.read_bytes() if is_own else b""


def _store(value: object, file: Path, key: bytes) -> None:
    """Replace the file, so that no reader sees half of it and no link is written through."""
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        staged = Path(folder, file.name)
        staged.touch(mode=0o600)
        with staged.open("w+b") as stream:
            stream.writelines(chain([bytes(DIGEST_SIZE)], plain_data.pieces(value)))
            stream.seek(DIGEST_SIZE)
            seal = _seal(key, stream)
            stream.seek(0)
            stream.write(seal)
        staged.replace(file)


def _seal(key: bytes, content: io.BufferedIOBase) -> bytes:
    return hashlib.file_digest(content, lambda: hashlib.sha256(key)).digest()


def _inputs(tree: Tree, settings: Settings) -> Iterator[bytes]:
    stated: list[Settings | Table] = [settings, *settings.tables(tree.targets.union(tree.files))]
    rules = [(s.written_for, s.keep, sorted(s.select), sorted(s.ignore)) for s in stated]
    asked = sorted(map(str, tree.targets)), sorted(map(str, tree.unopened.items()))
    yield ascii((rules, asked)).encode()
    aside = sorted(tree.set_aside.items()), sorted(tree.passed_over.items()), sorted(tree.outside)
    yield ascii(aside).encode()
    yield ascii([(p, sorted(staged)) for p, staged in tree.untracked_support.items()]).encode()
    for path, source in tree.files.items():
        yield from (os.fsencode(path), source.data)
    yield from map(history.stamp, sorted({*history.checkouts_of(list(tree.sources)).values()}))


def _other_files(tree: Tree) -> Iterator[bytes]:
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
