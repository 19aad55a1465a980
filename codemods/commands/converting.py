"""Carries out `convert`, for one file or for a project."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from codemods.commands.options import open_tree
from codemods.commands.proving import ending_cleanly, sandbox_in, tell
from codemods.convert import old_files, tasks
from codemods.convert.conversion import Converter, Result, Task
from codemods.engine.lock import locked
from codemods.engine.write import write_all
from codemods.errors import TfmodError
from codemods.report.conversion_text import conversion_text
from codemods.report.paths import printable, shown
from codemods.rewrite.support_code import extended
from codemods.sources.discovery import Tree, project_root
from codemods.sources.source import Source
from codemods.verify.isolation.sandbox import scratch_folder


@dataclass(frozen=True)
class Order:
    output: Path | None
    model: str | None
    part: str | None
    inputs: Path | None
    keep: str
    force: bool
    before: Path | None
    written_for: tuple[int, int] | None
    legacy_python: Path | None
    python: Path | None
    packages: Sequence[str]
    timeout: float
    unguarded: bool


def convert_file(path: Path, order: Order) -> int:
    old = old_files.opened(Path(os.path.abspath(path)), printable(str(path)))
    tree = open_tree([project_root(Path.cwd())], {})[0]
    model = tasks.model_named(order.model, tree) if order.model else None
    if not model and not tasks.holds_a_model(old):
        raise TfmodError(
            f"{path} holds only weights; say what builds the model, with "
            "--model MODULE:CALLABLE or --model FILE.json"
        )
    new = order.output.absolute() if order.output else tasks.new_name(old, model, order.part)
    task = Task(old, new, model, order.part, order.inputs, order.keep == "numbers")
    if not order.force and tasks.is_done(task):
        click.echo(printable(f"{shown(new)} is converted from {path} already."))
        return 0
    tasks.check_target(task, shown(new), order.force)
    with _converter(tree, order) as converter:
        tell(printable(f"Converting {shown(old.path)}"))
        result = _converted(task, converter)
        if result.is_proved and result.support:
            _add_support(converter.support_path, result.support)
    return int(not result.is_proved)


def convert_project(path: Path, order: Order) -> int:
    raise TfmodError("name the file to convert")


@contextmanager
def _converter(tree: Tree, order: Order) -> Iterator[Converter]:
    with ending_cleanly(), scratch_folder() as scratch:
        yield Converter(
            tree,
            scratch,
            sandbox_in(scratch, order.unguarded),
            tell,
            order.legacy_python,
            order.python,
            order.packages,
            order.timeout,
            open_tree([order.before], {})[0] if order.before else None,
            order.written_for,
        )


def _converted(task: Task, converter: Converter) -> Result:
    try:
        result = converter.convert(task)
    except TfmodError as error:
        raise TfmodError(f"{shown(task.old.path)} is not converted: {error}") from None
    click.echo(conversion_text(result))
    return result


def _add_support(path: Path, names: list[str]) -> None:
    with locked(path.parent, partial(tell, "Waiting for a `tfmod fix` on this project.")):
        copy = Source(path, path.read_bytes()) if path.exists() else None
        new = extended(path, copy, names)
        is_new = not copy or new.data != copy.data
        if is_new:
            write_all({path: new}, {path: copy} if copy else {}, path.parent)
    has = f"Added to {shown(path)}" if is_new else f"It needs, from {shown(path)}"
    click.echo(printable(f"  {has}: {', '.join(names)}. Import {path.stem} before you load it."))
