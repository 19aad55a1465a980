"""Findings and summaries for a person to read."""

from collections import Counter
from collections.abc import Iterator, Sequence

import click

from codemods.engine.diagnostic import Diagnostic
from codemods.engine.outcome import Outcome
from codemods.project.era import Era
from codemods.report.paths import location, printable

WIDEST_EXCERPT = 160


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + (
        ("es" if noun.endswith(("x", "ch")) else "s") if number != 1 else ""
    )


def undecided_lines(outcome: Outcome) -> Iterator[str]:
    if outcome.undecided:
        places = counted(len(outcome.undecided), "place")
        yield f"{places} stayed undecided; `tfmod check --undecided` lists them."


def left_in_lines(outcome: Outcome) -> Iterator[str]:
    if rules := Counter(diagnostic.rule for diagnostic in outcome.left_in):
        listed = ", ".join(f"{rule} {count}" for rule, count in rules.most_common())
        count = counted(len(outcome.left_in), "training difference")
        yield f"{count} left in, as only predictions are kept ({listed})."


def described(diagnostic: Diagnostic, others: Sequence[str] = ()) -> str:
    place = click.style(f"{location(diagnostic)}:", bold=True)
    label = f"note: {diagnostic.rule}" if diagnostic.is_note else diagnostic.rule
    cause, _, next_step = printable(diagnostic.message).partition("; ")
    colour = "cyan" if diagnostic.is_note else "red"
    lines = [
        f"{place} {click.style(label, fg=colour, bold=True)}: {cause}",
        *_excerpt(diagnostic, colour),
    ]
    lines += [f"  next: {next_step}"] if next_step else []
    lines += [f"  {line}" for line in others]
    which = "these" if others else "this"
    if diagnostic.fix == "safe":
        lines.append(f"  `tfmod fix` does {which}")
    elif diagnostic.fix == "unsafe":
        assumes = printable(diagnostic.assumes or "")
        lines.append(f"  `tfmod fix --unsafe` does {which}, assuming that {assumes}")
    return "\n".join(lines)


def _excerpt(diagnostic: Diagnostic, colour: str) -> list[str]:
    line = printable(diagnostic.source_line)
    if not line.strip():
        return []
    column = diagnostic.column - 1
    start = max(min(len(line) - len(line.lstrip()), column), column - WIDEST_EXCERPT // 2)
    marks = "^" * min(diagnostic.width, start + WIDEST_EXCERPT - column)
    excerpt = line[start : start + WIDEST_EXCERPT].rstrip()
    return [f"    {excerpt}", f"    {' ' * (column - start)}{click.style(marks, fg=colour)}"]


def era_lines(eras: list[Era]) -> Iterator[str]:
    by_name: dict[str, list[Era]] = {}
    for era in eras:
        name = f"{'Probably written' if era.bounds else 'Written'} for {era}"
        by_name.setdefault(name, []).append(era)
    for name, group in sorted(by_name.items(), key=lambda pair: -len(pair[1])):
        files = f" ({counted(len(group), 'file')})" if len(by_name) > 1 else ""
        if evidence := group[0].evidence:
            yield f"{name}{files}, going by {printable(evidence)}."


def summary(outcome: Outcome) -> str:
    notes = f" and {counted(len(outcome.notes), 'note')}" if outcome.notes else ""
    if not outcome.findings:
        return f"No findings{notes}."
    grades = Counter(diagnostic.fix for diagnostic in outcome.findings)
    parts = [f"`tfmod fix` settles {grades['safe']}"] if grades["safe"] else []
    if grades["unsafe"]:
        parts.append(f"`tfmod fix --unsafe` settles {grades['unsafe']}{' more' * bool(parts)}")
    if grades[None]:
        parts.append(f"{grades[None]} {'needs' if grades[None] == 1 else 'need'} a person")
    return f"{counted(len(outcome.findings), 'finding')}{notes}: {', '.join(parts)}."


def assumptions(applied: list[Diagnostic]) -> Iterator[str]:
    """Each assumption once, and under it the places where a fix made it."""
    places: dict[str, list[str]] = {}
    for fixed in sorted(applied, key=lambda fixed: fixed.order):
        if fixed.assumes:
            heading = f"{fixed.rule}: assumed that {fixed.assumes}"
            places.setdefault(heading, []).append(f"  {location(fixed)}")
    for heading, lines in places.items():
        yield from map(printable, [heading, *dict.fromkeys(lines)])
