"""Keeps a recording in one file: a zip archive of JSON lines and `.npy` arrays."""

import os
import zipfile
import zlib
from pathlib import Path

from codemods.errors import TfmodError
from codemods.verify.probe.trace import EVENTS, FORMAT, Trace

FORMAT_FILE = "format"
FACTS = {"command": list, "steps": int, "eager": bool, "tests": list}
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError)


def save(trace: Trace, path: Path) -> None:
    staged = path.with_name(f".{path.name}.part")
    try:
        with zipfile.ZipFile(staged, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(FORMAT_FILE, f"tfmod recording {FORMAT}\n")
            for file in sorted(Path(trace.folder).iterdir()):
                if file.name == EVENTS or file.suffix == ".npy":
                    archive.write(file, file.name)
        os.replace(staged, path)
    except OSError as error:
        raise TfmodError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if staged.exists():
            staged.unlink()


def load(path: Path, folder: Path) -> Trace:
    try:
        with zipfile.ZipFile(path) as archive:
            version = archive.read(FORMAT_FILE).decode().removeprefix("tfmod recording ").strip()
            if version != str(FORMAT):
                raise TfmodError(
                    f"{path} has format {version:.20}, and this tfmod reads format {FORMAT}; "
                    "record it again"
                )
            archive.extractall(folder)
        trace = Trace.read(str(folder))
        for digest in trace.digests():
            trace.load(digest)
        if not all(isinstance(trace.facts.get(name), kind) for name, kind in FACTS.items()):
            raise ValueError("it is cut short")
        return trace
    except OSError as error:
        raise TfmodError(f"cannot read {path}: {error.strerror}") from None
    except DAMAGE as error:
        raise TfmodError(f"{path} is not a whole tfmod recording ({error})") from None
