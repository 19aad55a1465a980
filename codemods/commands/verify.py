"""`tfmod verify`"""

import sys

import click

from codemods.errors import TfmodError


@click.command()
@click.argument("rules", nargs=-1)
@click.option("--examples", is_flag=True, required=True, help="Prove tfmod's own examples.")
@click.option("--python", help="A Python that has today's TensorFlow.")
def verify(rules: tuple[str, ...], examples: bool, python: str | None) -> None:
    """Prove a migration by running it.

    Exit status: 0 same, 1 differs, 2 nothing proved.
    """
    from codemods.engine.catalogue import rules_named
    from codemods.verify.proof import disproof, examples_named
    from codemods.verify.runner import Runner

    rules_named(rules)
    chosen, failed = examples_named(rules), 0
    if not chosen:
        raise TfmodError("no example of these rules can be run")
    with Runner(python or sys.executable) as runner:
        for example in chosen:
            why = disproof(runner, example)
            failed += why is not None
            click.echo(f"FAIL  {example.name}: {why}" if why else f"ok    {example.name}")
    click.echo(f"{len(chosen) - failed} of {len(chosen)} examples give the recorded numbers.")
    raise SystemExit(int(failed > 0))
