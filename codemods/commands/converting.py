"""Carries out `convert`, for one file or for a project."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import click

from codemods.commands.options import finish, open_tree
from codemods.commands.proving import ending_cleanly, sandbox_in, tell
from codemods.config import Settings
from codemods.convert import old_files, tasks
from codemods.convert.conversion import Converter, Result, Task, write_architecture
from codemods.convert.planning import Plan, plans
from codemods.engine.fix import Migration, migrate
from codemods.engine.lock import locked
from codemods.engine.write import write_all
from codemods.errors import TfmodError
from codemods.report import text
from codemods.report.conversion_text import conversion_text
from codemods.report.paths import printable, shown
from codemods.rewrite.support_code import extended
from codemods.sources.discovery import Tree, common_root, project_root
from codemods.sources.saved_models import SavedFile
from codemods.sources.source import Source
from codemods.verify.isolation.sandbox import scratch_folder

POINTING = ("old-model-file", "unregistered-class", "custom-objects")
"""The rules that make a program load a converted file, with the classes that it names."""
WAITING = "Waiting for a `tfmod fix` on this project."


@dataclass(frozen=True)
class Order:
    output: Path | None
    model: str | None
    part: str | None
    inputs: Path | None
    keep: str | None
    force: bool
    before: Path | None
    written_for: tuple[int, int] | None
    legacy_python: Path | None
    python: Path | None
    packages: Sequence[str]
    timeout: float
    unguarded: bool

    def open(self, folder: Path) -> tuple[Tree, Settings]:
        return open_tree([folder], {"written_for": self.written_for, "keep": self.keep})


def convert_file(path: Path, order: Order) -> int:
    old = old_files.opened(Path(os.path.abspath(path)), printable(str(path)))
    tree, settings = order.open(project_root(Path.cwd()))
    model = tasks.model_named(order.model, tree) if order.model else None
    if not model and not old.architecture:
        raise TfmodError(
            f"{path} holds only weights; say what builds the model, with "
            "--model MODULE:CALLABLE or --model FILE.json"
        )
    new = order.output.absolute() if order.output else tasks.new_name(old, model, order.part)
    task = Task(old, new, model, order.part, order.inputs, settings.keeps_training(tree.root / "-"))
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
    tree, settings = order.open(path)
    planned, statuses = plans(tree, settings), [0]
    if planned:
        with _converter(tree, order) as converter:
            for number, plan in enumerate(planned, 1):
                part = f", {plan.part}" if plan.part else ""
                tell(
                    printable(
                        f"Converting {shown(plan.old.path)}{part} ({number} of {len(planned)})"
                    )
                )
                keeps_training = settings.keeps_training(plan.old.path)
                statuses.append(_carry_out(plan, keeps_training, converter, order.force))
    migration = _point_at_new_files(path, order)
    if left := [found for found in migration.left.findings if found.rule == POINTING[0]]:
        click.echo("\n\n".join(map(text.described, left)))
    elif not planned and not migration.changed:
        click.echo("Nothing to convert.")
    return max(statuses) if any(statuses) else 2 * bool(left)


def _carry_out(plan: Plan, keeps_training: bool, converter: Converter, force: bool) -> int:
    """The exit status for one model. A failure leaves the others to be converted."""
    name = shown(plan.old.path)
    failures = []
    for task in plan.tasks(keeps_training):
        try:
            old_files.opened(plan.old.path, name)
            if force or not tasks.is_done(task):
                tasks.check_target(task, shown(task.new), force)
                if not _converted(task, converter).is_proved:
                    return 1
            if isinstance(task.model, SavedFile):
                _convert_json(task.model, SavedFile(task.new, task.new), force)
            return 0
        except TfmodError as error:
            failures.append(str(error))
    unknown = f"nothing shows what builds the model for {name}; name the file, and pass --model"
    tell(printable(f"tfmod: {[*failures, unknown][0]}"))
    return 2


def _convert_json(old: SavedFile, model: SavedFile, force: bool) -> None:
    target = old.path.with_name(f"{old.path.stem}.v3.json")
    if not SavedFile(target, target).is_converted_from(old):
        if os.path.lexists(target) and not force:
            raise TfmodError(f"{shown(target)} exists; pass --force to replace it")
        write_architecture(old, model, target)
        click.echo(printable(f"  Its architecture is in {shown(target)}."))


def _point_at_new_files(path: Path, order: Order) -> Migration:
    with locked(common_root([path]), partial(tell, WAITING)):
        tree, settings = order.open(path)
        migration = migrate(tree, replace(settings, select=frozenset(POINTING)))
        write_all(migration.changed, tree.files, tree.root)
    for changed in sorted(migration.changed):
        click.echo(printable(f"{'Edited' if changed in tree.files else 'Wrote'} {shown(changed)}."))
    if migration.left.crashes:
        finish(True, migration.left.crashes)
    return migration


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
    with locked(path.parent, partial(tell, WAITING)):
        copy = Source(path, path.read_bytes()) if path.exists() else None
        new = extended(path, copy, names)
        is_new = not copy or new.data != copy.data
        if is_new:
            write_all({path: new}, {path: copy} if copy else {}, path.parent)
    has = f"Added to {shown(path)}" if is_new else f"It needs, from {shown(path)}"
    click.echo(printable(f"  {has}: {', '.join(names)}. Import {path.stem} before you load it."))
