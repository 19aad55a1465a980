"""The versions of packages that a project's dependency files ask for."""

import re
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

DEPENDENCY_FILES = ("*requirements*.txt", "setup.py", "setup.cfg", "pyproject.toml")
REQUIREMENT = re.compile(
    r"(?<![\w.-])(tensorflow(?:[-_](?:cpu|gpu|macos))?|keras)\s*(?:\[[^\]]*\])?\s*"
    r"((?:[<>=~!]=|[<>])\s*[\w.*]+(?:\s*,\s*(?:[<>=~!]=|[<>])\s*[\w.*]+)*)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Pin:
    path: Path
    package: str
    versions: SpecifierSet


def pins_in(folder: Path) -> list[Pin]:
    pins = []
    for path in sorted(file for pattern in DEPENDENCY_FILES for file in folder.glob(pattern)):
        try:
            text = re.sub("#.*", "", path.read_text(errors="replace"))
            for package, versions in REQUIREMENT.findall(text):
                pins.append(Pin(path, package.lower(), SpecifierSet(versions)))
        except (OSError, InvalidSpecifier):
            continue
    return pins
