"""The packages, other than TensorFlow, that a project asks for."""

import re
import tomllib
from collections.abc import Iterator
from itertools import filterfalse
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from codemods.api.libraries import libraries
from codemods.api.moves import rows
from codemods.sources.pins import Manifest

PART_OF_TENSORFLOW = re.compile(
    r"tensorflow(-(cpu|gpu|macos|metal|intel|estimator|io-gcs-filesystem))?|tf-(keras|nightly.*)"
    r"|tensorboard.*|keras-(applications|preprocessing|nightly)|nvidia-.*"
)


def old_dependencies(root: Path, release: str) -> list[str]:
    """As pinned. Only TensorFlow 1 leaves the choice of Keras to the project."""
    kept = (
        r for r in _requirements(root) if r.name != "keras" or (release == "1.15" and r.specifier)
    )
    wanted = [_of_its_time(requirement, release) for requirement in kept]
    needs = (need for r in wanted if r.name in libraries() for need in libraries()[r.name].needs)
    return sorted({*map(str, wanted), *filterfalse(PART_OF_TENSORFLOW.fullmatch, needs)})


def _of_its_time(requirement: Requirement, release: str) -> Requirement:
    """Left open, a library would come in a release that brings today's TensorFlow with it."""
    library = libraries().get(requirement.name)
    limits = library.formerly.items() if library and not requirement.url else ()
    limit = next((limit for last, limit in limits if Version(release) <= Version(last)), "")
    if not any(clause.operator in ("==", "===") for clause in requirement.specifier):
        requirement.specifier &= SpecifierSet(limit)
    return requirement


def new_dependencies(root: Path) -> list[str]:
    """Unpinned, since the old pins seldom install beside today's TensorFlow."""
    wanted: set[str] = set()
    for requirement in _requirements(root):
        if library := libraries().get(requirement.name):
            wanted.update(
                [library.package + library.works, *library.needs] if library.works else []
            )
        elif requirement.name not in ("keras", *rows("pins")["obsolete"]):
            is_plain = not requirement.url and not requirement.marker
            wanted.add(requirement.name if is_plain else str(requirement))
    return sorted(wanted)


def _requirements(root: Path) -> Iterator[Requirement]:
    for text in [*_listed(root / "requirements.txt", set()), *_declared(root)]:
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            continue
        requirement.name = canonicalize_name(requirement.name)
        if not PART_OF_TENSORFLOW.fullmatch(requirement.name):
            yield requirement


def _listed(path: Path, seen: set[Path]) -> Iterator[str]:
    if path.is_file() and path.resolve() not in seen:
        seen.add(path.resolve())
        for line in Manifest(path, path.read_bytes()).text.splitlines():
            text = re.sub(r"(^|\s)(#|--hash|\\$).*", "", line).strip("\ufeff \t")
            if included := re.match(r"(?:-r|--requirement)[\s=]*(\S+)", text):
                yield from _listed(path.parent / included[1], seen)
            else:
                yield text


def _declared(root: Path) -> Iterator[str]:
    try:
        project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
        yield from map(str, project.get("project", {}).get("dependencies", []))
    except (OSError, ValueError):
        pass
    if (root / "setup.py").is_file():
        text = (root / "setup.py").read_text(encoding="utf-8", errors="replace")
        if listed := re.search(r"install_requires\s*=\s*\[((?:[^][]|\[[^]]*\])*)\]", text):
            yield from (text for _, text in re.findall(r"""(["'])(.+?)\1""", listed[1]))
