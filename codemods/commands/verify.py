"""`tfmod verify`"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import click

from codemods.commands.options import finish, keep, open_tree, unsafe, written_for
from codemods.commands.proof_options import Request, program_options
from codemods.errors import TfmodError

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", metavar="-- COMMAND", nargs=-1)
@click.option("--before", type=FOLDER, help="The old tree. Default: this project.")
@click.option("--after", type=FOLDER, help="The new tree. Default: a copy after `fix`.")
@written_for
@keep
@unsafe
@program_options
@click.option("--record", type=FILE, help="Only record the old side, into this file.")
@click.option("--against", type=FILE, help="Take the old side from this recording.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json"]),
    default="text",
    help="How to print the verdict.",
)
@click.option(
    "--examples", is_flag=True, help="Prove tfmod's own examples, or those of the rules named."
)
def verify(
    command: tuple[str, ...],
    before: Path | None,
    after: Path | None,
    written_for: tuple[int, int] | None,
    keep: str | None,
    unsafe: bool,
    examples: bool,
    **options: Any,
) -> None:
    """Run COMMAND on its old TensorFlow and, migrated, on today's, and compare the numbers.

    This runs your code, in scratch copies of the project. It cannot change real files, but it can
    use the network.

    Exit status: 0 same, 1 differs, 2 nothing proved.
    """
    from codemods.commands.proving import Proof, tell_of
    from codemods.engine.fix import Migration, migrate
    from codemods.infer.observed import Observations

    request = Request(command, starts_here=not (before or after), **options)
    if examples:
        prove_examples(command, request)
    if not command:
        raise click.UsageError("name the command to run, as in `tfmod verify -- python train.py`")
    if request.record and request.against:
        raise click.UsageError("--record and --against cannot be used together")
    named = before or (after if request.against else None)
    chosen = {"written_for": written_for, "keep": keep, "unsafe": unsafe}
    tree, settings = open_tree([named or Path()], chosen)
    if not (named or after) and tree.root != Path.cwd():
        tree, settings = open_tree([tree.root], chosen)

    def migrating(observed: Observations) -> Migration:
        migration = migrate(tree, settings, observed=observed)
        if migration.left.crashes:
            finish(True, migration.left.crashes)
        tell_of(migration)
        return migration

    # Against a recording, the tree as it stands is the one under test.
    is_given = after or request.against
    root = named or (Path.cwd() if after else tree.root)
    raise SystemExit(
        Proof(request, tree, settings, root, after, None if is_given else migrating).run()
    )


def prove_examples(rules: Sequence[str], request: Request) -> NoReturn:
    from codemods.engine.catalogue import rules_named
    from codemods.verify.proof import disproof, examples_named
    from codemods.verify.runner import Runner

    rules_named(rules)
    chosen, failed = examples_named(rules), 0
    if not chosen:
        raise TfmodError("no example of these rules can be run")
    with Runner(request.python or sys.executable) as runner:
        for example in chosen:
            why = disproof(runner, example)
            failed += why is not None
            click.echo(f"FAIL  {example.name}: {why}" if why else f"ok    {example.name}")
    click.echo(f"{len(chosen) - failed} of {len(chosen)} examples give the recorded numbers.")
    raise SystemExit(int(failed > 0))
