"""Builds and caches a real TensorFlow of each era.

python -m codemods.verify.runtimes 2.15     prints the path of its Python
"""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from codemods.cache_folder import cache_folder
from codemods.errors import TfmodError
from codemods.verify.recipes import recipe

HOW_TO_GET_PYTHON = (
    "TensorFlow {era} needs Python {version}, and none was found. Install one, with "
    "`pyenv install {version}` or `conda create -n py -c conda-forge python={version}`, "
    "or name an environment of your own with --legacy-python"
)


def runtime(era: str, packages: Sequence[str] = ()) -> Path:
    """The Python of an era's environment, which is built on first use."""
    digest = hashlib.sha256("\n".join(sorted(packages)).encode()).hexdigest()[:12]
    home = cache_folder() / "runtimes" / (f"{era}-{digest}" if packages else era)
    home.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(home.with_name(f"{home.name}.lock")):
        if not (home / "ready").exists():
            _build(home, era, packages)
    return python_in(home)


def python_in(environment: Path) -> Path:
    places = (environment / name for name in ("Scripts/python.exe", "python.exe"))
    return next((place for place in places if place.exists()), environment / "bin/python")


def _build(home: Path, era: str, packages: Sequence[str]) -> None:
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
    done = _uv("pip", "install", "--compile-bytecode", "--python", str(python_in(home)), *wanted)
    if done.returncode:
        raise TfmodError(
            f"cannot build TensorFlow {era}: {done.stderr.strip()}\n"
            "Name an environment of your own with --legacy-python or --python."
        )
    (home / "ready").touch()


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
        command = [conda, "create", "-y", "-p", str(base), "-c", "conda-forge", f"python={version}"]
        subprocess.run(command, capture_output=True)
    return _uv("venv", "--python", str(python_in(base)), str(home)).returncode == 0


def _uv(*words: str) -> subprocess.CompletedProcess[str]:
    command = [find_uv_bin(), "--quiet", "--no-config", *words]
    return subprocess.run(command, capture_output=True, text=True)


if __name__ == "__main__":
    print(runtime(sys.argv[1]))
