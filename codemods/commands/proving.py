"""Carries out a request for a proof, and prints the verdict."""

import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from codemods.commands.proof_options import Request
from codemods.commands.sides import new_side, old_side
from codemods.config import Settings
from codemods.engine.check import original_eras
from codemods.engine.fix import Migration
from codemods.errors import TfmodError
from codemods.project.era import Era
from codemods.report import text
from codemods.report.verdict_html import verdict_html
from codemods.report.verdict_json import verdict_json
from codemods.report.verdict_text import verdict_text
from codemods.sources.discovery import Tree
from codemods.sources.source import Source
from codemods.verify import recordings
from codemods.verify.isolation.sandbox import NoIsolation, Sandbox, scratch_folder
from codemods.verify.measures import Tolerance
from codemods.verify.runs import Program, Run
from codemods.verify.verdict import Verdict
from codemods.verify.verification import Verification


def tell(progress: str) -> None:
    click.echo(progress, err=True)


def tell_of(migration: Migration) -> None:
    fixes, files = len(migration.applied), len(migration.changed)
    tell(f"Migrated a copy: {text.counted(fixes, 'fix')} in {text.counted(files, 'file')}")
    for line in text.left_in_lines(migration.left):
        tell(line)
    if migration.left.findings:
        tell(f"Left in it: {text.summary(migration.left)}")


def keeps_training(tree: Tree, settings: Settings) -> bool:
    return any(map(settings.keeps_training, tree.sources)) or not tree.sources


def prove(
    request: Request,
    root: Path,
    eras: Sequence[Era],
    changed: Mapping[Path, Source],
    with_training: bool,
    after: Path | None = None,
) -> int:
    """Print the verdict on `root` against `after`, or against itself as changed."""
    for path in filter(None, (request.html, request.record)):
        if not path.absolute().parent.is_dir():
            raise TfmodError(f"cannot write {path}: its folder does not exist")
    tolerance = Tolerance(request.rtol, request.atol, request.update_rtol)
    with ending_cleanly(), scratch_folder() as folder:
        originals = [path.resolve() for path in (root, after or root)]
        sandbox = sandbox_in(folder, request.unguarded)
        program = Program(
            request.command, request.steps, request.timeout, folder, originals, sandbox
        )
        if request.record:
            run = Verification(program, tolerance, tell).record(old_side(request, root, eras))
            return _saved(run, request.record)
        if request.against:
            trace = recordings.load(request.against, folder / "recording")
            program = replace(program, steps=trace.facts["steps"], eager=trace.facts["eager"])
            new = new_side(request, after or root, changed)
            verdict = Verification(program, tolerance, tell, with_training).replay(Run(trace), new)
        else:
            old, new = old_side(request, root, eras), new_side(request, after or root, changed)
            verdict = Verification(program, tolerance, tell, with_training).verify(old, new)
    _report(verdict, request)
    return int(verdict.status)


def require_proof(request: Request, tree: Tree, settings: Settings, migration: Migration) -> None:
    """End `fix --verify` before it writes, unless the migrated program is the same."""
    eras = original_eras(tree, settings)
    if status := prove(request, tree.root, eras, migration.changed, keeps_training(tree, settings)):
        click.echo("Nothing was written.")
        raise SystemExit(status)


def sandbox_in(scratch: Path, unguarded: bool) -> Sandbox | None:
    if unguarded:
        tell("Running unguarded: the program can change real files")
        return None
    try:
        return Sandbox.best(scratch)
    except NoIsolation as error:
        raise TfmodError(
            f"the program was not run, since it cannot be kept from changing real files ({error}); "
            "--unguarded runs it all the same"
        ) from None


def _saved(run: Run, path: Path) -> int:
    if run.failure:
        place = f" at {run.failure.line}" if run.failure.line else ""
        raise TfmodError(f"nothing was recorded: the old side failed{place}: {run.failure.message}")
    if not run.trace.steps and not run.trace.facts["tests"]:
        raise TfmodError("nothing was recorded: the program ran no model")
    recordings.save(run.trace, path)
    steps, weights = (
        text.counted(len(run.trace.steps), "step"),
        text.counted(len(run.trace.weights), "weight"),
    )
    click.echo(f"Recorded {steps} and {weights} in {path}.")
    return 0


def _report(verdict: Verdict, request: Request) -> None:
    click.echo(verdict_json(verdict) if request.form == "json" else verdict_text(verdict))
    if request.html:
        request.html.write_text(verdict_html(verdict), encoding="utf-8")
        tell(f"Wrote {request.html}")


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """Treat being told to end like Ctrl-C, so that the program and its copies go too."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
