"""Builds and caches a real TensorFlow of each era.

python -m codemods.verify.runtimes 2.15     prints the path of its Python
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from codemods.cache_folder import cache_folder
from codemods.errors import TfmodError

RECIPES = {
    "today": ("3.11", ["tensorflow-cpu==2.22.0", "keras==3.16.0"]),
    "2.15": ("3.11", ["tensorflow-cpu==2.15.1"]),
    "2.4": ("3.8", ["tensorflow-cpu==2.4.4", "protobuf<3.21"]),
    "1.15": (
        "3.7",
        ["tensorflow-cpu==1.15.0", "protobuf<3.21", "numpy<1.19", "h5py<3", "keras==2.2.4"],
    ),
}


def runtime(era: str) -> Path:
    """The Python of an era's environment, which is built on first use."""
    home = cache_folder() / "runtimes" / era
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    home.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(home.with_name(f"{era}.lock")):
        if not (home / "ready").exists():
            version, packages = RECIPES[era]
            print(f"Building TensorFlow {era} in {home}", file=sys.stderr)
            shutil.rmtree(home, ignore_errors=True)
            _uv("venv", "--python", _interpreter(version), str(home))
            _uv("pip", "install", "--compile-bytecode", "--python", str(python), *packages)
            (home / "ready").touch()
    return python


def _interpreter(version: str) -> str:
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    return str(next(iter(sorted(pyenv.glob(f"versions/{version}.*/bin/python"))), version))


def _uv(*words: str) -> None:
    done = subprocess.run(
        [find_uv_bin(), "--quiet", "--no-config", *words], capture_output=True, text=True
    )
    if done.returncode:
        raise TfmodError(f"cannot build the runtime: {done.stderr.strip()}")


if __name__ == "__main__":
    print(runtime(sys.argv[1]))
