"""The verdict of `verify`, for a person to read."""

import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import click

from codemods.report.paths import printable, printable_lines
from codemods.report.text import counted
from codemods.verify.failures import Failure
from codemods.verify.measures import Measure
from codemods.verify.verdict import Status, Verdict

WORDS = {Status.SAME: "Same", Status.DIFFERS: "Differs", Status.UNPROVED: "Not proved"}
COLOURS = {Status.SAME: "green", Status.DIFFERS: "red", Status.UNPROVED: "yellow"}
SUBJECTS = {
    "data": "{}",
    "start": "the starting value of {}",
    "value": "{}",
    "update": "the update of {}",
    "layer": "the output of layer {}",
    "plan": "{}",
    "rows": "{}",
    "result": "{}",
}
UNTIMED = ("plan", "rows", "result")
"""These are looked at after the steps."""
STEP_NOUNS = {
    "batch": "training step",
    "train_on_batch": "training step",
    "gradient": "training step",
    "epoch": "epoch end",
    "evaluate": "evaluation",
    "test_on_batch": "evaluation",
    "forward": "forward call",
    "function": "tf.function call",
    "run": "Session.run call",
}
MOST_LISTED, MOST_CAUSES = 8, 5
DENIALS = "Permission denied|not permitted|Read-only file system|cross-device link|Value too large"


def verdict_text(verdict: Verdict) -> str:
    word = click.style(f"{WORDS[verdict.status]}:", fg=COLOURS[verdict.status], bold=True)
    blocks = [
        f"old: {printable(verdict.old_versions) or 'no TensorFlow was loaded'}\n"
        f"new: {printable(verdict.new_versions) or 'no TensorFlow was loaded'}",
        *(
            "\n".join(
                [
                    click.style(f"{title}:", bold=True),
                    *(textwrap.indent(printable_lines(e), "  ") for e in entries),
                ]
            )
            for title, entries in sections(verdict)
        ),
        f"{word} {printable(conclusion(verdict))}",
    ]
    return "\n\n".join(blocks)


def sections(verdict: Verdict) -> Iterator[tuple[str, list[str]]]:
    has_failed = verdict.old_failure or verdict.new_failure or verdict.broken
    lacking = [f"{package}: {reason}" for package, reason in verdict.left_out.items()]
    every = {
        "The old side failed": _failure(verdict.old_failure, None),
        "Where they part": list(_partings(verdict)),
        "The new side failed": _failure(verdict.new_failure, verdict),
        "Tests that no longer pass": list(_broken_tests(verdict)),
        "What stands in the way": _some(verdict.doubts) if not verdict.differences else [],
        "Not installed": _some(lacking),
        "Compared": list(_compared(verdict)),
        "Edits that never ran": [] if has_failed else _some(_by_file(verdict.edits_not_run)),
        "Not covered": _some(verdict.comparison.gaps),
    }
    return ((title, entries) for title, entries in every.items() if entries)


def conclusion(verdict: Verdict) -> str:
    if verdict.old_failure and not verdict.old_failure.is_programs:
        return "the old side did not finish, so nothing was compared."
    if verdict.old_failure:
        so_far = "runs as far as it was followed" if verdict.is_new_stopped else "now runs"
        fate = "fails too" if verdict.new_failure else so_far
        return f"the original fails, so there is nothing to compare. The migrated program {fate}."
    if verdict.differences:
        first = verdict.first_layer or verdict.differences[0]
        if first.subject in UNTIMED:
            return f"the steps that were run agree, but not {first.name}."
        return f"first in {subject(first)}, at {moment(verdict, first)}."
    if verdict.tests_broken:
        return f"{counted(len(verdict.tests_broken), 'test')} passed on the old side only."
    if verdict.new_failure:
        kind = verdict.new_failure.exception.partition(":")[0].rpartition(".")[2]
        place = f" at {verdict.new_failure.line}" if verdict.new_failure.line else ""
        how = f"fails{place}{f' with {kind}' * kind.isidentifier()}"
        return f"the new side {how if verdict.new_failure.is_programs else 'did not finish'}."
    if verdict.doubts:
        return f"{verdict.doubts[0]}."
    total = len(verdict.edited.places)
    edits = f", and {verdict.edits_run} of {counted(total, 'edit')} ran" if total else ""
    if not verdict.evidence:
        return f"every test that passed on the old side passes on the new{edits}."
    return f"all that was compared agrees within the tolerance{edits}."


def subject(measure: Measure) -> str:
    return SUBJECTS[measure.subject].format(measure.name)


def moment(verdict: Verdict, measure: Measure) -> str:
    steps = verdict.comparison.steps
    if measure.subject == "result" or not steps:
        return "the program's output"
    step = steps[min(measure.step, len(steps) - 1)]
    alike = [s for s in steps if (s.title, s.line) == (step.title, step.line)]
    number = next(i for i, other in enumerate(alike, 1) if other is step)
    return step.title + (f" number {number}" if len(alike) > 1 else "")


