"""In a notebook support code is a cell with other names, so each example with any runs as one."""

import ast
import json
import subprocess
import sys

import pytest

from codemods.examples import files_in
from codemods.verify.proof import fault, runnable_examples

EXAMPLES = [
    example
    for example in runnable_examples()
    if set(files_in(example.after)) - {"requirements.txt"} == {"main.py", "tf_legacy.py"}
]


def as_notebook(program):
    """The imports in one cell, and the rest in another."""
    body = ast.parse(program).body
    first = next(s for s in body if not isinstance(s, ast.Import | ast.ImportFrom | ast.Expr))
    start = min(node.lineno for node in [first, *getattr(first, "decorator_list", [])]) - 1
    lines = program.splitlines(keepends=True)
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": part}
        for part in (lines[:start], lines[start:])
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 2})


def as_program(notebook):
    return "\n".join("".join(cell["source"]) for cell in json.loads(notebook)["cells"])


@pytest.mark.tensorflow
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_the_notebook_gives_the_recorded_numbers(example, workspace, tensorflow):
    files = files_in(example.before)
    files["main.ipynb"] = as_notebook(files.pop("main.py").decode())
    workspace.write(files).fix(*["--unsafe"] * example.unsafe)
    assert workspace.report()["findings"] == []

    workspace.write({"main.py": as_program(workspace.read("main.ipynb")).encode()})
    lint = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", "main.py"]
    assert subprocess.run(lint, cwd=workspace.folder, check=False).returncode == 0
    assert fault(tensorflow("today"), workspace.folder, example) is None
