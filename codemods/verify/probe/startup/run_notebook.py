"""Runs a notebook's code cells in IPython, with no kernel and no Jupyter.

run_notebook.py NOTEBOOK [FOLDER]     FOLDER holds IPython, for an environment that has none
"""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
import traceback
from typing import Any

sys.path += sys.argv[2:]

from IPython.core.compilerop import CachingCompiler
from IPython.core.inputtransformer2 import leading_empty_lines
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

INSTALLING = re.compile(r"\b(pip[\d.]*|conda|mamba|apt|apt-get)\b.*\b(un)?install\b")
IGNORED_MAGICS = ("pip", "conda", "matplotlib", "tensorflow_version", "tensorboard")
"""They would change the environment under test, or need a screen or Colab."""


class Compiler(CachingCompiler):
    label = ""

    def get_code_name(self, *_: Any) -> str:
        return self.label


class Shell(InteractiveShell):
    def system(self, command: str) -> None:
        if not INSTALLING.search(command):
            self.system_raw(command)

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Python's own form, which tfmod reads."""
        traceback.print_exc()

    showsyntaxerror = showtraceback


def cells_of(path: str) -> list[dict[str, Any]]:
    with open(path, encoding="utf-8-sig") as file:
        notebook = json.load(file)
    return [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]


def run(path: str, profile: str) -> int:
    os.chdir(os.path.dirname(path))
    sys.argv, sys.path[0] = [path], os.getcwd()
    shell = Shell.instance(
        config=Config(HistoryManager={"enabled": False}),
        compiler_class=Compiler,
        ast_node_interactivity="none",
        ipython_dir=profile,
    )
    # Lines keep the numbers that they have in the cell.
    shell.input_transformer_manager.cleanup_transforms.remove(leading_empty_lines)
    for name in IGNORED_MAGICS:
        shell.register_magic_function(lambda _: None, "line", name)
    for number, cell in enumerate(cells_of(path), 1):
        if cell["cell_type"] == "code":
            code = "".join(cell.get("source", cell.get("input", "")))
            shell.compile.label = f"{path}#cell{number}"
            result = shell.run_cell(code.lstrip() if code.lstrip().startswith("%%") else code)
            may_fail = "raises-exception" in cell.get("metadata", {}).get("tags", ())
            if not (result.success or may_fail):
                return 1
    return 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(run(os.path.abspath(sys.argv[1]), folder))