def _compared(verdict: Verdict) -> Iterator[str]:
    comparison = verdict.comparison
    if verdict.tests_passed:
        yield f"{counted(verdict.tests_passed, 'test')}, passing on both sides"
    places = {m.step for m in verdict.evidence if m.subject != "result"}
    kinds = (comparison.steps[place].kind.split()[0] for place in places)
    counts = Counter(STEP_NOUNS[kind] for kind in kinds if kind in STEP_NOUNS)
    if counts:
        layers = {m.name for m in comparison.measures if m.subject == "layer"}
        parts = [counted(count, noun) for noun, count in sorted(counts.items())]
        parts += [counted(comparison.weights, "weight")] + [counted(len(layers), "layer")] * bool(
            layers
        )
        yield ", ".join(parts)
    subjects = Counter(measure.subject for measure in comparison.measures)
    epochs = {
        (m.step, *re.findall(r"epoch \d+ of the training", m.name)) for m in comparison.measures
    }
    if subjects["rows"]:
        rehearsed = sum(len(key) > 1 for key in epochs)
        whole = f"{counted(subjects['rows'], 'array')} of data, row by row"
        loop = f", and what {rehearsed} whole epoch{'s' * (rehearsed > 1)} would read"
        yield whole + loop * bool(rehearsed)
    if subjects["result"]:
        yield counted(subjects["result"], "printed or saved result")
    if verdict.status is not Status.SAME:
        return
    for kind, title in (("value", "outputs, losses and metrics"), ("update", "weight updates")):
        if measures := [measure for measure in verdict.evidence if measure.subject == kind]:
            worst = max(measures, key=lambda measure: measure.share)
            yield f"{title}: largest error {_amount(worst)}, in {worst.name}"
    if counts and not any(measure.subject == "update" for measure in verdict.evidence):
        yield "no weight was updated, so training was not compared"


def _partings(verdict: Verdict) -> Iterator[str]:
    """The first layer, and then the first few things that differ in the same step."""
    differences = verdict.differences
    moments = [(m.subject in UNTIMED, m.subject in UNTIMED or m.step) for m in differences]
    at_once = [m for m, when in zip(differences, moments, strict=True) if when == moments[0]]
    listed = [*filter(None, [verdict.first_layer]), *at_once[:4]]
    lines: set[str] = set()
    for measure in listed:
        line = measure.line or verdict.line_of(measure)
        amount = f"; error {_amount(measure)}" if math.isfinite(measure.error) else ""
        yield f"{line + ': ' if line else ''}{subject(measure)}: {measure.detail}{amount}"
        if line not in lines and verdict.source.get(line):
            yield f"    {verdict.source[line][:160]}"
        if line not in lines:
            yield from (f"    {concern}" for concern in _some(verdict.concerns.get(line, [])))
        lines.add(line)
    if others := [measure.name for measure in at_once[4:]]:
        yield f"also {', '.join(_some(others))}"
    if differences and differences[0].subject not in UNTIMED:
        line = verdict.line_of(differences[0])
        more = len(differences) - len(at_once)
        yield (
            f"at {moment(verdict, differences[0])}"
            + (f" ({line})" if line else "")
            + (f", and {counted(more, 'more difference')} from there on" if more else "")
        )
        if line not in lines:
            yield from (f"    {concern}" for concern in _some(verdict.concerns.get(line, [])))


def _amount(measure: Measure) -> str:
    return f"{measure.error:.1e} ({measure.allowed:.1e} allowed)"


def _failure(failure: Failure | None, verdict: Verdict | None) -> list[str]:
    """The exception first. `verdict` has what is known of the lines, if they are the new side's."""
    if failure is None:
        return []
    found = [failure.message]
    source, concerns = (verdict.source, verdict.concerns) if verdict else ({}, {})
    for line in filter(None, [failure.line, *filter(concerns.get, failure.callers)]):
        found += [f"at {line}: {source.get(line, '')[:160]}".rstrip(": ")]
        found += [f"    {concern}" for concern in _some(concerns.get(line, []))]
    if failure.message.startswith("ModuleNotFoundError") and not re.search(
        r"'(tensorflow|keras)[.']", failure.message
    ):
        found.append("If that is a package to install, add --with PACKAGE")
    if re.search(DENIALS, failure.message):
        found.append("If isolation denied that write, have the program write inside the project")
    return found


def _broken_tests(verdict: Verdict) -> Iterator[str]:
    causes = list(verdict.broken.items())
    for failure, tests in causes[:MOST_CAUSES]:
        gist = replace(failure, message="\n".join(failure.message.split("\n")[:4]))
        exception, *rest = _failure(gist, verdict)
        yield exception
        yield from (f"  {line}" for line in rest)
        yield f"  in {counted(len(tests), 'test')}: {', '.join(_some(tests, 3))}"
    if others := causes[MOST_CAUSES:]:
        count = counted(sum(len(tests) for _, tests in others), "test")
        yield f"and {count} with {counted(len(others), 'other cause')}; see --format json"


def _by_file(places: list[str]) -> list[str]:
    lines = defaultdict(list)
    for place in places:
        file, _, number = place.rpartition(":")
        lines[file].append(number)
    return [f"{file}:{', '.join(_some(numbers, 12))}" for file, numbers in lines.items()]


def _some(entries: list[str], most: int = MOST_LISTED) -> list[str]:
    more = len(entries) - most
    return entries[:most] + ([f"and {more} more"] if more > 0 else [])
