"""The system calls that Python's `os` lacks."""

import ctypes
import os
import platform
import signal

MACHINES = ("x86_64", "aarch64")
NUMBERS = {
    "landlock_add_rule": (445, 445),
    "landlock_create_ruleset": (444, 444),
    "landlock_restrict_self": (446, 446),
    "mount_setattr": (442, 442),
    "pivot_root": (155, 41),
    "seccomp": (317, 277),
}
"""Of the calls that the C library does not wrap either, on each of the machines."""
AT_FDCWD = -100
PR_SET_PDEATHSIG, PR_CAPBSET_DROP, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 24, 36, 38
DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty")
"""Those that hold no data."""

Argument = int | str | bytes | None
_libc = ctypes.CDLL(None, use_errno=True)


def machine() -> int:
    """This machine's place in the tables of numbers."""
    if platform.machine() not in MACHINES:
        raise OSError(f"not supported on {platform.machine()}")
    return MACHINES.index(platform.machine())


def call(name: str, *arguments: Argument) -> int:
    if name in NUMBERS:
        result = _libc.syscall(*map(_converted, (NUMBERS[name][machine()], *arguments)))
    else:
        result = getattr(_libc, name)(*map(_converted, arguments))
    if result == -1:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return int(result)


def prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


def die_with_parent() -> None:
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _converted(argument: Argument) -> object:
    if isinstance(argument, int):
        return ctypes.c_long(argument)
    return os.fsencode(argument) if isinstance(argument, str) else argument
