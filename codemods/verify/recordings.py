"""Keeps a recording in one file: a zip archive of JSON lines and `.npy` arrays."""

import os
import tempfile
import zipfile
import zlib
from pathlib import Path

from codemods.errors import TfmodError
from codemods.infer.observed import Observations
from codemods.sources.discovery import Tree
from codemods.verify.lines import Lines
from codemods.verify.observing import observations
from codemods.verify.probe.trace import FORMAT, Trace

FORMAT_FILE = "format"
FACTS = {"command": list, "steps": int, "eager": bool, "tests": list}
DAMAGE = (
    AttributeError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    RuntimeError,
    TypeError,
    ValueError,
)


def save(trace: Trace, path: Path) -> None:
    staged = path.with_name(f".{path.name}.part")
    try:
        with zipfile.ZipFile(staged, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(FORMAT_FILE, f"tfmod recording {FORMAT}\n")
            for file in sorted(Path(trace.folder).iterdir()):
                if file.suffix in (".json", ".jsonl", ".npy"):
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
            if version not in map(str, range(1, FORMAT + 1)):
                raise TfmodError(
                    f"{path} has format {version:.20}, and this tfmod reads up to format {FORMAT}; "
                    "upgrade it, or record again"
                )
            archive.extractall(folder)
        if version == "1":
            _split(Trace.read(str(folder)))
        trace = Trace.read(str(folder))
        for part in (trace, *trace.parts()):
            for digest in part.digests():
                trace.load(digest)
        Lines.read(trace.folder), observations(trace, folder)
        if not all(isinstance(trace.facts.get(name), kind) for name, kind in FACTS.items()):
            raise ValueError("it is cut short")
        return trace
    except OSError as error:
        raise TfmodError(f"cannot read {path}: {error.strerror}") from None
    except DAMAGE as error:
        raise TfmodError(f"{path} is not a whole tfmod recording ({error})") from None


def observed_in(path: Path, tree: Tree) -> Observations:
    with tempfile.TemporaryDirectory() as folder:
        trace = load(path, Path(folder))
        if trace.facts.get("format") == 1:
            raise TfmodError(
                f"{path} has format 1, which holds no observed values; record it again"
            )
        seen = observations(trace, tree.root)
    if seen and tree.sources.keys().isdisjoint(seen):
        raise TfmodError(f"{path} is about other files than those in {tree.root}")
    return seen


def _split(trace: Trace) -> None:
    """Format 1 has one process, whose events stand among those of the run as a whole."""
    if os.path.exists(trace.events):
        os.rename(trace.events, Trace(trace.folder, 1).events)
    trace.add_facts(**trace.facts, format=1)
