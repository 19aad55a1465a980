"""Surveys files on all cores. Workers are forked, so they share the trees already parsed."""

import ast
import io
import multiprocessing
import os
import pickle
import signal
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from codemods.engine.progress import tracked
from codemods.engine.survey import Survey, ToFix, survey
from codemods.project.project import Module
from codemods.syntax.tree import module_of

FILES_FOR_A_WORKER = 100
SHARES_FOR_A_WORKER = 4
"""Neighbouring files ask the same questions, so each share is one long run of them."""
_inherited: list[tuple[Module, ToFix | None]] = []


def surveys(modules: list[Module], to_fix: ToFix | None) -> list[Survey]:
    workers = workers_for(len(modules))
    if workers == 1:
        return [survey(module, to_fix) for module in tracked(modules, "Checking")]
    # The first file works out what concerns the whole project, which the workers then inherit.
    first, rest = survey(modules[0], to_fix), range(1, len(modules))
    _inherited[:] = [(module, to_fix) for module in modules]
    context, quiet = multiprocessing.get_context("fork"), (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(workers, context, initializer=signal.signal, initargs=quiet)
    try:
        share = len(rest) // (workers * SHARES_FOR_A_WORKER) + 1
        results = pool.map(_pickled_survey, rest, chunksize=min(share, FILES_FOR_A_WORKER))
        return [first, *(pickle.loads(next(results)) for _ in tracked(rest, "Checking"))]
    finally:
        pool.shutdown(cancel_futures=True)
        _inherited.clear()


def workers_for(files: int) -> int:
    """Forking is known to be safe only on Linux, and pays only for a good many files."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    return max(min(cores, files // FILES_FOR_A_WORKER), 1)


def _pickled_survey(index: int) -> bytes:
    stream = io.BytesIO()
    _NodePickler(stream).dump(survey(*_inherited[index]))
    return stream.getvalue()


class _NodePickler(pickle.Pickler):
    """Sends a node as its place in a tree, of which the other process has a copy."""

    def reducer_override(self, node: Any) -> Any:
        if not isinstance(node, ast.AST):
            return NotImplemented
        module = module_of(node)
        return _node_at, (module.path, type(node), module.nodes(type(node)).index(node))


def _node_at(path: Path, kind: type[ast.AST], index: int) -> ast.AST:
    module = _inherited[0][0].project.module(path)
    assert module
    return module.nodes(kind)[index]
