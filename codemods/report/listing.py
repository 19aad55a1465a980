"""What `check` and `fix` print: the findings by rule, the most pressing first, then what to do."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import groupby

import click

from codemods.engine.diagnostic import Diagnostic
from codemods.engine.outcome import Outcome
from codemods.report import text
from codemods.report.paths import location, printable

HEADINGS = ("Fails today", "Runs, but computes other numbers", "Notes")
MOST_PLACES = 3
MOST_CAUSES, MOST_CAUSES_TO_MEND = 3, 10
"""For each rule. A person needs to see more of what no fix settles."""


def listing(outcome: Outcome, arguments: str, is_full: bool) -> str:
    """`arguments` are those that the next command needs to see the same files in the same way."""
    entries = outcome.findings + outcome.notes
    if is_full:
        blocks, is_cut = list(map(text.described, entries)), False
    else:
        groups = _grouped(by_urgency(entries), lambda d: (_section(d), d.rule, d.fix, d.assumes))
        blocks, is_cut = list(_sections(groups)), any(map(_is_cut, groups))
    lines = [
        *text.era_lines(outcome.eras),
        *text.undecided_lines(outcome),
        *text.left_in_lines(outcome),
        *[f"`tfmod check --format full{arguments}` lists every place."] * is_cut,
        text.summary(outcome),
        *_next_step(outcome.findings, arguments),
    ]
    return "\n\n".join([*blocks, "\n".join(lines)])


def by_urgency(entries: Iterable[Diagnostic]) -> list[Diagnostic]:
    return sorted(entries, key=lambda entry: (_section(entry), not entry.blocks_import))


def _section(entry: Diagnostic) -> int:
    return 2 if entry.is_note else int(entry.silent)


def _grouped(
    entries: list[Diagnostic], key: Callable[[Diagnostic], Hashable]
) -> list[list[Diagnostic]]:
    groups: dict[Hashable, list[Diagnostic]] = {}
    for entry in entries:
        groups.setdefault(key(entry), []).append(entry)
    return list(groups.values())


def _sections(groups: list[list[Diagnostic]]) -> Iterator[str]:
    for section, members in groupby(groups, lambda group: _section(group[0])):
        if len(groups) > 1:
            yield click.style(HEADINGS[section], bold=True, underline=True)
        yield from (text.described(group[0], list(_others(group))) for group in members)


def _causes(group: list[Diagnostic]) -> tuple[list[list[Diagnostic]], int]:
    """The entries of each message that is shown, and how many entries that leaves."""
    most = MOST_CAUSES if group[0].fix or group[0].is_note else MOST_CAUSES_TO_MEND
    causes = _grouped(group, lambda entry: entry.message)[:most]
    return causes, len(group) - sum(map(len, causes))


def _is_cut(group: list[Diagnostic]) -> bool:
    causes, left = _causes(group)
    return bool(left) or any(len(same) > 1 + MOST_PLACES for same in causes)


def _others(group: list[Diagnostic]) -> Iterator[str]:
    causes, left = _causes(group)
    first_step = group[0].message.partition("; ")[2]
    for same in causes:
        cause, _, step = same[0].message.partition("; ")
        if same is not causes[0]:
            said = cause if step == first_step else same[0].message
            yield f"{location(same[0])}: {printable(said)}"
        if places := [location(entry) for entry in same[1:]]:
            more = len(places) - MOST_PLACES
            listed = ", ".join(places[:MOST_PLACES]) + f" and {more} more" * (more > 0)
            yield f"{'  ' * (same is not causes[0])}also at {listed}"
    if left:
        yield f"and {left} more of this rule"


def _next_step(findings: list[Diagnostic], arguments: str) -> Iterator[str]:
    grades = {finding.fix for finding in findings}
    if "safe" in grades:
        yield f"Next: tfmod fix{arguments}"
    elif "unsafe" in grades:
        yield f"Next, if the assumptions above hold: tfmod fix --unsafe{arguments}"
    elif any(finding.message.endswith("run `tfmod convert`") for finding in findings):
        yield "Next: tfmod convert"
    elif grades:
        yield f"Next, once you have taken the steps above: tfmod check{arguments}"
