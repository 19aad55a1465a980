"""The proof that every reader of a file's name is known.

Each test lists what is allowed, so a use that nobody thought of fails the proof.
"""

import ast
import re

from codemods.domain.keras.saving import Access, accesses, reads_what_this_run_wrote
from codemods.infer import infer
from codemods.project.mentions import mentions
from codemods.project.project import Module, Project
from codemods.project.queries import query
from codemods.project.support_code.copies import is_support
from codemods.sources.notebook import Notebook
from codemods.sources.saved_models import may_mention, words_in
from codemods.syntax.tree import (
    call_given,
    dotted,
    module_of,
    parent,
)

PLAIN_NAME = re.compile(r"(\./)?\w[\w.-]*(/\w[\w.-]*)*/?")
"""Relative, inside the project, and with no field to fill in."""
PARTS = {"checkpoint", "index", "pb", "variables"}
"""Words in the names of the files that make up a checkpoint or a SavedModel."""
LISTINGS = ("listdir", "scandir", "walk", "iterdir", "latest_checkpoint", "get_checkpoint_state")
"""These find a file without a word of its name."""


def literals_if_all_known(family: list[Access]) -> list[ast.Constant] | None:
    """The literals that spell the file, if these calls are all that can know its name."""
    project, paths = module_of(family[0].call.node).project, {a.path.node for a in family}
    found = dict.fromkeys(origin.node for access in family for origin in infer(access.path))
    literals = [node for node in found if isinstance(node, ast.Constant)]
    if len(literals) < len(found) or not all(_serves_only(one, paths) for one in literals):
        return None
    # A file that the project does not read is written for somebody else.
    readers = [access for access in family if not access.writes]
    writers = [access for access in family if access.writes]
    if not readers or not all(reads_what_this_run_wrote(one, writers) for one in readers):
        return None
    if any(access.is_open for access in accesses(project)):
        return None
    words = {word for literal in literals for word in words_in(str(literal.value))}
    words |= set() if all(access.wrote_hdf5 for access in family) else PARTS
    return None if _may_be_spelt_elsewhere(project, frozenset(words)) else literals


def _serves_only(literal: ast.Constant, paths: set[ast.AST]) -> bool:
    if not isinstance(literal.value, str) or not PLAIN_NAME.fullmatch(literal.value):
        return False
    match parent(literal):
        case ast.Assign([ast.Name() as variable]):
            return all(use in paths or _is_printed(use) for use in mentions(variable))
    return literal in paths


def _is_printed(node: ast.AST) -> bool:
    call = call_given(node)
    return call is not None and dotted(call.func) == "print"


@query
def _may_be_spelt_elsewhere(project: Project, words: frozenset[str]) -> bool:
    if may_mention(project.on_disk(), project.sources, set(words)):
        return True
    for module in map(project.module, project.sources):
        if module is None or _lists_files(module) or not words.isdisjoint(_words(module)):
            return True
    return False


@query
def _lists_files(module: Module) -> bool:
    if any(module.attributes(name) or module.reads(name) for name in LISTINGS):
        return True
    return any(re.search(r"^\S*[*?]\S*$|[/\s]\*|\*\.", text) for text in _texts(module))


@query
def _words(module: Module) -> set[str]:
    return {word for text in _texts(module) for word in words_in(text)}


def _texts(module: Module) -> list[str]:
    """Its strings and shell lines, but for docstrings and the paths of known calls."""
    known = _known_literals(module.project)
    texts = [
        node.value if isinstance(node.value, str) else node.value.decode("latin-1")
        for node in module.nodes(ast.Constant)
        if isinstance(node.value, str | bytes) and not is_support(node)
        if not isinstance(parent(node), ast.Expr) and node not in known
    ]
    if isinstance(module.source, Notebook):
        for cell in module.source.cells:
            texts += set(cell.code.splitlines()) - set(cell.python.splitlines())
    return texts


@query
def _known_literals(project: Project) -> set[ast.Constant]:
    paths = {access.path.node for access in accesses(project)}
    found = (origin.node for path in paths for origin in infer(path))
    return {node for node in found if isinstance(node, ast.Constant) and _serves_only(node, paths)}
