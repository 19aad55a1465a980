"""The verdict of `verify`, for a person to read."""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Iterator

import click

from codemods.report.paths import printable, printable_lines
from codemods.report.text import counted
from codemods.verify.measures import Measure
from codemods.verify.runs import Failure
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
}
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
MOST_LISTED = 8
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
    every = {
        "Compared": list(_compared(verdict)),
        "Not covered": _some(verdict.comparison.gaps),
        "The old side failed": _failure(verdict.old_failure, {}),
        "Where they part": list(_partings(verdict)),
        "The new side failed": _failure(verdict.new_failure, verdict.source),
        "Tests that no longer pass": _some(verdict.tests_broken),
        "What stands in the way": _some(verdict.doubts) if not verdict.differences else [],
    }
    return ((title, entries) for title, entries in every.items() if entries)


def conclusion(verdict: Verdict) -> str:
    if verdict.old_failure and not verdict.old_failure.is_programs:
        return "the old side did not finish, so nothing was compared."
    if verdict.old_failure:
        fate = "fails too" if verdict.new_failure else "now runs"
        return f"the original fails, so there is nothing to compare. The migrated program {fate}."
    if verdict.differences:
        first = verdict.first_layer or verdict.differences[0]
        if first.subject == "plan":
            return f"the steps that were run agree, but {first.name} does not."
        return f"first in {subject(first)}, at {moment(verdict, first)}."
    if verdict.tests_broken:
        return f"{counted(len(verdict.tests_broken), 'test')} passed on the old side only."
    if verdict.new_failure:
        return (
            "the new side fails."
            if verdict.new_failure.is_programs
            else "the new side did not finish."
        )
    if verdict.doubts:
        return f"{verdict.doubts[0]}."
    if not verdict.evidence:
        return "every test that passed on the old side passes on the new."
    return "all that was compared agrees within the tolerance."


def subject(measure: Measure) -> str:
    return SUBJECTS[measure.subject].format(measure.name)


def moment(verdict: Verdict, measure: Measure) -> str:
    steps = verdict.comparison.steps
    step = steps[min(measure.step, len(steps) - 1)]
    alike = [s for s in steps if (s.title, s.line) == (step.title, step.line)]
    number = next(i for i, other in enumerate(alike, 1) if other is step)
    return step.title + (f" number {number}" if len(alike) > 1 else "")


def _compared(verdict: Verdict) -> Iterator[str]:
    comparison = verdict.comparison
    if verdict.tests_passed:
        yield f"{counted(verdict.tests_passed, 'test')}, passing on both sides"
    kinds = (
        comparison.steps[place].kind.split()[0] for place in {m.step for m in verdict.evidence}
    )
    counts = Counter(STEP_NOUNS[kind] for kind in kinds if kind in STEP_NOUNS)
    if counts:
        layers = {m.name for m in comparison.measures if m.subject == "layer"}
        parts = [counted(count, noun) for noun, count in sorted(counts.items())]
        parts += [counted(comparison.weights, "weight")] + [counted(len(layers), "layer")] * bool(
            layers
        )
        yield ", ".join(parts)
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
    moments = [(m.subject == "plan", m.subject == "plan" or m.step) for m in differences]
    at_once = [m for m, when in zip(differences, moments, strict=True) if when == moments[0]]
    listed = [*filter(None, [verdict.first_layer]), *at_once[:4]]
    lines: set[str] = set()
    for measure in listed:
        line = measure.line or verdict.step_lines.get(measure.step, "")
        amount = f"; error {_amount(measure)}" if math.isfinite(measure.error) else ""
        yield f"{line + ': ' if line else ''}{subject(measure)}: {measure.detail}{amount}"
        if line not in lines and verdict.source.get(line):
            yield f"    {verdict.source[line][:160]}"
        lines.add(line)
    if others := [measure.name for measure in at_once[4:]]:
        yield f"also {', '.join(_some(others))}"
    if differences and differences[0].subject != "plan":
        line = verdict.step_lines.get(differences[0].step, "")
        more = len(differences) - len(at_once)
        yield (
            f"at {moment(verdict, differences[0])}"
            + (f" ({line})" if line else "")
            + (f", and {counted(more, 'more difference')} from there on" if more else "")
        )


def _amount(measure: Measure) -> str:
    return f"{measure.error:.1e} ({measure.allowed:.1e} allowed)"


def _failure(failure: Failure | None, source: dict[str, str]) -> list[str]:
    if failure is None:
        return []
    place = [f"{failure.line}: {source.get(failure.line, '')}".rstrip(": ")] if failure.line else []
    hints = []
    if failure.message.startswith("ModuleNotFoundError") and not re.search(
        "'(tensorflow|keras)", failure.message
    ):
        hints.append("If that is a package to install, add --with PACKAGE")
    if re.search(DENIALS, failure.message):
        hints.append("If isolation denied that write, have the program write inside the project")
    return [*place, failure.message, *hints]


def _some(entries: list[str]) -> list[str]:
    more = len(entries) - MOST_LISTED
    return entries[:MOST_LISTED] + ([f"and {more} more"] if more > 0 else [])
