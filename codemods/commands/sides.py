"""Gives each side of a proof its tree and its Python."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from codemods.commands.proof_options import Request
from codemods.project.era import Era
from codemods.sources.discovery import discover
from codemods.sources.source import Source
from codemods.verify.dependencies import (
    ended_dependencies,
    for_old_side,
    new_dependencies,
    old_dependencies,
)
from codemods.verify.recipes import release_for
from codemods.verify.runner import Runner
from codemods.verify.runs import Side, is_pytest
from codemods.verify.runtimes import not_installed, runtime

SUMMARIES = re.compile(rb"\bTensorBoard\(|\btf\.summary\.|\b(from|import) tensorboard\b")


def old_side(request: Request, root: Path, eras: Sequence[Era]) -> Side:
    release = release_for(eras)
    needs = old_dependencies(root, release) + [for_old_side(p, release) for p in request.packages]
    return _side(request, root, request.legacy_python, release, needs)


def new_side(request: Request, root: Path, changed: Mapping[Path, Source]) -> Side:
    inside = {p.relative_to(root): s.data for p, s in changed.items() if p.is_relative_to(root)}
    needs = new_dependencies(root)
    # It used to come with TensorFlow, so few projects list it.
    needs += ["tensorboard"] * (not request.python and _writes_summaries(root))
    side = _side(request, root, request.python, "today", [*sorted(set(needs)), *request.packages])
    ended = {} if request.python else ended_dependencies(root)
    return replace(side, changed=inside, left_out={**ended, **side.left_out})


def _writes_summaries(root: Path) -> bool:
    return any(SUMMARIES.search(source.data) for source in discover([root]).sources.values())


def _side(
    request: Request, root: Path, python: Path | None, release: str, needs: list[str]
) -> Side:
    needs = [*needs, *["pytest"] * is_pytest(request.command)]
    is_inside = request.starts_here and Path.cwd().is_relative_to(root)
    start = Path.cwd().relative_to(root) if is_inside else Path()
    built = python or runtime(release, needs)
    left_out = {} if python else not_installed(built)
    return Side(root, Runner(built, fork=False), start=start, left_out=left_out)
