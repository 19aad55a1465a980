"""The options that several commands share, and how a command starts and ends."""

import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

from codemods.config import KEEPS, Settings, release
from codemods.errors import TfmodError
from codemods.report.paths import printable, shown

if TYPE_CHECKING:
    from codemods.engine.outcome import Crash
    from codemods.sources.discovery import Tree

F = TypeVar("F", bound=Callable[..., Any])
MOST_PATHS = 5


def _release(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    try:
        return None if text is None else release(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _rule_names(_: click.Context, __: click.Parameter, given: Sequence[str]) -> frozenset[str]:
    return frozenset(name.strip() for names in given for name in names.split(",") if name.strip())


written_for = click.option(
    "--from",
    "written_for",
    metavar="VERSION",
    callback=_release,
    help="The TensorFlow that the code was written for. Default: inferred.",
)
keep = click.option(
    "--keep",
    type=click.Choice(KEEPS),
    help="What must stay the same. numbers, the default, includes training; "
    "predictions is only what a model computes from given weights.",
)
unsafe = click.option("--unsafe", is_flag=True, help="Also use the fixes that assume something.")
update_pins = click.option(
    "--update-pins", is_flag=True, help="Also move the pins that rule out today's TensorFlow."
)


def project_options(command: F) -> F:
    rules: dict[str, Any] = {"metavar": "RULES", "multiple": True, "callback": _rule_names}
    for option in (
        click.option("--ignore", help="Leave out these rules, separated by commas.", **rules),
        click.option("--select", help="Use only these rules, separated by commas.", **rules),
        keep,
        written_for,
        click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path)),
    ):
        command = option(command)
    return command


def open_tree(paths: Sequence[Path], options: dict[str, Any]) -> "tuple[Tree, Settings]":
    from codemods.engine.set_aside import with_set_aside
    from codemods.sources.discovery import discover
    from codemods.sources.support_files import with_support_files

    settings = Settings(**{name: value for name, value in options.items() if value})
    if named := settings.select | settings.ignore:
        _require_rules(named, "")
    paths = paths or [Path()]
    tree = with_support_files(with_set_aside(discover(paths, settings), paths))
    for table in [settings.table_in(tree.root), *settings.tables(tree.files)]:
        if named := table.select | table.ignore:
            _require_rules(named, f"{table.home}/pyproject.toml: ")
    return tree, settings


def repeated(paths: Sequence[Path], settings: Settings) -> str:
    """The arguments with which another command sees the same files in the same way."""
    words = ["--from", "{}.{}".format(*settings.written_for)] if settings.written_for else []
    words += ["--keep", settings.keep] if settings.keep else []
    for flag, rules in ("--select", settings.select), ("--ignore", settings.ignore):
        words += [flag, ",".join(sorted(rules))] if rules else []
    names = [path.as_posix() for path in paths]
    words += ["--"] * any(name.startswith("-") for name in names) + names[:MOST_PATHS]
    line = printable("".join(f" {shlex.quote(word)}" for word in words))
    return line + " ..." * (len(names) > MOST_PATHS)


def _require_rules(names: frozenset[str], where: str) -> None:
    from codemods.engine.catalogue import rules_named

    try:
        rules_named(sorted(names))
    except TfmodError as error:
        raise TfmodError(f"{where}{error}") from None


def finish(has_work: bool, crashes: "list[Crash]") -> NoReturn:
    if crashes:
        lines = (
            f"rule {c.rule} failed on {shown(c.path)}, which stays as it is: {c.cause}"
            for c in crashes
        )
        advice = "This is a bug in tfmod. --ignore RULE goes round it."
        raise TfmodError("\ntfmod: ".join(lines) + f"\n{advice}")
    raise SystemExit(int(has_work))
