"""Finds what depends on an era that is not settled, by checking the file under the other eras.

No rule knows of this. A file pays only for the eras that would answer one of its questions
differently.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from codemods.engine import parallel
from codemods.engine.survey import Report, Survey, comments_on, uncovered
from codemods.engine.unknown_era import RULE
from codemods.project.era import ERA, LAST_KERAS2, LATEST, Era, Version
from codemods.project.project import Project

Reading = Callable[[Era], Era]
"""Another way to take every file's era."""
Rival = tuple[Reading, Survey]


def _as_judged(era: Era) -> Era:
    return era


def _nearest_to(release: Version, era: Era) -> Era:
    settled = era.settled
    if settled.is_current:
        return era
    chosen = min(max(release, settled.oldest), settled.newest)
    keras = era.keras if era.oldest <= chosen <= era.newest else None
    return Era(chosen, chosen, keras)


def _without_guesses(era: Era) -> Era:
    return era.settled


# Standalone Keras on TensorFlow 1, the two generations of tf.keras, and Keras 3.
RELEASES = (LAST_KERAS2, (2, 4), (1, 13), LATEST)
READINGS: list[Reading] = [*(partial(_nearest_to, r) for r in RELEASES), _without_guesses]


@contextmanager
def supposing(project: Project, eras: dict[Path, Era]) -> Iterator[None]:
    before = project.answers, project.eras
    project.eras = eras
    project.forget([ERA])
    try:
        yield
    finally:
        project.forget([ERA])
        project.answers, project.eras = project.answers | before[0], before[1]


def weighed(project: Project, surveys: Mapping[Path, Survey]) -> dict[Path, Survey]:
    """The surveys, with no safe fix that rests on a guess, and with what other eras would find."""
    rivals: dict[Path, list[Rival]] = {path: [] for path in surveys}
    # Support code has no era, so no reading changes an answer about it.
    eras = set(project.eras.values())
    for reading in READINGS:
        tried = {path: [(_as_judged, s), *rivals[path]] for path, s in surveys.items()}
        needy = [p for p, s in surveys.items() if reading is not _without_guesses or _has_fixes(s)]
        paths = (p for p in needy if all(_differs(reading, rival, eras) for rival in tried[p]))
        if not (modules := list(filter(None, map(project.module, paths)))):
            continue
        supposed = {path: replace(reading(e), supposed_for=e) for path, e in project.eras.items()}
        with supposing(project, supposed):
            found = parallel.surveys(modules, _is_fixed)
        for module, survey in zip(modules, found, strict=True):
            rivals[module.path].append((reading, survey))
    return {path: _compared(surveys[path], rivals[path], project) for path in surveys}


def _is_fixed(_: object) -> bool:
    return True


def _has_fixes(survey: Survey) -> bool:
    return any(report.diagnostic.fix for report in survey.reports)


def _differs(reading: Reading, rival: Rival, eras: set[Era]) -> bool:
    """A reading that answers each of a survey's questions alike would only repeat it."""
    other, survey = rival
    # This one grades fixes, which no other reading does for it.
    if reading is _without_guesses and other is not _as_judged:
        return True
    return any(
        reading(era).lies(release, is_before) != other(era).lies(release, is_before)
        for era, release, is_before in survey.questions
        if era in eras
    )


def _compared(survey: Survey, tried: list[Rival], project: Project) -> Survey:
    if not tried:
        return survey
    rivals = [(reading, uncovered([other])) for reading, other in tried]
    found = {(r.diagnostic.rule, r.node) for r in survey.reports if not r.diagnostic.is_note}
    doubts = {
        (report.diagnostic.rule, report.node): report
        for _, reports in rivals
        for report in reports
        if not report.diagnostic.is_note and (report.diagnostic.rule, report.node) not in found
    }
    by_node = [(reading, _by_node(reports)) for reading, reports in rivals]
    reports = []
    for report in survey.reports:
        if all(_holds(report, reading, others.get(report.node, [])) for reading, others in by_node):
            reports.append(report)
            continue
        era = project.eras.get(report.diagnostic.path, Era())
        reports.append(_assuming(report, era))
        if not era.bounds and not report.diagnostic.is_note:
            doubts[report.diagnostic.rule, report.node] = report
    waivable = [_waivable(doubt, project) for doubt in doubts.values()]
    return replace(survey, reports=reports, doubts=waivable, questions=frozenset())


def _waivable(doubt: Report, project: Project) -> Report:
    """A comment can name `unknown-era`, as well as the rule that depends on it."""
    path, start, _, _ = doubt.node
    module = project.module(path)
    comments = comments_on(module, start, RULE) if module else ()
    return replace(doubt, suppressed_by=doubt.suppressed_by + comments)


def _by_node(reports: list[Report]) -> dict[object, list[Report]]:
    found: dict[object, list[Report]] = {}
    for report in reports:
        found.setdefault(report.node, []).append(report)
    return found


def _holds(report: Report, reading: Reading, others: list[Report]) -> bool:
    """Whether a fix stands, given what another reading finds in the same place."""
    if report.diagnostic.fix is None:
        return True
    same = [other for other in others if other.change == report.change]
    if reading is _without_guesses:
        return any(other.diagnostic.fix == report.diagnostic.fix for other in same)
    # Code that raises today was not written for an era in which tfmod would let it be.
    return bool(same) or not (report.diagnostic.silent or others)


def _assuming(report: Report, era: Era) -> Report:
    diagnostic = report.diagnostic
    guess = f"the code was written for {era}, going by {era.evidence}"
    assumption = guess if era.bounds else "it suits the TensorFlow that the code was written for"
    assumes = ", and that ".join(filter(None, [diagnostic.assumes, assumption]))
    return replace(report, diagnostic=replace(diagnostic, fix="unsafe", assumes=assumes))
