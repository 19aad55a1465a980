"""Files that say which TensorFlow a project ran on, but that tfmod never edits."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from codemods.errors import TfmodError
from codemods.sources.git import checkout_of
from codemods.sources.pins import Manifest, Pin, is_manifest, pins_in
from codemods.sources.source import MAX_BYTES, Source

RECORD_NAME = ".tfmod-eras.json"
LOCK_NAME = re.compile(r"(poetry|uv|pdm|Pipfile)\.lock|pylock(\.\w+)?\.toml")
RECIPE_NAME = re.compile(
    r"(?i)(.+[._-])?(docker|container)file([._-].+)?|tox\.(ini|toml)|(docker-)?compose.*\.ya?ml"
)
SIDE_FOLDERS = ("requirements", "docker", "Docker", "dockerfiles", ".devcontainer", "binder")
"""What these hold describes the folder above."""
LOCKED = re.compile(r'(?m)^name = "((?i:tensorflow|keras)[\w-]*)"\s+version = "(\d[^"\n]*)"')
IMAGE = re.compile(
    r"(?im)^[ \t]*(?:FROM|image:|ARG)[ \t][^#\n]*?"
    r"(?P<written>tensorflow/tensorflow:(?P<release>\d+\.\d+)[\w.-]*)"
)


def is_environment(path: Path) -> bool:
    """Whether a file, by its name, can hold pins."""
    is_recipe = RECIPE_NAME.fullmatch(path.name) and path.suffix not in (".py", ".md", ".ipynb")
    return bool(is_recipe or LOCK_NAME.fullmatch(path.name)) or _is_declaration(path)


def _is_declaration(path: Path) -> bool:
    return is_manifest(path) or path.name == "setup.py"


def scope_of(path: Path) -> Path:
    """The folder, or the notebook, for which a file's pins hold."""
    if path.suffix == ".ipynb":
        return path
    return path.parent.parent if path.parent.name in SIDE_FOLDERS else path.parent


def files_beside(roots: set[Path], sources: Iterable[Path]) -> dict[Path, Source]:
    """The environments and era records that bear on these files, up to the repository's top.

    Dependency files below the roots are left out, since they are part of the project.
    """
    folders = roots.union(path.parent for path in sources)
    within = {f for start in folders for f in [start, *start.parents] if _is_below(f, roots)}
    checkouts = set(filter(None, map(checkout_of, roots)))
    above = {f for root in roots for f in root.parents if _is_below(f, checkouts)}
    found = [path for folder in within for path in _listed(folder) if not _is_declaration(path)]
    found += [path for folder in above - within - {Path.home()} for path in _listed(folder)]
    return {source.path: source for source in filter(None, map(_read, sorted(found)))}


def _is_below(folder: Path, tops: set[Path]) -> bool:
    return folder in tops or not tops.isdisjoint(folder.parents)


def _listed(folder: Path, is_side: bool = False) -> Iterator[Path]:
    with suppress(OSError):
        for name in os.listdir(folder):
            if name in SIDE_FOLDERS and not is_side:
                yield from _listed(folder / name, is_side=True)
            elif name.endswith(".py") and name != "setup.py":
                continue
            elif name == RECORD_NAME or is_environment(folder / name):
                yield folder / name


def _read(path: Path) -> Source | None:
    if path.name == RECORD_NAME and path.is_symlink():
        raise TfmodError(f"{path} is a link, and `fix` would write through it; delete it")
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return environment(path, file.read(min(path.stat().st_size, MAX_BYTES + 1)))
    return None


def environment(path: Path, data: bytes) -> Source:
    return (Source if path.suffix == ".py" else Manifest)(path, data)


def environment_pins(source: Source) -> list[Pin]:
    name = source.path.name
    if name == RECORD_NAME:
        return []
    if LOCK_NAME.fullmatch(name):
        return _pins(source, ((p, f"=={v}", f"{p} {v}") for p, v in _locked(source)))
    images = IMAGE.finditer(source.text) if RECIPE_NAME.fullmatch(name) else ()
    based_on = (("tensorflow", f"=={image['release']}.*", image["written"]) for image in images)
    return [*_pins(source, based_on), *pins_in(source)]


def _locked(source: Source) -> list[tuple[str, str]]:
    if source.path.name != "Pipfile.lock":
        return LOCKED.findall(source.text)
    try:
        lock = json.loads(source.text)
        entries = (lock.get("develop", {}) | lock.get("default", {})).items()
        return [(name, entry.get("version", "").lstrip("=")) for name, entry in entries]
    except (ValueError, AttributeError, TypeError, RecursionError):
        return []


def _pins(source: Source, found: Iterable[tuple[str, str, str]]) -> list[Pin]:
    pins = []
    for package, versions, written in found:
        with suppress(InvalidSpecifier):
            name, allowed = package.lower().replace("_", "-"), SpecifierSet(versions)
            pins.append(Pin(source, name, allowed, (0, 0), (0, 0), written))
    return pins
