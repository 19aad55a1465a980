"""Notes the pins that rule out today's TensorFlow, and moves them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from codemods.api.libraries import libraries
from codemods.api.moves import rows
from codemods.api.snapshot import TODAYS_VERSIONS
from codemods.domain.libraries import holds_numpy_1
from codemods.engine.diagnostic import Diagnostic, at_offset
from codemods.engine.pin_edits import addition, removal
from codemods.eras.pinning import project_pins
from codemods.project.project import Project
from codemods.sources.pins import TENSORFLOW_PACKAGES, Pin, entries_in, named_versions
from codemods.sources.requirement_places import is_whole_entry, requirement_test
from codemods.sources.source import Source, Splice

RETIRED = ("tensorflow-gpu", "tensorflow-macos")
HASHES = re.compile(r"(?m)^[^#\n]*--hash[= ]")
IS_LOCKED = "where this file is generated from, and generate its hashes again"
NAMES_TENSORFLOW = re.compile("[Tt]ensor[Ff]low|[Kk]eras")
LISTS_TENSORBOARD = re.compile(r"(?i)(?<![\w-])tensorboard(?![\w-])")
STARRED_BOUND = re.compile(r"([<>]=?\s*[\d.]*\d)\.?\*")
SUMMARY = re.compile(r"(?<!v1)\.summary\.(scalar|histogram|image|text|audio)\(")
TENSORBOARD = re.compile(r"\bTensorBoard\(|(?m:^\s*(from|import) tensorboard\b)")


def pin_notes(project: Project) -> Iterator[Diagnostic]:
    for pin, message, _ in _stale(project):
        yield at_offset(pin.source, pin.name_span[0], "stale-pin", message, is_note=True)


def with_updated_pins(project: Project, targets: Collection[Path]) -> list[Source]:
    splices: dict[Source, list[Splice]] = defaultdict(list)
    for pin, _, changes in _stale(project):
        splices[pin.source] += changes
    return [source.edited(found) for source, found in splices.items() if source.path in targets]


def listed_pins(project: Project) -> list[Pin]:
    """The pins that are surely requirements."""
    tests = cache(requirement_test)
    return [pin for pin in project_pins(project) if tests(pin.source)(*_span(pin))]


def _span(pin: Pin) -> tuple[int, int]:
    return pin.name_span[0], max(pin.name_span[1], pin.versions_span[1])


def _stale(project: Project) -> Iterator[tuple[Pin, str, list[Splice]]]:
    texts = chain(map(project.text, project.sources), (f.text for f in project.dependency_files()))
    if not any(map(NAMES_TENSORFLOW.search, texts)):
        return
    listed = listed_pins(project)
    sure = set(listed)
    for pin in project_pins(project):
        is_unsure = pin not in sure and pin.source.path.suffix == ".py" and pin.versions
        if is_unsure and is_whole_entry(pin.source, *_span(pin)):
            yield from _moved(pin, "if this is a requirement", rows("requirements"))
    obstacles = cache(partial(_obstacles, listed))
    entries = _library_entries(project)
    idle = [pin for pin in entries if _is_idle(pin, project)]
    for pin in idle:
        message = f"nothing needs {pin.package} today; remove it"
        yield pin, message, [] if HASHES.search(pin.source.text) else removal(pin)
    yield from _unmet_needs([pin for pin in entries if pin not in idle])
    # Compiled packages of NumPy 1's time still work where NumPy is held back.
    held = {pin.source for pin in listed if holds_numpy_1(pin)}
    needs_in = cache(partial(_needs_in, held=held))
    for pin in listed:
        if pin.package in rows("pins")["ended"]:
            yield pin, f"no {pin.package} installs beside today's TensorFlow; do without it", []
        elif pin not in idle:
            obstacle = obstacles(pin.source).get(pin.name_span)
            yield from _moved(pin, obstacle, needs_in(pin.source))
    unlocked = [pin for pin in listed if obstacles(pin.source).get(pin.name_span) != IS_LOCKED]
    yield from _lacking_tensorboard(project, unlocked)


def _library_entries(project: Project) -> list[Pin]:
    packages, tests = [*libraries(), *rows("pins")["obsolete"]], cache(requirement_test)
    notebooks = (s for p, s in project.sources.items() if p.suffix == ".ipynb" and project.text(p))
    found = (e for s in [*project.dependency_files(), *notebooks] for e in entries_in(s, packages))
    return [pin for pin in found if tests(pin.source)(*_span(pin))]


def _is_idle(pin: Pin, project: Project) -> bool:
    """Whether nothing imports a package that would be a burden. Others may serve unseen."""
    library = libraries().get(pin.package)
    if library is None:
        return ";" not in pin.source.line_at(pin.name_span[0])
    if library.works and not library.needs:
        return False
    # By the text, so that files which do not parse count too.
    imports = re.compile(rf"(?:import.*|from\s+)\b(?:{'|'.join(library.imports)})\b")
    texts = (text for text in map(project.text, project.sources) if library.imports[0] in text)
    return not any(map(imports.search, texts))


def _unmet_needs(entries: list[Pin]) -> Iterator[tuple[Pin, str, list[Splice]]]:
    firsts = {(pin.source, pin.package): pin for pin in reversed(entries)}
    for pin in firsts.values():
        for need in libraries()[pin.package].needs if pin.package in libraries() else ():
            if not entries_in(pin.source, [Requirement(need).name]):
                message = f"{pin.package} now fails on import without {need}; list that too"
                yield pin, message, [] if HASHES.search(pin.source.text) else addition(need, pin)


def _obstacles(listed: list[Pin], source: Source) -> dict[tuple[int, int], str]:
    """Why pins in a file must be left to a person, by the place of their name."""
    pins = [pin for pin in listed if pin.source is source]
    # With one hash in a file pip wants them all, so a pin can go neither with nor without its own.
    if HASHES.search(source.text):
        return {pin.name_span: IS_LOCKED for pin in pins}
    keys = [pin for pin in pins if pin.package in (*RETIRED, "tensorflow") and _is_key(pin)]
    retired = (pin for pin in keys if pin.package in RETIRED and len(keys) > 1)
    return {pin.name_span: "in one entry, as a table takes no name twice" for pin in retired}


def _is_key(pin: Pin) -> bool:
    return "=" in pin.source.text[pin.name_span[1] : pin.versions_span[0]]


def _moved(
    pin: Pin, obstacle: str | None, needs: dict[str, str]
) -> Iterator[tuple[Pin, str, list[Splice]]]:
    if pin.written.startswith("%tensorflow_version"):
        message = "Colab no longer has TensorFlow 1; `tfmod fix --update-pins` removes this"
        start, end = pin.name_span[0] - 1, pin.versions_span[1]
        # It is often all that a `try` holds.
        is_in_block = pin.source.place(start).column > 1
        yield (
            pin,
            message,
            [Splice(start, end, "pass") if is_in_block else Splice(start, end + 1, "")],
        )
        return
    new = _replacement(pin, needs)
    if new is None:
        written = pin.source.text[slice(*pin.versions_span)]
        if pin.source.path.suffix in (".txt", ".py") and STARRED_BOUND.search(written):
            mended = Splice(*pin.versions_span, STARRED_BOUND.sub(r"\1", written))
            message = f"pip now refuses the * in {pin.written}; remove it"
            yield pin, message, [] if obstacle else [mended]
        return
    name = "tensorflow" if pin.package in RETIRED else pin.package
    advice = f"{pin.written} rules out today's TensorFlow; ask for {name}{new}"
    if _is_downgrade(pin.versions, SpecifierSet(new)):
        obstacle = "if your code can do with that older version"
    if pin.package in rows("changed_since"):
        obstacle = "once the code suits that release's API"
    if obstacle:
        yield pin, f"{advice} {obstacle}", []
        return
    renaming = [Splice(*pin.name_span, name)] if pin.package in RETIRED else []
    changes = [*renaming, Splice(*pin.versions_span, in_dialect(new, pin))]
    yield pin, f"{advice}, as `tfmod fix --update-pins` does", changes


def _replacement(pin: Pin, needed: dict[str, str]) -> str | None:
    """An exact pin stays exact, and a range stays a range."""
    if pin.package == "tensorboard":
        return None if overlap(pin.versions, SpecifierSet(">=2.20")) else ">=2.20"
    name = "tensorflow" if pin.package in TENSORFLOW_PACKAGES else pin.package
    needs, today = needed.get(name), TODAYS_VERSIONS.get(name)
    if today is None:
        return needs if needs and not overlap(pin.versions, SpecifierSet(needs)) else None
    if overlap(pin.versions, SpecifierSet(needs or f">={today}")) and pin.package not in RETIRED:
        return None
    if not overlap(pin.versions, SpecifierSet(f"<={today}")):
        return str(pin.versions)
    is_exact = any(clause.operator in ("==", "===") for clause in pin.versions)
    return f"=={today}" if is_exact else f">={today.rpartition('.')[0]}"


def _needs_in(source: Source, held: Collection[Source]) -> dict[str, str]:
    """The releases of each package that can be installed beside today's TensorFlow, and work."""
    needs = {package: library.works for package, library in libraries().items() if library.works}
    needs |= {} if source in held else rows("compiled")
    for section in ("requirements", "other_requirements", "changed_since"):
        needs |= rows(section)
    for pin in entries_in(source, rows("requirements_of")):
        if pin.package in needs:
            for package, versions in rows("requirements_of")[pin.package].items():
                needs[package] = _stricter(needs.get(package, versions), versions)
    return needs


