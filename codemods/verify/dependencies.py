"""The packages, other than TensorFlow, that a project asks for."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from codemods.sources.pins import Manifest

PART_OF_TENSORFLOW = re.compile(
    r"tensorflow(-(cpu|gpu|macos|metal|intel|estimator|io-gcs-filesystem))?|tf-(keras|nightly.*)"
    r"|tensorboard.*|keras-(applications|preprocessing|nightly)|nvidia-.*"
)
GONE_WITH_THEIR_ERA = ("keras", "tensorflow-addons")


def old_dependencies(root: Path, release: str) -> list[str]:
    """As pinned. Only TensorFlow 1 leaves the choice of Keras to the project."""
    kept = (
        r for r in _requirements(root) if r.name != "keras" or (release == "1.15" and r.specifier)
    )
    return sorted({str(requirement) for requirement in kept})


def new_dependencies(root: Path) -> list[str]:
    """Unpinned, since the old pins seldom install beside today's TensorFlow."""
    kept = [r for r in _requirements(root) if r.name not in GONE_WITH_THEIR_ERA]
    return sorted({str(r) if r.url or r.marker else r.name for r in kept})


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
