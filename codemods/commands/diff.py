"""`tfmod diff`"""

import sys
from pathlib import Path
from typing import Any

import click

from codemods.commands.options import finish, open_tree, project_options, unsafe, update_pins


@click.command()
@project_options
@unsafe
@update_pins
@click.option(
    "--format",
    "form",
    type=click.Choice(["patch", "html"]),
    default="patch",
    help="html is one page for a team to review.",
)
@click.option("--stat", is_flag=True, help="Only count the changes, by rule and by file.")
def diff(paths: tuple[Path, ...], form: str, stat: bool, **options: Any) -> None:
    """Print what `fix` would do. In a pipe, it is a patch that `git apply` takes.

    Exit status: 0 nothing to change, 1 a patch, 2 error.
    """
    from codemods.engine.fix import migrate
    from codemods.report import patch, text
    from codemods.report.stat import stat_lines

    if stat and form == "html":
        raise click.UsageError("--stat and --format html do not go together")
    tree, settings = open_tree(paths, options)
    migration, original = migrate(tree, settings), tree.files
    changed = [source for _, source in sorted(migration.changed.items())]
    if form == "html":
        from codemods.report.review_page import review_page

        page = review_page(migration, original, tree.root.name)
        click.echo(page.encode(errors="replace"))
    elif stat or sys.stdout.isatty():
        for line in (
            stat_lines(migration, original) if stat else patch.coloured_patch(changed, original)
        ):
            click.echo(line)
    else:
        for source in changed:
            click.echo(patch.source_patch(original.get(source.path), source), nl=False)
    left = migration.left
    remarks = *text.era_lines(left.eras), *text.left_in_lines(left)
    for line in [*text.assumptions(migration.applied), *remarks]:
        click.echo(line, err=True)
    if left.findings:
        click.echo(f"After this patch, {text.summary(left)}", err=True)
    finish(bool(changed), left.crashes)
