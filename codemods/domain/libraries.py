"""What takes the place of a library's name, where a file uses it."""

import ast
import re
from pathlib import Path

from codemods.api.libraries import failure, library_of, replacement, row_for
from codemods.domain.graphs.relocation import references_through
from codemods.domain.graphs.support_uses import is_from_tensorflow_2
from codemods.project.project import Module, Project
from codemods.project.queries import memoized, summary
from codemods.project.references import Reference, library_names, references
from codemods.sources.pins import Pin, pins_in
from codemods.syntax.tree import module_of, parent

KERAS_2 = re.compile(r"tf_keras\b|tensorflow_model_optimization\..*\.compat\.keras\b")


def replacement_for(reference: Reference) -> str | None:
    new, library = replacement(reference.name), library_of(reference.name)
    if new and (is_from_tensorflow_2(reference) or works_here(reference)):
        return None
    if new and library and library.moves_whole:
        home = module_of(reference.node)
        return new if _moves_whole(home.project, home.group, library.imports[0]) else None
    return new


def works_here(reference: Reference) -> bool:
    """Whether a part that usually fails has what it needs in this project."""
    if row_for("with_numpy_1", reference.name):
        files = module_of(reference.node).project.dependency_files()
        return any(holds_numpy_1(pin) for file in files for pin in pins_in(file))
    return _has_its_keras(reference)


def holds_numpy_1(pin: Pin) -> bool:
    """Today's TensorFlow takes only its last series."""
    allows_it = any(f"1.26.{patch}" in pin.versions for patch in range(5))
    return pin.package == "numpy" and allows_it and "2.0.0" not in pin.versions


def _has_its_keras(reference: Reference) -> bool:
    """Whether a part that needs Keras 2 is in a program that imports it as tf_keras."""
    if not row_for("with_tf_keras", reference.name):
        return False
    home = module_of(reference.node)
    near = (m for word in ("tf_keras", "keras") for m in home.project.mentioning(word, near=home))
    return any(KERAS_2.match(name) for module in near for name in library_names(module))


@summary
def _moves_whole(project: Project, group: frozenset[Path], top: str) -> bool:
    modules = project.modules_in(group)
    users = (m for m in modules if any(name.startswith(f"{top}.") for name in library_names(m)))
    names = [name for module in users for name in _used_from(module, top)]
    return any(map(failure, names)) and all(map(replacement, names))


@summary
def _used_from(module: Module, top: str) -> set[str]:
    uses = (r for r in references(module) if not isinstance(r.node, ast.alias))
    return {use.name for use in uses if use.name.startswith(f"{top}.")}


@memoized
def new_import_for(alias: ast.alias) -> str | None:
    """What an import should name instead, if that serves every use of it."""
    own = next((r for r in references(module_of(alias)) if r.node is alias), None)
    new = replacement_for(own) if own else None
    if own is None or new is None or (alias.name == "*" and new.startswith("support.")):
        return None
    if isinstance(parent(alias), ast.Import) and not alias.asname:
        # The uses spell the whole name, so each of them changes.
        return new if new.partition(".")[0] == own.name.partition(".")[0] else None
    uses = references_through(alias)
    agree = (replacement(use.name) == new + use.name.removeprefix(own.name) for use in uses)
    return new if all(agree) else None
