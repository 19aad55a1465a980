"""Imports TensorFlow once, then runs each requested program in a forked child.

Each line of input is a JSON request, and each line of output the child's exit status. The parent
only imports: once it has run anything, its children hang. It runs on Python 3.7 and up.
"""

import importlib
import json
import os
import runpy
import signal
import sys
import traceback
from typing import NoReturn


def run_child(folder: str, script: str, log: str, timeout: int) -> NoReturn:
    status = 0
    try:
        signal.alarm(timeout)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.chdir(folder)
        sys.argv, sys.path[0] = [script], folder
        runpy.run_path(script, run_name="__main__")
    except SystemExit as stop:
        status = 1 if stop.code else 0
    except BaseException:
        traceback.print_exc()
        status = 1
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
