"""`tfmod check`"""

from pathlib import Path
from typing import Any

import click

from codemods.commands.options import finish, project_options, settings_from


@click.command()
@project_options
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json"]),
    default="text",
    help="How to print findings.",
)
def check(paths: tuple[Path, ...], form: str, **options: Any) -> None:
    """List what fails or computes other numbers on today's TensorFlow.

    Exit status: 0 clean, 1 findings, 2 error.
    """
    from codemods.engine import check as engine
    from codemods.report.as_json import findings_json
    from codemods.report.text import findings_text
    from codemods.sources.discovery import discover

    settings, tree = settings_from(options), discover(paths or [Path()])
    outcome = engine.check(engine.open_project(tree, settings), tree, settings)
    click.echo(findings_json(outcome) if form == "json" else findings_text(outcome))
    finish(bool(outcome.findings), outcome.crashes)
