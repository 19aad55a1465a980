"""Support code for a notebook that stands alone goes into a cell, so that it stays one file.

A cell shares its globals with the user's code, so the names get a prefix there.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from codemods.api.carried import name_in_cell
from codemods.project.import_roots import imported_through_path
from codemods.project.layout import LITERAL_PATH_EDIT
from codemods.project.project import Module
from codemods.project.support_code.library import defined_by, library, needed
from codemods.project.support_code.marks import has_support_header
from codemods.rewrite.spelling import Spelling
from codemods.rewrite.untyped import edited, untyped
from codemods.sources.notebook import Notebook
from codemods.sources.source import Splice
from codemods.support import HEADER, MODULE_NAME, MODULE_NAMES
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import scope_of, span

MOVES = re.compile(r"(?m)\bchdir\b|\bsys\.path\b|^\s*(%?cd\s|[!%].*\b(clone|wget|curl|unzip|cp)\b)")
"""What may bring the project's files within reach only once the notebook is running."""
HOSTED = re.compile(rb'"(colab|kaggle)"\s*:|google\.colab|colab\.research\.google')
NO_NAME_OF_ITS_OWN = re.compile(
    r"class \w+\((keras\.(callbacks|optimizers|utils)\.|EpochsOf|Periodic)"
)


def has_support_in_cell(module: Module) -> bool:
    """A notebook shares the support module of a folder that files import from, if it runs there."""
    if not isinstance(module.source, Notebook):
        return False
    cells = [cell.code for cell in module.source.cells]
    is_hosted = HOSTED.search(module.source.data) is not None
    if reaches := bool(imported_through_path(module)) and not is_hosted:
        cells = [LITERAL_PATH_EDIT.sub("", code) for code in cells]
    if any(has_support_header(code) or MOVES.search(code) for code in cells):
        return True
    if reaches:
        return False
    project, folder = module.project, module.path.parent
    beside = [module.path] if is_hosted else [p for p in project.sources if p.parent == folder]
    imported = (file for path in beside for file in project.imports[path])
    return not any(
        folder in file.parents and not MODULE_NAMES.fullmatch(file.stem) for file in imported
    )


def _local(name: str) -> str:
    return f"_{name}" if library()[name].is_import else name_in_cell(name)


def spell_in_cell(name: str, module: Module) -> tuple[Spelling, Path]:
    first, dot, rest = name.partition(".")
    return Spelling(_local(first) + dot + rest), module.path


def with_support_cell(notebook: Notebook, names: Iterable[str]) -> Notebook:
    """The notebook with these names defined ahead of its first use of TensorFlow's functions."""
    cell = next((cell for cell in notebook.cells if has_support_header(cell.code)), None)
    defined = {n for s in ast.parse(cell.python if cell else "").body for n in defined_by(s)}
    new = needed(names, {name for name in library() if _local(name) in defined})
    imports = [
        re.sub(r"( as \w+)?$", f" as _{n}", d.text, count=1) for n, d in new.items() if d.is_import
    ]
    blocks = [
        "\n".join(sorted(imports)),
        *(edited(untyped(d.text), _prefixes) for d in new.values() if not d.is_import),
    ]
    code = "\n\n\n".join(filter(None, blocks))
    if cell:
        end = cell.start + len(cell.code.rstrip())
        return notebook.edited([Splice(end, end, f"\n\n\n{code}" if code else "")])
    used = re.compile("|".join(rf"\b{_local(name)}\b" for name in new))
    first_use = next(i for i, cell in enumerate(notebook.cells) if used.search(cell.python))
    loads = re.compile(r"(?m)^(import|from) +(tensorflow|keras)\b")
    imported = (i + 1 for i, cell in enumerate(notebook.cells) if loads.search(cell.python))
    before = notebook.cells[min(first_use, next(imported, first_use))]
    return notebook.with_cell(f"{HEADER}\n\n{code}", before)


def _prefixes(module: Module) -> Iterator[Splice]:
    for node in module.nodes(ast.Name):
        is_global = all(scope_of(binding) is module.scope for binding in definitions(node))
        is_local_target = isinstance(node.ctx, ast.Store) and scope_of(node) is not module.scope
        if node.id in library() and is_global and not is_local_target:
            yield Splice(*span(node), _local(node.id))
    text = module.source.text
    head = re.search(r"(?m)^(def|class) (\w+)", text)
    if head is None or (name := head[2]) == _local(name):
        return
    yield Splice(*head.span(2), _local(name))
    # Saved models get the plain name, so that scripts and notebooks can load each other's.
    if package := re.search(f'serializable\\("{MODULE_NAME}"', text):
        yield Splice(package.end(), package.end(), f', "{name}"')
    # Layers and their variables are named after their class, and logs after a metric's function.
    is_named = head[1] == "class" or "(y_true" in text
    if is_named and not name.startswith("_") and not NO_NAME_OF_ITS_OWN.search(text):
        yield Splice(len(text), len(text), f'\n\n\n{_local(name)}.__name__ = "{name}"')
