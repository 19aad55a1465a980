"""`tfmod fix`"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from codemods.commands.options import (
    finish,
    open_tree,
    project_options,
    repeated,
    unsafe,
    update_pins,
)
from codemods.commands.proof_options import CommandAfterDashes, Request, program_options


@click.command(cls=CommandAfterDashes)
@project_options
@unsafe
@update_pins
@click.option("--interactive", "-i", is_flag=True, help="Ask about each fix.")
@click.option("--verify", is_flag=True, help="Write only if `-- COMMAND` then computes the same.")
@program_options
def fix(paths: tuple[Path, ...], interactive: bool, verify: bool, **options: Any) -> None:
    """Apply the safe fixes, then list what is left.

    Exit status: 0 nothing left, 1 findings left, 2 error.
    """
    from codemods.engine.consent import Consent
    from codemods.engine.fix import migrate
    from codemods.engine.lock import locked
    from codemods.engine.write import finish_writing, write_all
    from codemods.report import text
    from codemods.report.listing import listing
    from codemods.report.paths import printable, shown
    from codemods.report.questions import ask_about_fix
    from codemods.sources.discovery import common_root
    from codemods.sources.environments import RECORD_NAME

    request = Request.taken_from(options)
    root = common_root(paths or [Path()])
    waiting = partial(click.echo, "Waiting for another `tfmod fix` on this project.", err=True)
    click.get_current_context().with_resource(locked(root, waiting))
    if written := finish_writing(root):
        click.echo(f"Wrote {text.counted(written, 'file')} that an earlier run had left.", err=True)
    tree, settings = open_tree(paths, options)
    migrating = partial(migrate, tree, settings, Consent(ask_about_fix if interactive else None))
    if verify:
        from codemods.commands.proving import proved

        migration = proved(request, tree, settings, migrating)
    else:
        migration = migrating()
    write_all(migration.changed, tree.files, tree.root)
    for line in text.assumptions(migration.applied):
        click.echo(line)
    records = {path for path in migration.changed if path.name == RECORD_NAME}
    for name in sorted(map(shown, records)):
        click.echo(printable(f"Wrote {name}, which keeps track of the migration. Commit it too."))
    if files := len(migration.changed.keys() - records):
        fixes = len(migration.applied)
        click.echo(f"Applied {text.counted(fixes, 'fix')} in {text.counted(files, 'file')}.\n")
    click.echo(listing(migration.left, repeated(paths, settings), is_full=False))
    finish(bool(migration.left.findings), migration.left.crashes)
