"""Lets ordinary programs run under Landlock, which can only allow or deny whole folders.

- A link from a writable folder to a real file becomes a copy before it is written through.
- New entries of `/tmp` and its like are made on the program's behalf, and removed at the end.
- Modes, owners and times of real files, which Landlock does not guard, cannot be changed.

Every other call goes on as it was made, for Landlock to judge.
"""

import ctypes
import errno
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress

from codemods.verify.isolation.linux import AT_FDCWD, Argument, call
from codemods.verify.isolation.seccomp import METADATA, Paused, receive
from codemods.verify.isolation.trees import entries, is_within, link_entries

SHARED = {os.path.realpath(folder) for folder in ("/tmp", "/var/tmp", "/dev/shm")}
OPENING = ("creat", "open", "openat")
AT_SYMLINK_NOFOLLOW = 0x100


class Broker:
    def __init__(self, listener: int, writable: Sequence[str]) -> None:
        self.listener, self.writable = listener, writable
        self.made: dict[str, int] = {}
        """What the program has made in shared folders, with the inode of each."""

    def answer(self) -> None:
        with suppress(OSError):  # The caller may have been killed.
            paused = receive(self.listener)
            try:
                self._answer(paused)
            except OSError as error:
                paused.end(error.errno or errno.EIO)

    def clean_up(self) -> None:
        """What other programs have put in the same folders stays."""
        own = sorted(path for path, inode in self.made.items() if _inode(path) == inode)
        folders = {path for path in own if os.path.isdir(path) and not os.path.islink(path)}
        for path in reversed(own):
            with suppress(OSError):
                os.rmdir(path) if path in folders else os.unlink(path)

    def _answer(self, paused: Paused) -> None:
        paths = self._paths(paused)
        real = [path for path in paths.values() if not self._is_own(path)]
        if paused.name in METADATA:
            return paused.end(errno.EPERM) if any(map(os.path.lexists, real)) else paused.go_on()
        if real or all(map(self._is_writable, paths.values())):
            return paused.go_on()
        return self._carry_out(paused, paths)

    def _carry_out(self, paused: Paused, paths: dict[int, str]) -> None:
        arguments: list[Argument] = [
            paths.get(place) or (paused.string(value) if letter == "s" else value)
            for place, (letter, value) in enumerate(
                zip(paused.letters, paused.arguments, strict=False)
            )
        ]
        result = call("syscall", paused.number, *arguments)
        for path in paths.values():
            if not self._is_writable(path):
                self._note(path, is_moved=paused.name.startswith("rename"))
        if paused.name not in OPENING:
            return paused.end()
        try:
            return paused.end_with_file(result)
        finally:
            os.close(result)

    def _note(self, path: str, is_moved: bool) -> None:
        self.made.pop(path, None)
        if inode := _inode(path):
            self.made[path] = inode
        if is_moved and not os.path.islink(path):
            for entry in entries(path):
                self._note(entry.path, is_moved)

    def _paths(self, paused: Paused) -> dict[int, str]:
        """What the call would change, by the argument's place."""
        flags = paused.argument("o")
        stops = flags & (os.O_NOFOLLOW | os.O_EXCL) or paused.argument("a") & AT_SYMLINK_NOFOLLOW
        paths, start = {}, AT_FDCWD
        for place, letter in enumerate(paused.letters):
            value = paused.arguments[place]
            if letter in "df":
                start = ctypes.c_int(value).value
            if letter in "fpP":
                path = _absolute("" if letter == "f" else paused.string(value), start, paused.pid)
                follows = (letter == "P" and not stops) or path.endswith("/")
                paths[place] = self._detached(path, follows)
        return paths

    def _detached(self, path: str, follows: bool) -> str:
        """Where a path leads, once the writable links on its way no longer lead to real files."""
        here, names = "/", [name for name in path.split("/") if name]
        for place, name in enumerate(names, 1):
            here = os.path.normpath(os.path.join(here, name))
            if os.path.islink(here) and (follows or place < len(names)):
                target = os.path.realpath(here)
                is_real = not self._is_own(target) and (
                    os.path.isfile(target) or os.path.isdir(target)
                )
                if is_real and self._is_writable(here):
                    _replace_link(here, target)
                else:
                    here = target
        return here

    def _is_writable(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self.writable)

    def _is_own(self, path: str) -> bool:
        if self._is_writable(path):
            return True
        if inode := _inode(path):
            return self.made.get(path) == inode
        parent = os.path.dirname(path)
        return parent in SHARED or self._is_own(parent)


def _absolute(path: str, start: int, pid: int) -> str:
    if os.path.isabs(path):
        return re.sub(r"^/(proc/(thread-)?self|dev(?=/fd/))(?=/)", f"/proc/{pid}", path)
    try:
        folder = os.readlink(f"/proc/{pid}/cwd" if start == AT_FDCWD else f"/proc/{pid}/fd/{start}")
    except FileNotFoundError:
        raise OSError(errno.EBADF, "") from None
    return os.path.join(folder, path)


def _replace_link(link: str, real: str) -> None:
    with tempfile.TemporaryDirectory(dir=os.path.dirname(link)) as folder:
        stand_in = os.path.join(folder, "new")
        if os.path.isdir(real):
            link_entries(real, stand_in)
            os.unlink(link)
        else:
            shutil.copy2(real, stand_in)
        os.rename(stand_in, link)


def _inode(path: str) -> int | None:
    try:
        return os.lstat(path).st_ino
    except OSError:
        return None
