"""The Python and the packages that each release of TensorFlow needs."""

import platform
from collections.abc import Sequence

from packaging.requirements import Requirement

from codemods.project.era import LAST_KERAS2, Era

HAS_CPU_BUILD = platform.machine().lower() in ("x86_64", "amd64")
TENSORFLOW = "tensorflow-cpu" if HAS_CPU_BUILD else "tensorflow"
RECIPES = {
    "today": ("3.11", [f"{TENSORFLOW}==2.22.0", "keras==3.16.0"]),
    "2.15": ("3.11", [f"{TENSORFLOW}==2.15.1"]),
    "2.4": ("3.8", [f"{TENSORFLOW}==2.4.4", "protobuf<3.21"]),
    "1.15": (
        "3.7",
        [f"{TENSORFLOW}==1.15.0", "protobuf<3.21", "numpy<1.19", "h5py<3", "keras==2.2.4"],
    ),
}
FIRST_ON_ARM = {"darwin": ("Apple silicon", 13), "linux": ("Linux on Arm", 10)}
"""The first release of TensorFlow 2 that has a wheel."""


def recipe(era: str, packages: Sequence[str] = ()) -> tuple[str, list[str]]:
    """A project's own pin of a package replaces the recipe's."""
    other = "3.8", [f"{TENSORFLOW}=={era}.*", "protobuf<3.21", "numpy<1.24"]
    if era in ("2.13", "2.14"):
        other = "3.11", [f"{TENSORFLOW}=={era}.*", "numpy<2"]
    python, base = RECIPES.get(era, other)
    own = {package.partition("==")[0].strip().lower() for package in packages if "==" in package}
    return python, [p for p in base if Requirement(p).name not in own] + list(packages)


def platform_limit(era: str, system: str, machine: str) -> str | None:
    """Why a release cannot be installed on a machine, and what to do."""
    if era == "today" or machine.lower() not in ("arm64", "aarch64") or system not in FIRST_ON_ARM:
        return None
    name, first = FIRST_ON_ARM[system]
    if tuple(map(int, era.split("."))) >= (2, first):
        return None
    return (
        f"TensorFlow {era} has no build for {name}, where the first is 2.{first}. Run "
        "`tfmod verify --record old.zip` on an x86-64 machine and `--against old.zip` here, or "
        "name an environment of your own with --legacy-python"
    )


def release_for(eras: Sequence[Era]) -> str:
    """The newest release that every file can be for, and that the probe knows."""
    major, minor = min([LAST_KERAS2, *(era.newest for era in eras)])
    if major == 1 or (minor < 4 and any(era.keras and era.keras < (2, 4) for era in eras)):
        return "1.15"
    return f"2.{max(minor, 4)}"
