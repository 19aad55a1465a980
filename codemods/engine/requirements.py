"""Notes the pins that rule out today's TensorFlow, and moves them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from codemods.analysis.dating import project_pins
from codemods.analysis.project import Project
from codemods.api.moves import rows
from codemods.api.snapshot import TODAYS_VERSIONS
from codemods.engine.diagnostic import Diagnostic, at_offset
from codemods.sources.pins import TENSORFLOW_PACKAGES, Pin
from codemods.sources.source import Source, Splice

RETIRED = ("tensorflow-gpu", "tensorflow-macos")
USES_TENSORBOARD = re.compile(
    r"(?<!v1)\.summary\.(scalar|histogram|image|text|audio)\(|\bTensorBoard\("
)


def pin_notes(project: Project) -> Iterator[Diagnostic]:
    for pin, message, _ in _stale(project):
        yield at_offset(pin.source, pin.name_span[0], "stale-pin", message, is_note=True)


def with_updated_pins(project: Project, targets: Collection[Path]) -> list[Source]:
    splices: dict[Source, list[Splice]] = defaultdict(list)
    for pin, _, changes in _stale(project):
        splices[pin.source] += changes
    return [source.edited(found) for source, found in splices.items() if source.path in targets]


def _stale(project: Project) -> Iterator[tuple[Pin, str, list[Splice]]]:
    pins = project_pins(project)
    for pin in pins:
        if pin.written.startswith("%tensorflow_version"):
            message = "Colab no longer has TensorFlow 1; `tfmod fix --update-pins` removes this"
            yield pin, message, [Splice(pin.name_span[0] - 1, pin.versions_span[1] + 1, "")]
        elif new := _replacement(pin):
            name = "tensorflow" if pin.package in RETIRED else pin.package
            step = f"ask for {name}{new}, as `tfmod fix --update-pins` does"
            renaming = [Splice(*pin.name_span, name)] if pin.package in RETIRED else []
            changes = [*renaming, Splice(*pin.versions_span, _in_dialect(new, pin))]
            yield pin, f"{pin.written} rules out today's TensorFlow; {step}", changes
    yield from _lacking_tensorboard(project, pins)


def _replacement(pin: Pin) -> str | None:
    """An exact pin stays exact, and a range stays a range."""
    is_exact = any(clause.operator in ("==", "===") for clause in pin.versions)
    name = "tensorflow" if pin.package in (*TENSORFLOW_PACKAGES, "tensorboard") else pin.package
    needs = SpecifierSet(rows("requirements").get(name, ""))
    if today := TODAYS_VERSIONS.get(name):
        if pin.package == "tensorboard":
            return None if _overlap(pin.versions, SpecifierSet(">=2.20")) else ">=2.20"
        fits = _overlap(pin.versions, needs) if needs else today in pin.versions
        series = today.rpartition(".")[0]
        return (
            None
            if fits and pin.package not in RETIRED
            else f"=={today}"
            if is_exact
            else f">={series}"
        )
    return rows("requirements")[name] if needs and not _overlap(pin.versions, needs) else None


def _overlap(first: SpecifierSet, second: SpecifierSet) -> bool:
    """Two ranges that overlap do so at, or just above, a version that one of them names."""
    named = (Version(clause.version.removesuffix(".*")) for clause in first & second)
    candidates = (text for version in named for text in (str(version), f"{version.base_version}.1"))
    return any(candidate in first and candidate in second for candidate in candidates)


def _in_dialect(versions: str, pin: Pin) -> str:
    """In a shell line `>` would redirect, and in a conda file `=` may stand for `==`."""
    if pin.source.path.suffix == ".ipynb" and not versions.startswith("=="):
        lowest = versions.removeprefix(">=").partition(",")[0]
        return f"~={lowest.removesuffix('.0')}" if pin.package != "h5py" else "==3.14.*"
    old = pin.source.text[slice(*pin.versions_span)]
    is_conda = pin.source.path.suffix in (".yml", ".yaml") and re.match(r"\s*=?\d", old)
    return versions.replace("==", "=") if is_conda else versions


def _lacking_tensorboard(
    project: Project, pins: list[Pin]
) -> Iterator[tuple[Pin, str, list[Splice]]]:
    """TensorFlow used to install TensorBoard, which summaries need."""
    hosts = [
        pin
        for pin in pins
        if pin.package in TENSORFLOW_PACKAGES and pin.source.path.suffix != ".ipynb"
    ]
    hosts = [pin for pin in hosts if not re.search(r"(?im)tensorboard(?![\w-])", pin.source.text)]
    texts = (project.text(path) for path in project.sources)
    if not hosts or not any(
        USES_TENSORBOARD.search(t) and "import tensorflow.compat.v1 as" not in t for t in texts
    ):
        return
    message = "the code needs tensorboard, which TensorFlow no longer installs; list it too"
    for pin in {pin.source.path: pin for pin in reversed(hosts)}.values():
        text, start = pin.source.text, pin.name_span[0]
        before = text[text.rfind("\n", 0, start) + 1 : start]
        if re.fullmatch(r"\s*(- *)?", before):
            entry = (
                'tensorboard = "*"'
                if pin.source.path.name in ("Pipfile", "pyproject.toml")
                else "tensorboard"
            )
            yield pin, message, [Splice(start, start, f"{entry}\n{before.lstrip(chr(0xFEFF))}")]
        elif before[-1:] in "\"'" and re.search(r"[\[,(]\s*$", text[: start - 1]):
            gap = f"\n{before[:-1]}" if before[:-1].isspace() else " "
            yield pin, message, [Splice(start, start, f"tensorboard{before[-1]},{gap}{before[-1]}")]
        else:
            yield pin, message, []
