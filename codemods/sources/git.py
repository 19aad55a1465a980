"""Asks git about a checkout, whose configuration may be a stranger's."""

import os
import shutil
import subprocess
from pathlib import Path

# Each of these would start a program that the checkout names, as would fetching a missing object.
NO_PROGRAMS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "log.showSignature=false")
NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")
"""They describe the repository that is being committed to, which need not be the one asked."""


def checkout_of(path: Path) -> Path | None:
    return next((f for f in [path, *path.parents] if os.path.exists(f / ".git")), None)


def git(
    checkout: Path, *words: str, index_of_hook: bool = False, typed: bytes = b""
) -> bytes | None:
    """What a command prints, or None if git is missing, refuses or fails.

    Filters and diff drivers cannot be turned off by name. So use no command that hashes files in
    the work tree (`status`, `diff`, `blame` with no revision), and pass `--no-textconv`.
    """
    program = shutil.which("git")
    # Windows looks in the working folder first.
    if program is None or not os.path.isabs(program):
        return None
    options = [word for setting in NO_PROGRAMS for word in ("-c", setting)]
    environment = {name: value for name, value in os.environ.items() if name not in SET_FOR_HOOKS}
    # `git commit -a` shows its hooks an index of its own. They run at the top of the checkout.
    if index_of_hook and "GIT_INDEX_FILE" in os.environ and checkout == checkout_of(Path.cwd()):
        environment["GIT_INDEX_FILE"] = os.environ["GIT_INDEX_FILE"]
    try:
        return subprocess.run(
            [program, *options, "--no-optional-locks", "--work-tree=.", *words],
            cwd=checkout,
            env=environment | NO_FETCHING | {"GIT_CEILING_DIRECTORIES": str(checkout.parent)},
            input=typed,
            capture_output=True,
            check=True,
        ).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def listed_files(checkout: Path, *options: str) -> set[Path] | None:
    output = git(checkout, "ls-files", "-z", *options)
    if output is None:
        return None
    return {checkout / os.fsdecode(name) for name in output.split(b"\0") if name}
