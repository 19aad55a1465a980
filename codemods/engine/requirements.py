"""Goes through a project's requirements for those that are stale, idle or missing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement

from codemods.api.libraries import libraries
from codemods.api.moves import rows
from codemods.domain.libraries import holds_numpy_1
from codemods.engine.diagnostic import Diagnostic, at_offset
from codemods.engine.pin_edits import addition, removal
from codemods.engine.pin_versions import HASHES, IS_LOCKED, Advice, moved, needs_in, obstacles_in
from codemods.eras.pinning import project_pins
from codemods.project.project import Project
from codemods.sources.pins import TENSORFLOW_PACKAGES, Pin, entries_in
from codemods.sources.requirement_places import is_whole_entry, requirement_test
from codemods.sources.source import Source, Splice

NAMES_TENSORFLOW = re.compile("[Tt]ensor[Ff]low|[Kk]eras")
LISTS_TENSORBOARD = re.compile(r"(?i)(?<![\w-])tensorboard(?![\w-])")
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


def _stale(project: Project) -> Iterator[Advice]:
    texts = chain(map(project.text, project.sources), (f.text for f in project.dependency_files()))
    if not any(map(NAMES_TENSORFLOW.search, texts)):
        return
    listed = listed_pins(project)
    sure = set(listed)
    for pin in project_pins(project):
        is_unsure = pin not in sure and pin.source.path.suffix == ".py" and pin.versions
        if is_unsure and is_whole_entry(pin.source, *_span(pin)):
            yield from moved(pin, "if this is a requirement", rows("requirements"))
    obstacles = cache(partial(obstacles_in, listed))
    entries = _library_entries(project)
    idle = [pin for pin in entries if _is_idle(pin, project)]
    for pin in idle:
        message = f"nothing needs {pin.package} today; remove it"
        yield pin, message, [] if HASHES.search(pin.source.text) else removal(pin)
    yield from _unmet_needs([pin for pin in entries if pin not in idle])
    # Compiled packages of NumPy 1's time still work where NumPy is held back.
    held = {pin.source for pin in listed if holds_numpy_1(pin)}
    needs = cache(partial(needs_in, held=held))
    for pin in listed:
        if pin.package in rows("pins")["ended"]:
            yield pin, f"no {pin.package} installs beside today's TensorFlow; do without it", []
        elif pin not in idle:
            obstacle = obstacles(pin.source).get(pin.name_span)
            yield from moved(pin, obstacle, needs(pin.source))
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


def _unmet_needs(entries: list[Pin]) -> Iterator[Advice]:
    firsts = {(pin.source, pin.package): pin for pin in reversed(entries)}
    for pin in firsts.values():
        for need in libraries()[pin.package].needs if pin.package in libraries() else ():
            if not entries_in(pin.source, [Requirement(need).name]):
                message = f"{pin.package} now fails on import without {need}; list that too"
                yield pin, message, [] if HASHES.search(pin.source.text) else addition(need, pin)


def _lacking_tensorboard(project: Project, pins: list[Pin]) -> Iterator[Advice]:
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
