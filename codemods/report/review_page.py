"""One self-contained HTML page on which a team can review a migration."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import jinja2

from codemods.engine.diagnostic import Diagnostic
from codemods.engine.fix import Migration
from codemods.report.patch import changed_texts
from codemods.report.paths import location, printable, shown
from codemods.report.text import counted, era_lines
from codemods.sources.source import Source

Words = list[tuple[str, bool]]
"""The pieces of a line, each with whether it changed."""


@dataclass(frozen=True)
class Side:
    number: int
    words: Words


@dataclass(frozen=True)
class Row:
    old: Side | None
    new: Side | None
    is_changed: bool


def review_page(migration: Migration, original: dict[Path, Source], name: str) -> str:
    left = migration.left.findings
    groups = {
        "Stops the file from being imported": [d for d in left if d.blocks_import],
        "Runs, but computes other numbers": [d for d in left if d.silent],
        "Raises when it is reached": [d for d in left if not d.blocks_import and not d.silent],
        "Differences in training that were left in": migration.left.left_in,
        "Notes": migration.left.notes,
    }
    files = [
        {
            "name": printable(shown(path)),
            "is_new": path not in original,
            "reasons": Counter(
                (d.rule, d.message, d.assumes) for d in migration.applied if d.path == path
            ),
            "parts": [
                (title, list(_hunks(old, new)))
                for title, old, new in changed_texts(original.get(path), source)
            ],
        }
        for path, source in sorted(migration.changed.items())
    ]
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, finalize=_as_text
    )
    environment.filters.update(location=location, counted=counted)
    return environment.get_template("review.html").render(
        name=name,
        eras=list(era_lines(migration.left.eras)),
        applied=migration.applied,
        left=left,
        progress={
            "rule": _progress(migration, lambda d: d.rule),
            "folder": _progress(migration, lambda d: shown(d.path.parent)),
        },
        groups={title: group for title, group in groups.items() if group},
        files=files,
    )


def _as_text(value: object) -> object:
    """The page goes to standard output, which may be a terminal."""
    return printable(value) if isinstance(value, str) else value


def _progress(migration: Migration, key: Callable[[Diagnostic], str]) -> list[tuple[str, int, int]]:
    fixed, left = Counter(map(key, migration.applied)), Counter(map(key, migration.left.findings))
    return [(name, fixed[name], left[name]) for name, _ in (fixed + left).most_common()]


def _hunks(old: list[str], new: list[str]) -> Iterator[list[Row]]:
    for hunk in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(2):
        rows = []
        for kind, start, end, first, last in hunk:
            for i, j in zip_longest(range(start, end), range(first, last)):
                was, now = _words("" if i is None else old[i], "" if j is None else new[j])
                sides = (None if n is None else Side(n + 1, w) for n, w in ((i, was), (j, now)))
                rows.append(Row(next(sides), next(sides), kind != "equal"))
        yield rows


def _words(old: str, new: str) -> tuple[Words, Words]:
    a, b = (re.findall(r"\w+|\W", printable(line.expandtabs(4))) for line in (old, new))
    blocks = difflib.SequenceMatcher(None, a, b).get_opcodes()
    marks = bool(a and b)
    return (
        [("".join(a[i:j]), marks and kind != "equal") for kind, i, j, _, _ in blocks if i < j],
        [("".join(b[i:j]), marks and kind != "equal") for kind, _, _, i, j in blocks if i < j],
    )
