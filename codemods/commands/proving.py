"""Carries out a request for a proof, and prints the verdict."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from codemods.commands.proof_options import Request
from codemods.commands.sides import new_side, old_side
from codemods.config import Settings
from codemods.engine.check import original_eras
from codemods.engine.fix import Migration
from codemods.engine.incremental import check_tree
from codemods.errors import TfmodError
from codemods.infer.observed import Observations
from codemods.report import text
from codemods.report.verdict_html import verdict_html
from codemods.report.verdict_json import verdict_json
from codemods.report.verdict_text import verdict_text
from codemods.sources.discovery import Tree, discover
from codemods.verify import recordings
from codemods.verify.explaining import concerns
from codemods.verify.isolation.sandbox import NoIsolation, Sandbox, scratch_folder
from codemods.verify.measures import Tolerance
from codemods.verify.observing import observations
from codemods.verify.probe.trace import Trace
from codemods.verify.runs import Program, Run, Side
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


class Proof:
    """Of the tree at `root`: against `after`, or against itself as `migrating` changes it."""

    def __init__(
        self,
        request: Request,
        tree: Tree,
        settings: Settings,
        root: Path,
        after: Path | None = None,
        migrating: Callable[[Observations], Migration] | None = None,
    ) -> None:
        self.request, self.tree, self.settings = request, tree, settings
        self.root, self.after, self.migrating = root, after, migrating
        self.migration: Migration | None = None

    def run(self) -> int:
        """Print the verdict, and give the exit status."""
        request = self.request
        for path in filter(None, (request.html, request.record)):
            if not path.absolute().parent.is_dir():
                raise TfmodError(f"cannot write {path}: its folder does not exist")
        with ending_cleanly(), scratch_folder() as folder:
            originals = [path.resolve() for path in (self.root, self.after or self.root)]
            sandbox = sandbox_in(folder, request.unguarded)
            program = Program(
                request.command, request.steps, request.timeout, folder, originals, sandbox
            )
            if request.against:
                trace = recordings.load(request.against, folder / "recording")
                program = replace(program, steps=trace.facts["steps"], eager=trace.facts["eager"])
                new = self._new_side(trace)
                verdict = self._verification(program).replay(Run(trace), new)
            else:
                old = old_side(request, self.root, original_eras(self.tree, self.settings))
                recording = self._verification(program).record(old)
                if request.record:
                    return _saved(recording, request.record)
                new = self._new_side(recording.trace)
                verdict = self._verification(program).verify(old, recording, new)
                verdict.left_out |= old.left_out if verdict.old_failure else {}
        self._explain(verdict, new)
        _report(verdict, request)
        return int(verdict.status)

    def _verification(self, program: Program) -> Verification:
        request, sources = self.request, self.tree.sources
        tolerance = Tolerance(request.rtol, request.atol, request.update_rtol)
        keeps_training = any(map(self.settings.keeps_training, sources)) or not sources
        return Verification(program, tolerance, tell, keeps_training)

    def _new_side(self, recording: Trace) -> Side:
        if self.migrating:
            self.migration = self.migrating(observations(recording, self.root))
        changed = self.migration.changed if self.migration else {}
        return new_side(self.request, self.after or self.root, changed)

    def _explain(self, verdict: Verdict, new: Side) -> None:
        verdict.left_out |= new.left_out
        if not verdict.places:
            return
        if self.migration:
            left, applied = self.migration.left, self.migration.applied
        else:
            settings = self.settings
            left, applied = check_tree(discover([new.root], settings), settings)[0], []
        verdict.concerns = concerns(verdict.places, new, verdict.edited, left.diagnostics, applied)


def proved(
    request: Request, tree: Tree, settings: Settings, migrating: Callable[[Observations], Migration]
) -> Migration:
    """End `fix --verify` before it writes, unless the migrated program is the same."""
    proof = Proof(request, tree, settings, tree.root, migrating=migrating)
    if status := proof.run():
        click.echo("Nothing was written.")
        raise SystemExit(status)
    assert proof.migration
    return proof.migration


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
    parts = run.trace.parts()
    if not any(part.steps or part.results for part in parts) and not run.trace.facts["tests"]:
        raise TfmodError("nothing was recorded: the program ran no model")
    recordings.save(run.trace, path)
    steps, weights = (
        text.counted(sum(len(part.steps) for part in parts), "step"),
        text.counted(sum(len(part.weights) for part in parts), "weight"),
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
