"""The eras that pins ask for."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, reduce
from pathlib import Path
from typing import TypeVar

from packaging.specifiers import SpecifierSet

from codemods.project.era import FIRST, KERAS3, LAST_TF1, LATEST, RELEASES, Era, Version
from codemods.project.project import Project
from codemods.sources.environments import environment_pins, scope_of
from codemods.sources.pins import TENSORFLOW_PACKAGES, Pin, pins_in
from codemods.sources.source import Source, Unreadable

T = TypeVar("T")
KERAS_RELEASES = [(0, 3), *RELEASES[:3], *RELEASES[16:32], *((3, minor) for minor in range(40))]
LIBRARY = re.compile(rb"(?i)tensorflow|keras|^\xff\xfe|^\xfe\xff")


def project_pins(project: Project) -> list[Pin]:
    scripts = (
        s for p, s in project.sources.items() if p.name == "setup.py" or p.suffix == ".ipynb"
    )
    readable = [*project.manifests.values(), *(s for s in scripts if project.text(s.path))]
    return [pin for source in readable for pin in pins_in(source)]


def library_pins(source: Source) -> list[Pin]:
    """The pins of TensorFlow and Keras in a file of any kind."""
    try:
        return list(
            filter(_is_library, environment_pins(source) if LIBRARY.search(source.data) else [])
        )
    except Unreadable:
        return []


def _is_library(pin: Pin) -> bool:
    return pin.package in (*TENSORFLOW_PACKAGES, "keras")


def nearest(path: Path, by_scope: Mapping[Path, T]) -> T | None:
    return next((by_scope[scope] for scope in [path, *path.parents] if scope in by_scope), None)


def pinned_eras(project: Project, beside: Iterable[Source]) -> dict[Path, Era]:
    """The era that each folder's dependency files, and each notebook's own installs, ask for."""
    pins = [*filter(_is_library, project_pins(project))]
    by_scope = defaultdict(list)
    for pin in pins + [pin for source in beside for pin in library_pins(source)]:
        by_scope[scope_of(pin.source.path)].append(pin)
    eras = {scope: era_of_pins(found, project.root) for scope, found in by_scope.items()}
    return {scope: era for scope, era in eras.items() if era.evidence}


def era_of_pins(pins: list[Pin], root: Path) -> Era:
    tensorflow = _together([pin for pin in pins if pin.package != "keras"], root)
    keras = _together([pin for pin in pins if pin.package == "keras"], root)
    # Keras 2 was often pinned beside a TensorFlow that brought its own.
    is_old = tensorflow.is_legacy and keras.is_legacy
    return tensorflow.narrowed(keras) or (tensorflow if is_old else tensorflow.widened(keras))


def _together(pins: list[Pin], root: Path) -> Era:
    """Pins that disagree are alternatives, such as extras for TensorFlow 1 and 2."""
    eras = [
        replace(allowed, evidence=f"{pin.written} in {relative(pin.source.path, root)}")
        for pin in pins
        if (allowed := _allowed_by(pin.package == "keras", pin.versions)) != Era()
    ]
    common: Era | None = Era()
    for era in eras:
        common = common and common.narrowed(era)
    return common or reduce(Era.widened, eras)


def relative(path: Path, root: Path) -> str:
    return Path(os.path.relpath(path, root)).as_posix()


@cache
def _allowed_by(is_keras: bool, versions: SpecifierSet) -> Era:
    named = [clause.version.removesuffix(".*") for clause in versions if clause.operator != "==="]

    def admits(release: Version) -> bool:
        series = "{}.{}.".format(*release)
        candidates = [f"{series}{patch}" for patch in range(10)]
        candidates += [version for version in named if version.startswith(series)]
        return any(versions.contains(candidate, prereleases=True) for candidate in candidates)

    allowed = list(filter(admits, KERAS_RELEASES if is_keras else RELEASES))
    if not allowed:
        return Era()
    if not is_keras:
        return Era(allowed[0], LATEST if allowed[-1] == RELEASES[-1] else allowed[-1])
    if allowed[0] >= (3, 0):
        return Era(KERAS3, LATEST)
    # From 2.6 on Keras had TensorFlow's version; 2.2 ran on TensorFlow 1 only.
    oldest = allowed[0] if allowed[0] >= (2, 6) else FIRST
    if allowed[-1] >= (3, 0):
        return Era(oldest)
    newest = LAST_TF1 if allowed[-1] < (2, 3) else max(allowed[-1], (2, 5))
    return Era(oldest, newest, keras=allowed[-1])
