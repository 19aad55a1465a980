"""`tfmod rules` and `tfmod explain`"""

import click


@click.command()
def rules() -> None:
    """List the rules."""
    from codemods.engine.catalogue import all_rules

    width = max(map(len, all_rules()))
    for name, rule in all_rules().items():
        click.echo(f"{click.style(name.ljust(width), bold=True)}  {rule.summary}")


@click.command()
@click.argument("rule")
def explain(rule: str) -> None:
    """Show a rule's cause, and code before and after its fix."""
    from codemods.engine.catalogue import rules_named
    from codemods.report.rule_docs import rule_page

    click.echo(rule_page(*rules_named([rule])))
