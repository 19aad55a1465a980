"""Works through a large project a few groups of files at a time, on all cores.

Files that no import joins share next to nothing, so no work is done twice, and only one batch's
trees are in memory. A batch only yields answers for the real check to reuse. Those that needed a
file from another batch, or that guessed an era wrongly, are worked out again there.
"""

import gc
import multiprocessing
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Generator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path

from codemods.engine import plain_data, stored_answers
from codemods.engine.check import judge_eras, relevant_files, surveys_of
from codemods.engine.progress import quietly, tracked
from codemods.engine.stored_answers import Stored
from codemods.engine.survey import Survey, survey
from codemods.eras.dating import Evidence
from codemods.project.project import Project

BATCH_SIZE = 3_000_000
"""In characters. A group is never split."""
_inherited: list[tuple[Project, Evidence]] = []


def rehearse(project: Project, evidence: Evidence) -> None:
    batches = _batches(project)
    if sum(sorted(size for size, _ in batches)[:-1]) < BATCH_SIZE:
        return
    _inherited[:] = [(project, evidence)]
    try:
        results = _results([paths for _, paths in batches])
        found = [next(results) for _ in tracked(batches, "Checking")]
        results.close()
    finally:
        _inherited.clear()
    while found:
        stored_answers.restore(plain_data.loads(Stored, found.pop()), project)


def surveys_in_turn(project: Project) -> list[Survey]:
    """Those of all files, with no more than a batch or a group of them parsed at a time."""
    modules = list(filter(None, map(project.module, relevant_files(project))))
    groups = defaultdict(list)
    for module in modules:
        groups[module.group].append(module)
    surveys, freed = {}, project.parsed_size
    for module in tracked([*chain(*groups.values())], "Checking"):
        if module is groups[module.group][0] and project.parsed_size - freed > BATCH_SIZE:
            project.let_go()
            freed = project.parsed_size
        surveys[module] = survey(module)
    return [surveys[module] for module in modules]


def _batches(project: Project) -> list[tuple[int, list[Path]]]:
    groups = defaultdict(list)
    for path in relevant_files(project):
        groups[project.groups[path]].append(path)
    batches: list[tuple[int, list[Path]]] = []
    for group, paths in groups.items():
        size = sum(len(project.text(path)) for path in paths)
        has_room = batches and batches[-1][0] + size <= BATCH_SIZE
        earlier_size, earlier = batches.pop() if has_room else (0, [])
        earlier += group
        batches.append((earlier_size + size, earlier))
    return batches


def _results(batches: list[list[Path]]) -> Generator[bytes, None, None]:
    workers = workers_for(len(batches))
    if workers == 1:
        yield from map(_answers_about, batches)
        return
    context, quiet = multiprocessing.get_context("fork"), (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(workers, context, initializer=signal.signal, initargs=quiet)
    try:
        yield from pool.map(_answers_about, batches)
    finally:
        pool.shutdown(cancel_futures=True)


def workers_for(batches: int) -> int:
    """Forking is known to be safe only on Linux."""
    return min(len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1, batches)


def _answers_about(batch: list[Path]) -> bytes:
    project, evidence = _inherited[0]
    with project.viewing(batch), quietly():
        judge_eras(project, evidence)
        surveys_of(project)
        found = plain_data.dumps(stored_answers.kept(project))
    gc.collect()
    return found
