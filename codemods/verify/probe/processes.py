"""Gives each process that runs a model its own part of the trace."""

from __future__ import annotations

import hashlib
import itertools
import multiprocessing
import os
import sys
from contextlib import suppress

from .frames import stack
from .trace import Trace

POOLS = (os.path.join("multiprocessing", "pool.py"), os.path.join("futures", "process.py"))


def claim(trace: Trace, recording: Trace | None) -> None:
    """Take the part that the likeliest process had in the recording, or else a new one."""
    key = _key()
    recorded = sorted(
        recording.parts() if recording else [], key=lambda part: part.facts.get("process") != key
    )
    for name in itertools.chain((part.part for part in recorded), itertools.count(1)):
        with suppress(FileExistsError):
            os.mkdir(os.path.join(trace.folder, f"claimed-{name}"))
            break
    rivals = [part for part in Trace.read(trace.folder).parts() if part.facts.get("process") == key]
    trace.part = name
    trace.add_facts(process=key, pid=os.getpid())
    if any(_is_alive(rival.facts["pid"]) for rival in rivals):
        trace.add_facts(is_crowded=True)


def is_first_process() -> bool:
    return multiprocessing.current_process().name == "MainProcess"


def _key() -> str:
    """Any worker of a pool may get any task."""
    if any(frame.f_code.co_filename.endswith(POOLS) for frame in stack()):
        return "pool"
    words = " ".join([multiprocessing.current_process().name, *map(os.path.basename, sys.argv)])
    return hashlib.sha1(os.fsencode(words)).hexdigest()[:8]


def _is_alive(pid: int) -> bool:
    if sys.platform == "win32":
        return True
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
