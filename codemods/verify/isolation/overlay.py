"""Gives a process its own view of the machine's files, in which writes succeed and are not real.

In a user namespace, overlayfs refuses a folder that has mounts below it, such as `/`. So such a
folder is built anew, and each entry of it gets an overlay of its own.
"""

import os
import re
import shutil
import struct
import tempfile
from collections import deque
from contextlib import suppress
from pathlib import Path

from codemods.verify.isolation.linux import AT_FDCWD, DEVICES, PR_CAPBSET_DROP, call, prctl
from codemods.verify.isolation.plan import Plan
from codemods.verify.isolation.trees import entries, has_no_links, is_within

CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWPID = 0x20000, 0x10000000, 0x20000000
MS_RDONLY, MS_BIND, MS_REC, MS_PRIVATE = 0x1, 0x1000, 0x4000, 0x40000
MS_NOSUID_NODEV_NOEXEC, MNT_DETACH, AT_RECURSIVE = 0xE, 2, 0x8000
READ_ONLY = struct.pack("4Q", 1, 0, 0, 0)
FIRST_ADMIN_CAPABILITY = 8
"""Those before it are about file modes and user ids, and root keeps them."""
MOST_SEARCHED = 2000


def enter_namespaces() -> None:
    """Keep the same user. The next child is process 1, whose end ends all the others."""
    own, uid, gid = os.getpid(), os.geteuid(), os.getegid()
    maps = {"setgroups": "deny", "uid_map": f"{uid} {uid} 1", "gid_map": f"{gid} {gid} 1"}
    if uid == 0:  # Root's rights reach only to the files of users who are mapped.
        maps = {name: _identity_map(name) for name in ("uid_map", "gid_map")}
    reader, writer = os.pipe()
    if (mapper := os.fork()) == 0:  # Only a process outside may map other users.
        try:
            os.close(writer)
            os.read(reader, 1)
            for name, text in maps.items():
                Path(f"/proc/{own}/{name}").write_text(text)
            os._exit(0)
        finally:
            os._exit(1)
    try:
        call("unshare", CLONE_NEWUSER | CLONE_NEWPID)
    finally:
        os.close(writer)
        status = os.waitpid(mapper, 0)[1]
    if status:
        raise OSError("users cannot be mapped into a user namespace")


def enter_view(plan: Plan) -> None:
    start = os.getcwd()
    call("unshare", CLONE_NEWNS)
    call("mount", None, "/", None, MS_REC | MS_PRIVATE, None)
    view = View(plan)
    view.build()
    os.chdir(view.root)
    call("pivot_root", ".", ".")
    call("umount2", ".", MNT_DETACH)
    os.chdir(start)
    last = int(Path("/proc/sys/kernel/cap_last_cap").read_text())
    for capability in range(FIRST_ADMIN_CAPABILITY, last + 1):
        prctl(PR_CAPBSET_DROP, capability)


class View:
    """Its root is the folder of changes, which also holds each overlay's upper layer."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.root = plan, tempfile.mkdtemp(dir=plan.work)
        self.above_mounts = {str(p) for mount in _mount_points() for p in Path(mount).parents}

    def build(self) -> None:
        _bind(self.plan.changes, self.root)
        for entry in entries("/"):
            if entry.name not in ("dev", "proc"):
                self._add(entry.path)
        self._add_devices()
        os.mkdir(f"{self.root}/proc")
        flags = MS_RDONLY | MS_NOSUID_NODEV_NOEXEC
        call("mount", "proc", f"{self.root}/proc", "proc", flags, None)
        for folder in self.plan.writable:
            _bind(folder, self.root + folder)

    def _add(self, path: str) -> None:
        target = self.root + path
        if os.path.islink(path):
            with suppress(FileExistsError):  # It was kept with the downloads.
                os.symlink(os.readlink(path), target)
        elif os.path.isdir(path):
            self._add_folder(path, target)
        elif os.path.exists(path):
            _bind_read_only(path, target)

    def _add_folder(self, path: str, target: str) -> None:
        os.makedirs(target, exist_ok=True)
        if path in self.above_mounts and path != "/sys" and (inside := entries(path)):
            for entry in inside:
                self._add(entry.path)
            return
        try:
            self._overlay(path, target)
        except OSError:  # Some file systems cannot be a lower layer.
            _bind_read_only(path, target)

    def _overlay(self, path: str, target: str) -> None:
        shutil.copymode(path, target)
        if os.geteuid() != 0 and path != "/sys":
            self._copy_up_others_folders(path)
        work = tempfile.mkdtemp(dir=self.plan.work)
        layers = {"lower": path, "upper": self.plan.changes + path, "work": work}
        escaped = {name: re.sub(r"[\\,:]", r"\\\g<0>", folder) for name, folder in layers.items()}
        options = [f"{name}dir={folder}" for name, folder in escaped.items()]
        # Without `volatile`, each overlay's end would flush the whole disk.
        call("mount", "overlay", target, "overlay", 0, ",".join([*options, "userxattr,volatile"]))

    def _copy_up_others_folders(self, top: str) -> None:
        """Overlayfs cannot copy up an unmapped user's folder, so nothing in it could be written."""
        places = map(os.path.realpath, (os.path.expanduser("~"), tempfile.gettempdir()))
        wanted = [place for place in places if is_within(place, top) and os.path.isdir(place)]
        queue, searched = deque([top]), 0
        while queue and searched < MOST_SEARCHED:
            inside = entries(queue.popleft())[:MOST_SEARCHED]
            searched += len(inside)
            for folder in (entry.path for entry in inside if entry.is_dir(follow_symlinks=False)):
                if os.access(folder, os.W_OK):
                    wanted.append(folder)
                else:
                    queue.append(folder)
        for folder in (folder for folder in wanted if has_no_links(self.root + folder)):
            with suppress(OSError):
                os.makedirs(self.root + folder, exist_ok=True)
                shutil.copymode(folder, self.root + folder)

    def _add_devices(self) -> None:
        """Only some, since a disk can be written through a read-only mount."""
        os.makedirs(f"{self.root}/dev/pts")
        for path in (*DEVICES, "/dev/shm", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"):
            self._add(path)
        call("mount", "devpts", f"{self.root}/dev/pts", "devpts", 0, "newinstance,ptmxmode=666")
        os.symlink("pts/ptmx", f"{self.root}/dev/ptmx")


def _bind(path: str, target: str) -> None:
    call("mount", path, target, None, MS_BIND | MS_REC, None)


def _bind_read_only(path: str, target: str) -> None:
    if not os.path.exists(target):
        Path(target).touch()
    try:
        _bind(path, target)
    except (FileNotFoundError, PermissionError):  # It has just gone, or is not ours to see.
        return
    call("mount_setattr", AT_FDCWD, target, AT_RECURSIVE, READ_ONLY, len(READ_ONLY))


def _mount_points() -> list[str]:
    fields = (
        line.split(b" ")[4] for line in Path("/proc/self/mountinfo").read_bytes().splitlines()
    )
    return [os.fsdecode(re.sub(rb"\\(\d{3})", lambda m: bytes([int(m[1], 8)]), f)) for f in fields]


def _identity_map(name: str) -> str:
    ranges = map(str.split, Path("/proc/self", name).read_text().splitlines())
    return "\n".join(f"{first} {first} {count}" for first, _, count in ranges)
