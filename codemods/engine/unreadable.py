"""Files that cannot be read as Python 3, and the conversion of those that are Python 2."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from codemods.domain.division import divisions_that_may_change
from codemods.engine.diagnostic import Diagnostic, at_offset
from codemods.project.module import MARKER
from codemods.project.project import Module, Project
from codemods.rewrite.statements import comment_at_top
from codemods.sources import magics, python2
from codemods.sources.discovery import Tree
from codemods.sources.notebook import Notebook
from codemods.sources.source import Source, Unreadable

IS_PYTHON_2 = "this is Python 2, which today's TensorFlow does not run on; convert it to Python 3"
NOT_FOR_SURE = re.compile(r"\b(async|await)\b|(?m:(^|=)[ \t]*[%!?])")
"""What an older Python 3 took for a name, and IPython's own syntax."""
ASSUMPTION = "no str in the file holds bytes"


def unreadable_files(project: Project, tree: Tree) -> Iterator[Diagnostic]:
    for path, cause in tree.unopened.items():
        message = f"it cannot be opened: {cause}; check its permissions and links, or exclude it"
        yield Diagnostic(path, 1, 1, "unreadable-file", message, blocks_import=True)
    for path in sorted(tree.targets & project.sources.keys()):
        source, error = project.sources[path], project.syntax_error(path)
        faults = [error] if error else source.faults()
        found = [_diagnosis(source, fault, project) for fault in faults]
        if not found and python2.passes_for_python3(source):
            found = [at_offset(source, source.text.index(">>"), "python-2", IS_PYTHON_2)]
        if found and project.text(path) and as_python3(source):
            yield replace(
                found[0], rule="python-2", message=IS_PYTHON_2, fix="unsafe", assumes=ASSUMPTION
            )
        else:
            yield from found
            yield from _exported_magics(source, project)


def _exported_magics(source: Source, project: Project) -> Iterator[Diagnostic]:
    """A notebook saved as a script holds the code of its magics in strings."""
    text = project.text(source.path)
    if "get_ipython" not in text or not magics.LIBRARY.search(text):
        return
    module = project.module(source.path)
    if module is None:
        return
    for call in module.nodes(ast.Call):
        if getattr(call.func, "attr", None) not in ("run_cell_magic", "run_line_magic", "magic"):
            continue
        words = (str(word.value) for word in call.args if isinstance(word, ast.Constant))
        name, _, code = " ".join(words).lstrip("%").partition(" ")
        if magics.hides_code(name, code):
            message = f"the code in this call of %{name} was not checked; write it as plain Python"
            offset = source.offset(call.lineno, call.col_offset)
            yield at_offset(source, offset, "unreadable-file", message)


def _diagnosis(source: Source, fault: Unreadable, project: Project) -> Diagnostic:
    rule, message = "unreadable-file", str(fault)
    if not project.text(source.path):
        return Diagnostic(source.path, 1, 1, rule, message, blocks_import=True)
    line = min(fault.line, len(source.line_starts))
    offset = source.line_starts[line - 1] + min(fault.column - 1, len(source.line(line)))
    if isinstance(source, Notebook) and _never_ran(source, offset):
        cause = f"this cell does not parse, nor did it on the notebook's Python {source.python}"
        return at_offset(source, offset, rule, f"{cause}; mend it to have it checked", is_note=True)
    return at_offset(source, offset, rule, message, blocks_import=True)


def _never_ran(notebook: Notebook, offset: int) -> bool:
    """Python 3 has only gained syntax, but for two words that it came to reserve."""
    releases = [f"3.{minor}" for minor in range(sys.version_info.minor + 1)]
    if notebook.python not in releases or not notebook.cells:
        return False
    cell = notebook.cell_at(offset)
    is_syntax = "cannot parse" in str(cell.fault)
    return is_syntax and not NOT_FOR_SURE.search(cell.code)


@lru_cache(maxsize=1024)
def as_python3(source: Source, among_scripts: bool = False) -> Source | None:
    new = python2.converted(source, among_scripts)
    if new is None:
        return None
    module = Module(new, Project(new.path.parent, {new.path: new}))
    return (
        new.edited([comment_at_top(module, MARKER)]) if divisions_that_may_change(module) else new
    )
