"""Finds what depends on an era that is not settled, by running checks under other readings of it.

No rule knows of this. A check runs again only for a reading that would answer one of its questions
differently.
"""

from collections.abc import Iterator
from dataclasses import replace

from codemods.engine.checks import Check
from codemods.engine.reports import Report, comments_on, uncovered
from codemods.engine.unknown_era import RULE
from codemods.project.era import READINGS, WITHOUT_GUESSES, Era, judged_era
from codemods.project.project import Project
from codemods.project.queries import AS_JUDGED, reading_eras
from codemods.rule import Fix

Found = dict[Report, Fix | None]


def weighed(checks: list[Check], project: Project) -> tuple[Found, list[Report]]:
    """The reports, with no safe fix that rests on a guess, and what other eras would find."""
    judged = _found(checks, AS_JUDGED)
    rivals = dict(_rivals(checks, any(judged.values())))
    places = {(r.diagnostic.rule, r.node) for r in judged if not r.diagnostic.is_note}
    doubts = {
        (report.diagnostic.rule, report.node): report
        for found in rivals.values()
        for report in found
        if not report.diagnostic.is_note and (report.diagnostic.rule, report.node) not in places
    }
    by_node = {reading: _by_node(found) for reading, found in rivals.items()}
    graded: Found = {}
    for report, fix in judged.items():
        seen = ((reading, found.get(report.node, {})) for reading, found in by_node.items())
        if fix is None or all(_holds(report, fix, *others) for others in seen):
            graded[report] = fix
            continue
        era = judged_era(project.modules[report.diagnostic.path]) or Era()
        graded[_assuming(report, era)] = fix
        if not era.bounds and not report.diagnostic.is_note:
            doubts[report.diagnostic.rule, report.node] = report
    return graded, [_waivable(doubt, project) for doubt in doubts.values()]


def _found(checks: list[Check], reading: int) -> Found:
    return {report: fix for check in checks for report, fix in check.under(reading).found.items()}


def _rivals(checks: list[Check], has_fixes: bool) -> Iterator[tuple[int, Found]]:
    for reading in READINGS[1:]:
        is_needed = has_fixes or reading != WITHOUT_GUESSES  # That one only grades fixes.
        if is_needed and any(check.runs[0].differing & reading for check in checks):
            with reading_eras(reading):
                found = _found(checks, reading)
            yield reading, {report: found[report] for report in uncovered(list(found))}


def _waivable(doubt: Report, project: Project) -> Report:
    """A comment can name `unknown-era`, as well as the rule that depends on it."""
    path, start, _, _ = doubt.node
    comments = comments_on(project.modules[path], start, RULE)
    return replace(doubt, suppressed_by=doubt.suppressed_by + comments)


def _by_node(found: Found) -> dict[object, Found]:
    nodes: dict[object, Found] = {}
    for report, fix in found.items():
        nodes.setdefault(report.node, {})[report] = fix
    return nodes


def _holds(report: Report, fix: Fix, reading: int, others: Found) -> bool:
    """Whether a fix stands, given what another reading finds in the same place."""
    same = [other for other, rival in others.items() if rival and rival.edits == fix.edits]
    if reading == WITHOUT_GUESSES:
        return any(other.diagnostic.fix == report.diagnostic.fix for other in same)
    # Code that raises today was not written for an era in which tfmod would let it be.
    return bool(same) or not (report.diagnostic.silent or others)


def _assuming(report: Report, era: Era) -> Report:
    diagnostic = report.diagnostic
    guess = f"the code was written for {era}, going by {era.evidence}"
    assumption = guess if era.bounds else "it suits the TensorFlow that the code was written for"
    assumes = ", and that ".join(filter(None, [diagnostic.assumes, assumption]))
    return replace(report, diagnostic=replace(diagnostic, fix="unsafe", assumes=assumes))
