"""`tfmod convert`"""

from pathlib import Path
from typing import Any

import click

from codemods.commands.options import keep, written_for
from codemods.commands.proof_options import runtime_options, unguarded

FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("old", metavar="[OLD]", required=False, type=click.Path(path_type=Path))
@click.option(
    "--output",
    "-o",
    metavar="NEW",
    type=click.Path(path_type=Path),
    help="The file to write. Default: beside OLD.",
)
@click.option(
    "--model",
    metavar="MODULE:CALLABLE | FILE.json",
    help="What builds the model, if OLD holds only weights.",
)
@click.option("--part", metavar="NAME", help="Which model of a tf.train.Checkpoint to convert.")
@click.option("--inputs", metavar="FILE.npz", type=FILE, help="Prove it on these arrays.")
@keep
@click.option("--force", is_flag=True, help="Replace NEW if it exists.")
@click.option(
    "--before",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The code from before the fix. Default: from git.",
)
@written_for
@runtime_options
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    default=1800,
    help="Seconds for each run. Default: 1800.",
)
@unguarded
def convert(old: Path | None, **options: Any) -> None:
    """Turn a model file of Keras 2 into one that Keras 3 loads, and prove it by running both.

    With no OLD, or a project's folder, convert every old file that the project loads, and point
    its code at the new ones.

    Exit status: 0 converted, 1 differs, 2 could not.
    """
    from codemods.commands.converting import Order, convert_file, convert_project
    from codemods.convert.old_files import is_model_folder

    order, path = Order(**options), old or Path()
    is_named = any((order.output, order.model, order.part, order.inputs))
    if not path.is_dir() or (old and is_model_folder(path) and (is_named or path != Path())):
        raise SystemExit(convert_file(path, order))
    if is_named:
        raise click.UsageError("-o, --model, --part and --inputs are for one model file; name it")
    raise SystemExit(convert_project(path, order))
