"""`tfmod diff`"""

from pathlib import Path
from typing import Any

import click

from codemods.commands.options import finish, project_options, settings_from, unsafe


@click.command()
@project_options
@unsafe
def diff(paths: tuple[Path, ...], **options: Any) -> None:
    """Print what `fix` would do, as a patch that `git apply` takes.

    Exit status: 0 nothing to change, 1 a patch, 2 error.
    """
    from codemods.engine.fix import migrate
    from codemods.report import text
    from codemods.report.patch import file_patch
    from codemods.report.paths import shown
    from codemods.sources.discovery import discover

    settings, tree = settings_from(options), discover(paths or [Path()])
    migration = migrate(tree, settings)
    for path, source in sorted(migration.changed.items()):
        old = tree.sources[path].data if path in tree.sources else None
        click.echo(file_patch(shown(path), old, source.data), nl=False)
    left = migration.left
    for line in [*text.assumptions(migration.applied), *text.era_lines(left.eras)]:
        click.echo(line, err=True)
    if left.findings:
        click.echo(f"After this patch, {text.summary(left)}", err=True)
    finish(bool(migration.changed), left.crashes)
