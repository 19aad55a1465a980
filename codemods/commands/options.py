"""The options that several commands share."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

from codemods.config import Settings
from codemods.errors import TfmodError

if TYPE_CHECKING:
    from codemods.engine.dispatch import Crash

F = TypeVar("F", bound=Callable[..., Any])


def _release(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"([12])\.(\d+)(\.\w+)?", "1.15" if text in ("1", "1.x") else text)
    if match is None:
        raise click.BadParameter(f"{text!r} is not a TensorFlow version such as 1.15 or 2.4")
    return int(match[1]), int(match[2])


def _rule_names(_: click.Context, __: click.Parameter, given: Sequence[str]) -> frozenset[str]:
    return frozenset(name.strip() for names in given for name in names.split(",") if name.strip())


written_for = click.option(
    "--from",
    "written_for",
    metavar="VERSION",
    callback=_release,
    help="The TensorFlow that the code was written for. Default: inferred.",
)
unsafe = click.option("--unsafe", is_flag=True, help="Also use the fixes that assume something.")


def project_options(command: F) -> F:
    rules: dict[str, Any] = {"metavar": "RULES", "multiple": True, "callback": _rule_names}
    for option in (
        click.option("--ignore", help="Leave out these rules, separated by commas.", **rules),
        click.option("--select", help="Use only these rules, separated by commas.", **rules),
        written_for,
        click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path)),
    ):
        command = option(command)
    return command


def settings_from(options: dict[str, Any]) -> Settings:
    from codemods.engine.catalogue import rules_named

    settings = Settings(**options)
    rules_named(sorted(settings.select | settings.ignore))
    return settings


def finish(has_work: bool, crashes: "list[Crash]") -> NoReturn:
    from codemods.report.paths import shown

    if crashes:
        lines = (
            f"rule {c.rule} failed on {shown(c.path)}, which stays as it is: {c.cause}"
            for c in crashes
        )
        raise TfmodError(
            "\ntfmod: ".join(lines) + "\nThis is a bug in tfmod. --ignore RULE goes round it."
        )
    raise SystemExit(int(has_work))
