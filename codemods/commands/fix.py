"""`tfmod fix`"""

from pathlib import Path
from typing import Any

import click

from codemods.commands.options import finish, project_options, settings_from, unsafe


@click.command()
@project_options
@unsafe
def fix(paths: tuple[Path, ...], **options: Any) -> None:
    """Apply the safe fixes, then list what is left.

    Exit status: 0 nothing left, 1 findings left, 2 error.
    """
    from codemods.engine.fix import migrate
    from codemods.engine.write import write_all
    from codemods.report import text
    from codemods.sources.discovery import discover

    settings, tree = settings_from(options), discover(paths or [Path()])
    migration = migrate(tree, settings)
    write_all(migration.changed, tree.sources)
    for line in text.assumptions(migration.applied):
        click.echo(line)
    if migration.changed:
        fixes, files = len(migration.applied), len(migration.changed)
        click.echo(f"Applied {text.counted(fixes, 'fix')} in {text.counted(files, 'file')}.\n")
    click.echo(text.findings_text(migration.left))
    finish(bool(migration.left.findings), migration.left.crashes)
