"""Lets one `fix` at a time work on a project. The system frees the lock when a run is killed."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from codemods.cache_folder import cache_folder


@contextmanager
def locked(root: Path, on_wait: Callable[[], object]) -> Iterator[None]:
    """Sharing the folders above also holds off a run on a project that contains this one."""
    root = root.resolve()
    above = [folder for folder in reversed(root.parents) if os.access(folder, os.W_OK)]
    with ExitStack() as held:
        for folder in [*above, root]:
            # Some file systems have no locks. `write_all` still notices another run's writes.
            with suppress(OSError):
                _lock(folder, folder == root, held, on_wait)
        yield


if sys.platform == "win32":
    from filelock import FileLock, Timeout

    def _lock(folder: Path, alone: bool, held: ExitStack, on_wait: Callable[[], object]) -> None:
        """Windows cannot lock a folder, so a file in the cache stands for it."""
        if not alone:
            return
        lock = FileLock(cache_folder() / "locks" / hashlib.sha256(os.fsencode(folder)).hexdigest())
        try:
            held.enter_context(lock.acquire(timeout=0))
        except Timeout:
            on_wait()
            held.enter_context(lock)

else:
    import fcntl

    def _lock(folder: Path, alone: bool, held: ExitStack, on_wait: Callable[[], object]) -> None:
        descriptor, kind = os.open(folder, os.O_RDONLY), fcntl.LOCK_EX if alone else fcntl.LOCK_SH
        held.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(descriptor, kind)
