"""Has the kernel pause a process at each call that would change a file, and ask the supervisor."""

import ctypes
import fcntl
import os
import struct
from dataclasses import dataclass
from functools import cache

from codemods.verify.isolation.linux import call, machine

# A letter for each argument: P is a path whose last link is followed, p one whose is not, and d the
# folder that it starts from. f is an open file, s a string, o the flags of `open`, a those of
# `*at`, and - anything else. The numbers are for x86_64 and aarch64.
WRITES = {
    "creat": ("P-", 85, None),
    "link": ("Pp", 86, None),
    "linkat": ("dPdp-", 265, 37),
    "mkdir": ("p-", 83, None),
    "mkdirat": ("dp-", 258, 34),
    "open": ("Po-", 2, None),
    "openat": ("dPo-", 257, 56),
    "rename": ("pp", 82, None),
    "renameat": ("dpdp", 264, 38),
    "renameat2": ("dpdp-", 316, 276),
    "rmdir": ("p", 84, None),
    "symlink": ("sp", 88, None),
    "symlinkat": ("sdp", 266, 36),
    "truncate": ("P-", 76, 45),
    "unlink": ("p", 87, None),
    "unlinkat": ("dp-", 263, 35),
}
METADATA = {
    "chmod": ("P", 90, None),
    "chown": ("P", 92, None),
    "fchmod": ("f", 91, 52),
    "fchmodat": ("dP", 268, 53),
    "fchmodat2": ("dP-a", 452, 452),
    "fchown": ("f", 93, 55),
    "fchownat": ("dP--a", 260, 54),
    "fremovexattr": ("f", 199, 16),
    "fsetxattr": ("f", 190, 7),
    "futimesat": ("dP", 261, None),
    "lchown": ("p", 94, None),
    "lremovexattr": ("p", 198, 15),
    "lsetxattr": ("p", 189, 6),
    "removexattr": ("P", 197, 14),
    "removexattrat": ("dPa", 466, 466),
    "setxattr": ("P", 188, 5),
    "setxattrat": ("dPa", 463, 463),
    "utime": ("P", 132, None),
    "utimensat": ("dP-a", 280, 88),
    "utimes": ("P", 235, None),
}
ARCHITECTURES = (0xC000003E, 0xC00000B7)
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
LOAD, IF_EQUAL, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x45, 0x06
NUMBER_AT, ARCHITECTURE_AT, ARGUMENTS_AT = 0, 4, 16
ALLOW, ASK = 0x7FFF0000, 0x7FC00000
SET_FILTER, NEW_LISTENER, WAIT_KILLABLE = 1, 1 << 3, 1 << 5
RECEIVE, SEND, ADD_FILE = 0xC0502100, 0xC0182101, 0x40182103
CONTINUE, AS_RESULT = 1, 2
NOTICE = struct.Struct("QIIiIQ6q")
PATH_MAX = 4096


def install() -> int:
    """Filter this process and its descendants. Returns the listener on which their calls arrive."""
    code = [
        (LOAD, 0, 0, ARCHITECTURE_AT),
        (IF_EQUAL, 1, 0, ARCHITECTURES[machine()]),
        (RETURN, 0, 0, ALLOW),
        (LOAD, 0, 0, NUMBER_AT),
    ]
    for number, (_, letters) in _calls().items():
        body = [(RETURN, 0, 0, ASK)]
        if "o" in letters:
            flags = (LOAD, 0, 0, ARGUMENTS_AT + 8 * letters.index("o"))
            body = [flags, (IF_ANY_BIT, 0, 1, WRITING), *body, (RETURN, 0, 0, ALLOW)]
        code += [(IF_EQUAL, 0, len(body), number), *body]
    code.append((RETURN, 0, 0, ALLOW))
    packed = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in code))
    program = struct.pack("HP", len(code), ctypes.addressof(packed))
    return call("seccomp", SET_FILTER, NEW_LISTENER | WAIT_KILLABLE, program)


@dataclass(frozen=True)
class Paused:
    """A system call that waits for one answer."""

    listener: int
    key: int
    pid: int
    number: int
    name: str
    letters: str
    arguments: list[int]

    def argument(self, letter: str) -> int:
        return self.arguments[self.letters.index(letter)] if letter in self.letters else 0

    def string(self, address: int) -> str:
        if not address:
            return ""
        with open(f"/proc/{self.pid}/mem", "rb", buffering=0) as memory:
            return os.fsdecode(os.pread(memory.fileno(), PATH_MAX, address).partition(b"\0")[0])

    def go_on(self) -> None:
        fcntl.ioctl(self.listener, SEND, struct.pack("QqiI", self.key, 0, 0, CONTINUE))

    def end(self, error: int = 0) -> None:
        fcntl.ioctl(self.listener, SEND, struct.pack("QqiI", self.key, 0, -error, 0))

    def end_with_file(self, file: int) -> None:
        flags = self.argument("o") & os.O_CLOEXEC
        fcntl.ioctl(
            self.listener, ADD_FILE, struct.pack("Q4I", self.key, AS_RESULT, file, 0, flags)
        )


def receive(listener: int) -> Paused:
    notice = fcntl.ioctl(listener, RECEIVE, bytes(NOTICE.size))
    key, pid, _, number, _, _, *arguments = NOTICE.unpack(notice)
    return Paused(listener, key, pid, number, *_calls()[number], arguments)


@cache
def _calls() -> dict[int, tuple[str, str]]:
    return {
        number: (name, letters)
        for name, (letters, *numbers) in (WRITES | METADATA).items()
        if isinstance(number := numbers[machine()], int)
    }
