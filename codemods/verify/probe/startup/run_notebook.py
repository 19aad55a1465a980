"""Runs a notebook's code cells as one script, so that the runtime needs no Jupyter."""

import json
import linecache
import os
import re
import sys

IPYTHON_LINE = re.compile(
    r"^([ \t]*)(?:[%!?][\w%./].*|[\w.]+\?+[ \t]*|\w+ *= *[%!].*)$", re.MULTILINE
)
TIMED_LINE = re.compile(r"^([ \t]*)%time ", re.MULTILINE)
PYTHON_CELL = re.compile(r"%%(time|capture)\b")


def run(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        cells = json.load(file)["cells"]
    os.chdir(os.path.dirname(path))
    sys.argv, sys.path[0] = [path], os.getcwd()
    names = {"__name__": "__main__", "display": print}
    for number, cell in enumerate(cells, 1):
        text = "".join(cell["source"])
        if cell["cell_type"] == "code" and (not text.startswith("%%") or PYTHON_CELL.match(text)):
            code, label = (
                IPYTHON_LINE.sub(r"\1pass", TIMED_LINE.sub(r"\1", text)),
                f"{path}#cell{number}",
            )
            # AutoGraph and tracebacks read the source from here.
            linecache.cache[label] = (len(code), None, code.splitlines(True), label)
            exec(compile(code, label, "exec"), names)


if __name__ == "__main__":
    run(os.path.abspath(sys.argv[1]))
