"""Imports TensorFlow once, then runs each requested program in a forked child.

Each line of input is a JSON request, and each line of output the child's exit status. The parent
only imports: once it has run anything, its children hang.
"""

from __future__ import annotations

import atexit
import importlib
import json
import os
import runpy
import signal
import sys
import traceback
from typing import NoReturn

STARTUP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "sitecustomize.py")


def run_child(
    argv: list[str], folder: str, log: str, environment: dict[str, str], timeout: float
) -> NoReturn:
    status = 0
    try:
        signal.setitimer(signal.ITIMER_REAL, timeout)
        atexit._clear()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.chdir(folder)
        os.environ.update(environment)
        script = os.path.abspath(argv[0])
        paths = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
        sys.argv, sys.path[:1] = argv, [os.path.dirname(script), *paths]
        if "TFMOD_PROBE" in environment:
            runpy.run_path(STARTUP)
        runpy.run_path(script, run_name="__main__")
    except SystemExit as stop:
        status = 1 if stop.code else 0
    except BaseException:
        traceback.print_exc()
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def serve() -> None:
    importlib.import_module("tensorflow").keras.layers  # noqa: B018
    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            run_child(**json.loads(line))
        print("status", os.waitpid(child, 0)[1], flush=True)


if __name__ == "__main__":
    sys.path[0] = ""
    serve()
