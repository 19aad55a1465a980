"""The options that `verify` and `fix --verify` share."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import click

from codemods.commands.options import F


@dataclass(frozen=True)
class Request:
    command: Sequence[str]
    legacy_python: Path | None = None
    python: Path | None = None
    packages: Sequence[str] = ()
    steps: int = 12
    timeout: float = 600
    rtol: float = 1e-4
    atol: float = 1e-6
    update_rtol: float = 1e-3
    html: Path | None = None
    unguarded: bool = False
    record: Path | None = None
    against: Path | None = None
    form: str = "text"
    starts_here: bool = True
    """The command runs in the working folder, and not at the top of a tree that was named."""

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        return cls(**{f.name: options.pop(f.name) for f in fields(cls) if f.name in options})


class CommandAfterDashes(click.Command):
    """With --verify, the words after `--` are the command to run, and not more paths."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        if "--verify" not in args[:cut]:
            cut = len(args)
        elif not args[cut + 1 :]:
            raise click.UsageError(
                "--verify needs a command, as in `--verify -- python train.py`", ctx
            )
        rest = super().parse_args(ctx, args[:cut])
        ctx.params["command"] = args[cut + 1 :]
        return rest


def _python(_: click.Context, __: click.Parameter, given: str | None) -> Path | None:
    if given is None:
        return None
    from codemods.verify.runtimes import python_in

    found = shutil.which(python_in(Path(given)) if os.path.isdir(given) else given)
    if found is None:
        raise click.BadParameter(f"{given} is neither a Python nor an environment")
    return Path(os.path.abspath(found))


def _packages(_: click.Context, __: click.Parameter, given: Sequence[str]) -> Sequence[str]:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        return [str(Requirement(package)) for package in given]
    except InvalidRequirement as error:
        raise click.BadParameter(str(error)) from None


def runtime_options(command: F) -> F:
    """Those that `convert` takes too."""
    python: dict[str, Any] = {"metavar": "PATH", "callback": _python}
    for option in (
        click.option(
            "--with",
            "packages",
            metavar="PACKAGE",
            multiple=True,
            callback=_packages,
            help="Also install this in built environments.",
        ),
        click.option("--python", help="Your own new environment. Default: built.", **python),
        click.option("--legacy-python", help="Your own old environment. Default: built.", **python),
    ):
        command = option(command)
    return command


unguarded = click.option(
    "--unguarded", is_flag=True, help="Run with no isolation: real files can change."
)


def program_options(command: F) -> F:
    def number(flag: str, kind: Any, text: str) -> Any:
        default = getattr(Request, flag[2:].replace("-", "_"))
        return click.option(
            flag, type=kind, metavar="N", default=default, help=f"{text} Default: {default:g}."
        )

    page = click.Path(dir_okay=False, path_type=Path)
    for option in reversed(
        [
            runtime_options,
            number("--steps", click.IntRange(1), "Steps to compare of each fit or loop."),
            number("--timeout", click.FloatRange(0, min_open=True), "Seconds for each run."),
            number(
                "--rtol", click.FloatRange(0), "Relative tolerance of outputs, losses and metrics."
            ),
            number("--atol", click.FloatRange(0), "Absolute tolerance of the same."),
            number("--update-rtol", click.FloatRange(0), "Relative tolerance of weight updates."),
            click.option(
                "--html", type=page, help="Also write a page of errors by layer and step."
            ),
            unguarded,
        ]
    ):
        command = option(command)
    return command
