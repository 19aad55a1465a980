"""Works out the versions to which a pin must move, so that it allows today's TensorFlow."""

import re
from collections.abc import Collection, Iterator

from packaging.specifiers import SpecifierSet

from codemods.api.libraries import libraries
from codemods.api.moves import rows
from codemods.api.snapshot import TODAYS_VERSIONS
from codemods.sources.pins import TENSORFLOW_PACKAGES, Pin, entries_in, named_versions
from codemods.sources.source import Source, Splice

RETIRED = ("tensorflow-gpu", "tensorflow-macos")
HASHES = re.compile(r"(?m)^[^#\n]*--hash[= ]")
IS_LOCKED = "where this file is generated from, and generate its hashes again"
STARRED_BOUND = re.compile(r"([<>]=?\s*[\d.]*\d)\.?\*")

Advice = tuple[Pin, str, list[Splice]]
"""A pin, what to say of it, and the edit that does as that says."""


def obstacles_in(listed: list[Pin], source: Source) -> dict[tuple[int, int], str]:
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


def moved(pin: Pin, obstacle: str | None, needs: dict[str, str]) -> Iterator[Advice]:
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


def needs_in(source: Source, held: Collection[Source]) -> dict[str, str]:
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
