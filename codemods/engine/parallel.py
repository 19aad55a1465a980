"""Surveys files on all cores. Workers are forked, so they share the trees already parsed."""

import multiprocessing
import os
import signal
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from codemods.analysis.project import Project
from codemods.engine.progress import tracked
from codemods.engine.survey import Survey, survey

FILES_FOR_A_WORKER = 100
_inherited: list[Project] = []


def workers_for(files: int) -> int:
    """Forking is known to be safe only on Linux, and pays only for a good many files."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    return max(min(cores, files // FILES_FOR_A_WORKER), 1)


def plain_surveys(project: Project, paths: list[Path], workers: int) -> list[Survey]:
    """The surveys in the order of the paths, without the edits of their fixes."""
    _inherited[:] = [project]
    # The first file works out what concerns the whole project, which the workers then inherit.
    first, rest = [_plain_survey(paths[0])], paths[1:]
    context, quiet = multiprocessing.get_context("fork"), (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(workers, context, initializer=signal.signal, initargs=quiet)
    try:
        results = pool.map(_plain_survey, rest, chunksize=16)
        return list(filter(None, first + [next(results) for _ in tracked(rest, "Checking")]))
    finally:
        pool.shutdown(cancel_futures=True)
        _inherited.clear()


def _plain_survey(path: Path) -> Survey | None:
    module = _inherited[0].module(path)
    if module is None:
        return None
    found = survey(module)
    return replace(found, reports=[replace(report, finding=None) for report in found.reports])
