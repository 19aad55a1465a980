"""Reports pins that allow a Keras 3 older than those that migrated code is proved on."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from packaging.specifiers import SpecifierSet

from codemods.api.moves import rows
from codemods.engine.diagnostic import Diagnostic, at_offset
from codemods.engine.pin_versions import HASHES, in_dialect, overlap
from codemods.engine.requirements import listed_pins
from codemods.project.project import Project
from codemods.project.support_code.marks import has_support_header, is_support_module
from codemods.sources.notebook import Notebook
from codemods.sources.pins import Pin
from codemods.sources.source import Source, Splice
from codemods.support import OLDEST_KERAS

PROVED = SpecifierSet(f">={OLDEST_KERAS}")


def old_keras_pins(project: Project) -> Iterator[Diagnostic]:
    """A finding where the program would not start, and otherwise a note."""
    for pin, has_support in _unproved(project):
        subject = "the support code runs" if has_support else "tfmod's fixes are proved"
        cause = (
            f"{pin.written} allows an older Keras, and {subject} only on {OLDEST_KERAS} or later"
        )
        message = f"{cause}; ask for keras{_raised(pin)}"
        is_note = not has_support or overlap(pin.versions, PROVED)
        yield at_offset(pin.source, pin.name_span[0], "old-keras", message, is_note=is_note)


def with_proved_keras(project: Project, targets: Collection[Path]) -> list[Source]:
    splices = defaultdict(list)
    for pin, _ in _unproved(project):
        if pin.source.path in targets and not HASHES.search(pin.source.text):
            splices[pin.source].append(Splice(*pin.versions_span, in_dialect(_raised(pin), pin)))
    return [source.edited(found) for source, found in splices.items()]


def _unproved(project: Project) -> Iterator[tuple[Pin, bool]]:
    """Each pin, with whether it serves support code. One of Keras 2 is a `stale-pin` instead."""
    older = SpecifierSet(f"{rows('requirements')['keras']},<{OLDEST_KERAS}")
    for pin in listed_pins(project):
        if pin.package == "keras" and overlap(pin.versions, older):
            has_support = any(map(_holds_keras_support, _served_by(pin, project)))
            if has_support or not overlap(pin.versions, PROVED):
                yield pin, has_support


def _raised(pin: Pin) -> str:
    """An exact pin stays exact, and a range keeps its upper end if it can."""
    if overlap(pin.versions, PROVED):
        upper = (str(clause) for clause in pin.versions if not clause.operator.startswith(">"))
        return ",".join([str(PROVED), *sorted(upper)])
    is_exact = any(clause.operator in ("==", "===") for clause in pin.versions)
    return f"=={OLDEST_KERAS}.0" if is_exact else str(PROVED)


def _served_by(pin: Pin, project: Project) -> list[Source]:
    if isinstance(pin.source, Notebook):
        return [pin.source]
    folder = pin.source.path.parent
    folder = folder.parent if folder.name == "requirements" else folder
    return [
        s for path, s in project.sources.items() if folder in path.parents and project.text(path)
    ]


def _holds_keras_support(source: Source) -> bool:
    if isinstance(source, Notebook):
        return any(has_support_header(c.code) and "import keras" in c.code for c in source.cells)
    return is_support_module(source) and "import keras" in source.text
