"""Has the kernel deny a process every write outside some folders."""

import os
import struct
from collections.abc import Sequence
from pathlib import Path

from codemods.verify.isolation.downloads import VARIABLES
from codemods.verify.isolation.linux import DEVICES, PR_SET_NO_NEW_PRIVS, call, prctl
from codemods.verify.isolation.plan import Plan
from codemods.verify.isolation.trees import has_no_links, link_entries

WRITE_FILE, TRUNCATE = 1 << 1, 1 << 14
CHANGE_FOLDER = sum(1 << bit for bit in (4, 5, 7, 8, 9, 10, 12, 13))
"""To remove, move or link an entry, and to make any but a device."""
MAKE_DEVICE = 1 << 6 | 1 << 11
SCOPE_SIGNAL = 1 << 1
ASK_VERSION = PATH_BENEATH = 1
GUARDS_TRUNCATION, GUARDS_SIGNALS = 3, 6
"""Versions of Landlock."""


def ruleset(writable: Sequence[str]) -> int:
    version = call("landlock_create_ruleset", None, 0, ASK_VERSION)
    if version < GUARDS_TRUNCATION:
        raise OSError("before Linux 6.2 it lets files be truncated")
    writing = WRITE_FILE | TRUNCATE | CHANGE_FOLDER
    scope = SCOPE_SIGNAL if version >= GUARDS_SIGNALS else 0
    handled = struct.pack("3Q", writing | MAKE_DEVICE, 0, scope)
    rules = call("landlock_create_ruleset", handled, len(handled), 0)
    devices = filter(os.path.exists, (*DEVICES, "/dev/ptmx", "/dev/pts"))
    for path, rights in {
        **dict.fromkeys(devices, WRITE_FILE),
        **dict.fromkeys(writable, writing),
    }.items():
        place = os.open(path, os.O_PATH)
        call("landlock_add_rule", rules, PATH_BENEATH, struct.pack("=Qi", rights, place), 0)
        os.close(place)
    return rules


def restrict(rules: int) -> None:
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    call("landlock_restrict_self", rules, 0)


def stand_ins(plan: Plan) -> dict[str, str]:
    """Variables that lead home, temporary and cache folders to writable folders of links."""
    named = {"HOME": os.path.expanduser("~"), "TMPDIR": os.environ.get("TMPDIR") or "/tmp"}
    named |= {name: os.environ[name] for name in VARIABLES if os.path.isabs(os.getenv(name, ""))}
    real = {name: Path(os.path.realpath(folder)) for name, folder in named.items()}
    folders = {str(part) for path in real.values() for part in (path, *path.parents)}
    folders = {folder for folder in folders if has_no_links(plan.changes + folder)}
    # All are made before any link is, so that nothing is made through a link.
    for folder in folders:
        os.makedirs(plan.changes + folder, exist_ok=True)
    for folder in folders:
        link_entries(folder, plan.changes + folder)
    variables = {name: f"{plan.changes}{path}" for name, path in real.items()}
    short = os.path.join(plan.work, "tmp")  # The path of a socket has room for 107 bytes.
    os.symlink(variables["TMPDIR"], short)
    return {**variables, "TMPDIR": short}
