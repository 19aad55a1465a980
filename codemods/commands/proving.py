"""What `verify` and `fix --verify` share: the options, the two sides and the report."""

import os
import shutil
import signal
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import click

from codemods.commands.options import F
from codemods.config import Settings
from codemods.errors import TfmodError

if TYPE_CHECKING:
    from codemods.analysis.era import Era
    from codemods.engine.fix import Migration
    from codemods.sources.discovery import Tree
    from codemods.sources.source import Source
    from codemods.verify.runs import Run, Side
    from codemods.verify.verdict import Verdict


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
    record: Path | None = None
    against: Path | None = None
    form: str = "text"
    starts_here: bool = True
    """The command runs in the working folder, and not at the top of a tree that was named."""

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        return cls(**{f.name: options.pop(f.name) for f in fields(cls) if f.name in options})

    def tell_of(self, migration: "Migration") -> None:
        from codemods.report import text

        fixes, files = len(migration.applied), len(migration.changed)
        tell(f"Migrated a copy: {text.counted(fixes, 'fix')} in {text.counted(files, 'file')}")
        if migration.left.findings:
            tell(f"Left in it: {text.summary(migration.left)}")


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


def program_options(command: F) -> F:
    def number(flag: str, kind: Any, text: str) -> Any:
        default = getattr(Request, flag[2:].replace("-", "_"))
        return click.option(
            flag, type=kind, metavar="N", default=default, help=f"{text} Default: {default:g}."
        )

    python: dict[str, Any] = {"metavar": "PATH", "callback": _python}
    page = click.Path(dir_okay=False, path_type=Path)
    for option in reversed(
        [
            click.option(
                "--legacy-python", help="Your own old environment. Default: built.", **python
            ),
            click.option("--python", help="Your own new environment. Default: built.", **python),
            click.option(
                "--with",
                "packages",
                metavar="PACKAGE",
                multiple=True,
                callback=_packages,
                help="Also install this in built environments.",
            ),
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
        ]
    ):
        command = option(command)
    return command


def tell(progress: str) -> None:
    click.echo(progress, err=True)


def prove(
    request: Request,
    root: Path,
    eras: "Sequence[Era]",
    changed: "Mapping[Path, Source]",
    after: Path | None = None,
) -> int:
    """Print the verdict on `root` against `after`, or against itself as changed."""
    from codemods.verify import recordings
    from codemods.verify.measures import Tolerance
    from codemods.verify.runs import Program, Run
    from codemods.verify.verification import Verification

    for path in filter(None, (request.html, request.record)):
        if not path.absolute().parent.is_dir():
            raise TfmodError(f"cannot write {path}: its folder does not exist")
    tolerance = Tolerance(request.rtol, request.atol, request.update_rtol)
    with _ending_cleanly(), tempfile.TemporaryDirectory(prefix="tfmod-") as folder:
        originals = [path.resolve() for path in (root, after or root)]
        program = Program(request.command, request.steps, request.timeout, Path(folder), originals)
        if request.record:
            run = Verification(program, tolerance, tell).record(_old_side(request, root, eras))
            return _saved(run, request.record)
        if request.against:
            trace = recordings.load(request.against, Path(folder, "recording"))
            program = replace(program, steps=trace.facts["steps"], eager=trace.facts["eager"])
            new = _new_side(request, after or root, changed)
            verdict = Verification(program, tolerance, tell).replay(Run(trace), new)
        else:
            old, new = _old_side(request, root, eras), _new_side(request, after or root, changed)
            verdict = Verification(program, tolerance, tell).verify(old, new)
    _report(verdict, request)
    return int(verdict.status)


def require_proof(
    request: Request, tree: "Tree", settings: Settings, migration: "Migration"
) -> None:
    """End `fix --verify` before it writes, unless the migrated program is the same."""
    from codemods.engine.check import open_project

    eras = list(open_project(tree, settings).eras.values())
    if status := prove(request, tree.root, eras, migration.changed):
        click.echo("Nothing was written.")
        raise SystemExit(status)


def _old_side(request: Request, root: Path, eras: "Sequence[Era]") -> "Side":
    from codemods.verify.dependencies import old_dependencies
    from codemods.verify.recipes import release_for

    release = release_for(eras)
    return _side(request, root, request.legacy_python, release, old_dependencies(root, release))


def _new_side(request: Request, root: Path, changed: "Mapping[Path, Source]") -> "Side":
    from codemods.verify.dependencies import new_dependencies

    inside = {p.relative_to(root): s.data for p, s in changed.items() if p.is_relative_to(root)}
    return replace(
        _side(request, root, request.python, "today", new_dependencies(root)), changed=inside
    )


def _side(
    request: Request, root: Path, python: Path | None, release: str, needs: list[str]
) -> "Side":
    from codemods.verify.runner import Runner
    from codemods.verify.runs import Side, is_pytest
    from codemods.verify.runtimes import runtime

    needs = [*needs, *request.packages, *["pytest"] * is_pytest(request.command)]
    start = (
        Path.cwd().relative_to(root)
        if request.starts_here and Path.cwd().is_relative_to(root)
        else Path()
    )
    return Side(root, Runner(python or runtime(release, needs), fork=False), start=start)


def _saved(run: "Run", path: Path) -> int:
    from codemods.report.text import counted
    from codemods.verify import recordings

    if run.failure:
        place = f" at {run.failure.line}" if run.failure.line else ""
        raise TfmodError(f"nothing was recorded: the old side failed{place}: {run.failure.message}")
    if not run.trace.steps and not run.trace.facts["tests"]:
        raise TfmodError("nothing was recorded: the program ran no model")
    recordings.save(run.trace, path)
    steps, weights = (
        counted(len(run.trace.steps), "step"),
        counted(len(run.trace.weights), "weight"),
    )
    click.echo(f"Recorded {steps} and {weights} in {path}.")
    return 0


def _report(verdict: "Verdict", request: Request) -> None:
    from codemods.report.verdict_html import verdict_html
    from codemods.report.verdict_json import verdict_json
    from codemods.report.verdict_text import verdict_text

    click.echo(verdict_json(verdict) if request.form == "json" else verdict_text(verdict))
    if request.html:
        request.html.write_text(verdict_html(verdict), encoding="utf-8")
        tell(f"Wrote {request.html}")


@contextmanager
def _ending_cleanly() -> Iterator[None]:
    """Treat being told to end like Ctrl-C, so that the program and its copies go too."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
