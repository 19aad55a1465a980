"""The questions of `fix --interactive`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import click

from codemods.engine.consent import Answer
from codemods.engine.diagnostic import Diagnostic
from codemods.project.support_code.marks import is_support_module
from codemods.report.patch import coloured_patch
from codemods.report.paths import printable, shown
from codemods.report.text import described
from codemods.sources.source import Source

ANSWERS: dict[str, Answer] = {"y": "yes", "n": "no", "a": "all", "q": "quit"}


def ask_about_fix(diagnostic: Diagnostic, new: list[Source], now: Mapping[Path, Source]) -> Answer:
    click.echo(f"\n{described(replace(diagnostic, fix=None))}")
    if diagnostic.assumes:
        click.secho(f"  This assumes that {printable(diagnostic.assumes)}.", fg="yellow")
    support = [source for source in new if is_support_module(source)]
    for line in coloured_patch([source for source in new if source not in support], now):
        click.echo(line)
    for source in support:
        click.echo(f"It also puts support code into {printable(shown(source.path))}.")
    question = f"Apply? [y]es, [n]o, [a]ll of {diagnostic.rule}, [q]uit and keep those accepted"
    choices = click.Choice([*ANSWERS, *ANSWERS.values()], case_sensitive=False)
    return ANSWERS[click.prompt(question, type=choices, show_choices=False)[0]]
