"""The size of a migration, by rule and by file."""

import difflib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from codemods.engine.fix import Migration
from codemods.report.patch import changed_texts
from codemods.report.paths import printable, shown
from codemods.report.text import counted
from codemods.sources.source import Source


def stat_lines(migration: Migration, original: dict[Path, Source]) -> Iterator[str]:
    by_rule = Counter(diagnostic.rule for diagnostic in migration.applied)
    by_file = Counter(diagnostic.path for diagnostic in migration.applied)
    names = {path: printable(shown(path)) for path in sorted(migration.changed)}
    width = max(map(len, [*by_rule, *names.values()]), default=0)
    for rule, count in by_rule.most_common():
        yield f"{rule:{width}}  {count:5}"
    yield ""
    for path, name in names.items():
        texts = changed_texts(original.get(path), migration.changed[path])
        signs = Counter(
            line[0] for _, old, new in texts for line in list(difflib.unified_diff(old, new))[2:]
        )
        added, removed = (
            click.style(f"+{signs['+']}", fg="green"),
            click.style(f"-{signs['-']}", fg="red"),
        )
        yield f"{name:{width}}  {by_file[path]:5}  {added} {removed}"
    yield f"\n{counted(len(migration.applied), 'fix')} in {counted(len(names), 'file')}."
