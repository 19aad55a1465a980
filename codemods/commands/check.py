"""`tfmod check`"""

from pathlib import Path
from typing import Any

import click

from codemods.commands.options import finish, open_tree, project_options, repeated

FORMATS = ("text", "full", "json", "github", "sarif", "gitlab")


@click.command()
@project_options
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS),
    default="text",
    help="text groups the findings by rule, and full lists every place.",
)
@click.option(
    "--baseline",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Leave out the findings listed in this file.",
)
@click.option("--write-baseline", is_flag=True, help="List the findings in the --baseline file.")
@click.option("--undecided", is_flag=True, help="List as notes the values that the code hides.")
@click.option(
    "--observed",
    metavar="RECORDING",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also use the values seen in this recording, from `verify --record`.",
)
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
def check(
    paths: tuple[Path, ...],
    form: str,
    write_baseline: bool,
    undecided: bool,
    observed: Path | None,
    no_cache: bool,
    **options: Any,
) -> None:
    """List what fails or computes other numbers on today's TensorFlow.

    Exit status: 0 clean, 1 findings, 2 error.
    """
    from codemods.engine import baseline, cache
    from codemods.report import as_json, ci, text
    from codemods.report.listing import listing
    from codemods.report.paths import printable

    tree, settings = open_tree(paths, options)
    baselines: dict[Path, set[Path]] = {}
    if file := settings.baseline or settings.table_in(tree.root).baseline:
        baselines[file] = set()
    for path in sorted(tree.targets):
        if file := settings.baseline_for(path):
            baselines.setdefault(file, set()).add(path)
    if write_baseline and not baselines:
        raise click.UsageError("--write-baseline needs --baseline FILE")

    if observed:
        from codemods.engine.incremental import check_tree
        from codemods.engine.observing import with_observed
        from codemods.verify.recordings import observed_in

        seen = observed_in(observed, tree)
        outcome, project = check_tree(tree, settings)
        outcome = with_observed(outcome, seen, project, tree, settings)
    elif no_cache:
        from codemods.engine.incremental import check_tree

        outcome, _ = check_tree(tree, settings)
    else:
        outcome = cache.checked(tree, settings)
    for file, paths_served in baselines.items():
        if write_baseline and not outcome.crashes:
            baseline.write_baseline(file, outcome, paths_served)
        found = len(outcome.diagnostics)
        outcome = baseline.without_known(outcome, file, paths_served)
        known = text.counted(found - len(outcome.diagnostics), "known finding")
        click.echo(printable(f"{file} lists {known}."), err=True)
    if undecided:
        outcome.diagnostics += outcome.undecided
    printers = {"json": as_json.findings_json, "github": ci.github}
    printers |= {"sarif": ci.sarif, "gitlab": ci.gitlab}
    if form not in printers:
        click.echo(listing(outcome, repeated(paths, settings), form == "full"))
    elif printed := printers[form](outcome):
        click.echo(printed)
    finish(bool(outcome.findings), outcome.crashes)