def _stricter(first: str, second: str) -> str:
    return max(first, second, key=lambda versions: min(named_versions(SpecifierSet(versions))))


def _is_downgrade(old: SpecifierSet, new: SpecifierSet) -> bool:
    up_to_lowest = SpecifierSet(f"<={min(named_versions(new)).public}")
    return not (overlap(old, new) or overlap(old, up_to_lowest))


def overlap(first: SpecifierSet, second: SpecifierSet) -> bool:
    """Two ranges that overlap do so at 0, or at or just above a version that one of them names."""
    both = first & second
    named = named_versions(both)
    candidates = ["0", *map(str, named), *(f"{version.base_version}.0.1" for version in named)]
    return any(both.contains(candidate, prereleases=True) for candidate in candidates)


def in_dialect(versions: str, pin: Pin) -> str:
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
    hosts = [pin for pin in hosts if not LISTS_TENSORBOARD.search(pin.source.text)]
    texts = (project.text(path) for path in project.sources)
    if not hosts or not any(map(_uses_tensorboard, texts)):
        return
    message = "the code needs tensorboard, which TensorFlow no longer installs; list it too"
    for pin in {pin.source.path: pin for pin in reversed(hosts)}.values():
        yield pin, message, addition("tensorboard", pin)


def _uses_tensorboard(text: str) -> bool:
    has_own_ops = "import tensorflow.compat.v1 as" in text
    return bool(TENSORBOARD.search(text) or (SUMMARY.search(text) and not has_own_ops))
