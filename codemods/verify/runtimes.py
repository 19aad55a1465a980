"""Builds and caches a real TensorFlow of each era.

python -m codemods.verify.runtimes 2.15     prints the path of its Python
"""

import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock
from uv import find_uv_bin

from codemods.cache_folder import cache_folder
from codemods.errors import TfmodError
from codemods.verify.recipes import platform_limit, recipe

HOW_TO_GET_PYTHON = (
    "TensorFlow {era} needs Python {version}, which was not found and which uv could not fetch. "
    "Put micromamba, mamba or conda on the PATH, and tfmod takes it from conda-forge; or run "
    "`pyenv install {version}`; or name an environment of your own with --legacy-python"
)
ASK_FOR_IPYTHON = (
    "import importlib.util as u, sys; print(*sys.version_info[:2], bool(u.find_spec('IPython')))"
)


def runtime(era: str, packages: Sequence[str] = ()) -> Path:
    """The Python of an era's environment, which is built on first use."""
    digest = hashlib.sha256("\n".join(sorted(packages)).encode()).hexdigest()[:12]
    home = cache_folder() / "runtimes" / (f"{era}-{digest}" if packages else era)
    with _locked(home):
        if not (home / "ready").exists():
            _build(home, era, packages)
        elif missing := not_installed(python_in(home)):
            _add_singly(home, era, [p for p in packages if p not in missing], list(missing))
    return python_in(home)


def not_installed(python: Path) -> dict[str, str]:
    """The packages that a built environment had to do without, each with the reason."""
    try:
        return dict(json.loads((python.parent.parent / "ready").read_text()))
    except (OSError, ValueError):
        return {}


@cache
def ipython_for(python: str) -> list[Path]:
    """A folder that holds IPython for this Python, unless it has its own."""
    asked = subprocess.run([python, "-c", ASK_FOR_IPYTHON], capture_output=True, text=True)
    *version, has_own = asked.stdout.split()[-3:] or ["True"]
    if has_own == "True":
        return []
    home = cache_folder() / "runtimes" / f"ipython-{'.'.join(version)}"
    folder = home / "site-packages"
    with _locked(home):
        if not (home / "ready").exists():
            print(f"Installing IPython in {home}", file=sys.stderr)
            if error := _install(Path(python), "--target", str(folder), "ipython>=7.34"):
                raise TfmodError(f"a notebook needs IPython, which cannot be installed: {error}")
            (home / "ready").touch()
    return [folder]


def python_in(environment: Path) -> Path:
    places = (environment / name for name in ("Scripts/python.exe", "python.exe"))
    return next((place for place in places if place.exists()), environment / "bin/python")


def _build(home: Path, era: str, packages: Sequence[str]) -> None:
    if limit := platform_limit(era, sys.platform, platform.machine()):
        raise TfmodError(limit)
    version, wanted = recipe(era, packages)
    print(
        f"Building TensorFlow {era} in {home}\n"
        f"  It is kept for later runs. To clear the cache, delete {home.parent}",
        file=sys.stderr,
    )
    shutil.rmtree(home, ignore_errors=True)
    if not _make_environment(home, version):
        raise TfmodError(HOW_TO_GET_PYTHON.format(era=era, version=version))
    print(f"  Installing {', '.join(wanted)}", file=sys.stderr)
    error = _install(python_in(home), *wanted)
    if not error:
        (home / "ready").touch()
    elif packages and not _install(python_in(home), *recipe(era)[1]):
        _add_singly(home, era, [], packages)
    else:
        raise TfmodError(
            f"cannot build TensorFlow {era}: {error}\n"
            "Name an environment of your own with --legacy-python or --python."
        )


def _add_singly(home: Path, era: str, installed: list[str], packages: Sequence[str]) -> None:
    """A program seldom needs all that its project lists, so one bad package must not stop it."""
    missing = {}
    for package in packages:
        if error := _install(python_in(home), *recipe(era, [*installed, package])[1]):
            missing[package] = textwrap.shorten(error, 240)
            print(f"  Doing without {package}, which does not install", file=sys.stderr)
        else:
            installed.append(package)
    (home / "ready").write_text(json.dumps(missing))


def _install(python: Path, *words: str) -> str:
    """The error, if there is one."""
    done = _uv("pip", "install", "--compile-bytecode", "--python", str(python), *words)
    return (done.stderr.strip() or "uv failed") if done.returncode else ""


def _locked(home: Path) -> BaseFileLock:
    home.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(home.with_name(f"{home.name}.lock"))


def _make_environment(home: Path, version: str) -> bool:
    """Take a Python from pyenv, else what uv finds or can fetch, else one from conda."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for python in [*sorted(pyenv.glob(f"versions/{version}.*/bin/python")), version]:
        if _uv("venv", "--python", str(python), str(home)).returncode == 0:
            return True
    base = home.with_name(f"python-{version}")
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda and not python_in(base).exists():
        print(f"  Installing Python {version} with {conda}", file=sys.stderr)
        command = [conda, "create", "-y", "-p", str(base), f"python={version}"]
        # Other channels may ask for their terms to be accepted first.
        command += ["--override-channels", "-c", "conda-forge"]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        print(done.stderr[-1000:] if done.returncode else "", end="", file=sys.stderr)
    return _uv("venv", "--python", str(python_in(base)), str(home)).returncode == 0


def _uv(*words: str) -> subprocess.CompletedProcess[str]:
    command = [find_uv_bin(), "--quiet", "--no-config", *words]
    return subprocess.run(command, capture_output=True, text=True)


if __name__ == "__main__":
    print(runtime(sys.argv[1]))
