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
from codemods.project.era import ERA, LAST_KERAS2, LATEST, Era, Question, Version
from codemods.project.project import Project

Reading = Callable[[Era], Era]
"""Another way to take every file's era."""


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
    eras = set(project.eras.values())
    # Support code has no era, so no reading changes an answer about it.
    asked = {path: [q for q in s.questions if q[0] in eras] for path, s in surveys.items()}
    needs = {path: _readings_for(questions) for path, questions in asked.items()}
    rivals: dict[Path, list[tuple[Reading, list[Report]]]] = {path: [] for path in surveys}
    for reading in READINGS:
        modules = list(filter(None, (project.module(p) for p in surveys if reading in needs[p])))
        if not modules:
            continue
        with supposing(project, {path: reading(era) for path, era in project.eras.items()}):
            found = parallel.surveys(modules, _is_fixed)
        for module, survey in zip(modules, found, strict=True):
            rivals[module.path].append((reading, uncovered([survey])))
    return {path: _compared(surveys[path], rivals[path], project) for path in surveys}


def _is_fixed(_: object) -> bool:
    return True


def _readings_for(questions: list[Question]) -> list[Reading]:
    """One reading for each new set of answers."""

    def answers(reading: Reading) -> frozenset[tuple[Question, bool, bool]]:
        read = ((question, reading(question[0])) for question in questions)
        return frozenset((q, era.newest < q[1], era.oldest >= q[1]) for q, era in read)

    distinct: dict[object, Reading | None] = {answers(lambda era: era): None}
    for reading in READINGS:
        distinct.setdefault(answers(reading), reading)
    return list(filter(None, distinct.values()))


def _compared(
    survey: Survey, rivals: list[tuple[Reading, list[Report]]], project: Project
) -> Survey:
    if not rivals:
        return survey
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
