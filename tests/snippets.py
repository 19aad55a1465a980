"""Small projects in memory, for tests of the analysis and of the edits."""

import ast
from pathlib import Path

from workspace import source

from codemods.project.project import Project
from codemods.sources.source import Source
from codemods.syntax.tree import dotted, walk

ROOT = Path("/project").absolute()


def module_from(files):
    """The main.py of a project given as one program, or as a dict of files."""
    files = files if isinstance(files, dict) else {"main.py": files}
    sources = [Source(ROOT / name, source(text).encode()) for name, text in files.items()]
    return Project(ROOT, {s.path: s for s in sources}).module(ROOT / "main.py")


def call_to(name, module):
    return next(call for call in walk(module.tree, ast.Call) if dotted(call.func) == name)


def probed(files):
    """The argument of the `probe(...)` call in main.py."""
    return call_to("probe", module_from(files)).args[0]
