"""Gives each side of a proof its tree and its Python."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from codemods.commands.proof_options import Request
from codemods.project.era import Era
from codemods.sources.source import Source
from codemods.verify.dependencies import new_dependencies, old_dependencies
from codemods.verify.recipes import release_for
from codemods.verify.runner import Runner
from codemods.verify.runs import Side, is_pytest
from codemods.verify.runtimes import runtime


def old_side(request: Request, root: Path, eras: Sequence[Era]) -> Side:
    release = release_for(eras)
    return _side(request, root, request.legacy_python, release, old_dependencies(root, release))


def new_side(request: Request, root: Path, changed: Mapping[Path, Source]) -> Side:
    inside = {p.relative_to(root): s.data for p, s in changed.items() if p.is_relative_to(root)}
    side = _side(request, root, request.python, "today", new_dependencies(root))
    return replace(side, changed=inside)


def _side(
    request: Request, root: Path, python: Path | None, release: str, needs: list[str]
) -> Side:
    needs = [*needs, *request.packages, *["pytest"] * is_pytest(request.command)]
    is_inside = request.starts_here and Path.cwd().is_relative_to(root)
    start = Path.cwd().relative_to(root) if is_inside else Path()
    return Side(root, Runner(python or runtime(release, needs), fork=False), start=start)
