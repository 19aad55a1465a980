"""The packages, other than TensorFlow, that a project asks for."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from codemods.api.libraries import libraries
from codemods.api.moves import rows
from codemods.sources.pins import Manifest

PART_OF_TENSORFLOW = re.compile(
    r"tensorflow(-(cpu|gpu|macos|metal|intel|estimator|io-gcs-filesystem|tensorboard))?"
    r"|tf-nightly.*|tensorboard-(plugin-wit|data-server)"
    r"|keras-(applications|preprocessing|nightly)|nvidia-.*"
)
FORMERLY = {"matplotlib": {"1.15": "<3.3"}}
"""Other packages whose later releases refuse what programs of that time did."""
URL = re.compile(r"(?:(?:-e|--editable)[\s=]*)?((?:git\+\w+|https?)://\S+)")


def old_dependencies(root: Path, release: str) -> list[str]:
    """As pinned. Only TensorFlow 1 leaves the choice of Keras to the project."""
    kept = (
        r for r in _requirements(root) if r.name != "keras" or (release == "1.15" and r.specifier)
    )
    wanted = [_of_its_time(r, release) for r in kept if r.name != "tensorboard"]
    needs = (need for r in wanted if r.name in libraries() for need in libraries()[r.name].needs)
    return sorted({*map(str, wanted), *_urls(root), *(n for n in needs if n != "tf-keras")})


def for_old_side(package: str, release: str) -> str:
    """One that the user adds, which may also be a path or an address."""
    try:
        return str(_of_its_time(Requirement(package), release))
    except InvalidRequirement:
        return package


def _of_its_time(requirement: Requirement, release: str) -> Requirement:
    """Left open, a library would come in a release that brings today's TensorFlow with it."""
    name = canonicalize_name(requirement.name)
    formerly = libraries()[name].formerly if name in libraries() else FORMERLY.get(name, {})
    limits = () if requirement.url else formerly.items()
    limit = next((limit for last, limit in limits if Version(release) <= Version(last)), "")
    is_pinned = any(clause.operator in ("==", "===") for clause in requirement.specifier)
    if not (is_pinned or (requirement.specifier and name in FORMERLY)):
        requirement.specifier &= SpecifierSet(limit)
    return requirement


def new_dependencies(root: Path) -> list[str]:
    """Unpinned, since the old pins seldom install beside today's TensorFlow."""
    wanted = set(_urls(root))
    gone = {"keras", *rows("pins")["obsolete"], *ended_dependencies(root)}
    for requirement in (r for r in _requirements(root) if r.name not in gone):
        library = libraries().get(requirement.name)
        works = library.works if library and not requirement.url else None
        requirement.specifier = SpecifierSet(works or "")
        wanted.update([str(requirement)], library.needs if library else ())
    return sorted(wanted)


def ended_dependencies(root: Path) -> dict[str, str]:
    """Those that the new side does without, each with the reason."""
    known = filter(None, (libraries().get(r.name) for r in _requirements(root)))
    reason = "no release of it works beside today's TensorFlow"
    return {library.package: reason for library in known if not library.works}


def _requirements(root: Path) -> Iterator[Requirement]:
    for text in _lines(root):
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            continue
        requirement.name = canonicalize_name(requirement.name)
        if not PART_OF_TENSORFLOW.fullmatch(requirement.name):
            yield requirement


def _urls(root: Path) -> Iterator[str]:
    """Packages that are given by address alone. One of TensorFlow or Keras is the runtime's job."""
    for url in (found[1] for found in map(URL.fullmatch, _lines(root)) if found):
        name = re.split(r"\.git|[@#]|-\d", url.rstrip("/").rpartition("/")[2])[0]
        if not (PART_OF_TENSORFLOW.fullmatch(canonicalize_name(name)) or name.lower() == "keras"):
            yield url


def _lines(root: Path) -> list[str]:
    return [*_listed(root / "requirements.txt", set()), *_declared(root)]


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
