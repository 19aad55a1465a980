"""Where imports of moved names should point, and which mention of a missing name is its cause."""

import ast
from pathlib import Path

from codemods.api.aliases import KERAS, LIBRARIES, V1, is_module, is_tensorflow
from codemods.api.moves import advice, is_other_keras, stand_in, successor
from codemods.api.snapshot import TODAY
from codemods.project.guards import is_bypassed
from codemods.project.names import aliased, exported_names, externals, global_meanings, meanings
from codemods.project.project import Module, Project
from codemods.project.queries import memoized, query, summary
from codemods.project.references import Reference, references
from codemods.syntax.reaching import reads_of
from codemods.syntax.scopes import bound_name
from codemods.syntax.tree import module_of, parent, scope_of


def is_lost(reference: Reference) -> bool:
    """Whether today lacks the name, or has it only in the private copy of Keras 2."""
    return bool(reference.missing) or is_other_keras(reference.name)


@memoized
def references_through(alias: ast.alias) -> list[Reference]:
    """The expressions, in any file, that reach a library through this import."""
    home = module_of(alias)
    others = filter(None, map(home.project.module, _borrowers(home)))
    found = (reference for module in [home, *others] for reference in references(module))
    return [r for r in found if r.via is alias and r.node is not alias]


@summary
def _borrowers(module: Module) -> list[Path]:
    return _borrowers_in(module.project, module.group).get(module.path, [])


@query
def _borrowers_in(project: Project, group: frozenset[Path]) -> dict[Path, list[Path]]:
    found: dict[Path, list[Path]] = {}
    for module in project.modules_in(group):
        for lender in _lenders(module):
            found.setdefault(lender, []).append(module.path)
    return found


@summary
def _lenders(module: Module) -> set[Path]:
    """The other files through whose imports this one reaches a library."""
    return {module_of(reference.via).path for reference in references(module)} - {module.path}


def mentions_of(reference: Reference) -> list[ast.AST]:
    """The uses that rest on an import, or on the right side of `slim = tf.contrib.slim`."""
    if isinstance(reference.node, ast.alias):
        return [use.node for use in references_through(reference.node)]
    statement = parent(reference.node)
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    reads = {read for target in targets if aliased(target) for read in reads_of(target)}
    names, home = {getattr(t, "id", None) for t in targets if aliased(t)}, module_of(reference.node)
    found = references_through(reference.via) if names else []
    return [
        use.node
        for use in found
        if root_of(use.node) in reads
        or (module_of(use.node) is not home and getattr(root_of(use.node), "id", "") in names)
    ]


def is_exported(binding: ast.alias | ast.Name) -> bool:
    """Whether code outside the file may rely on this import or alias."""
    home = module_of(binding)
    local = bound_name(binding) if isinstance(binding, ast.alias) else binding.id
    if scope_of(binding) is not home.scope:
        return False
    if home.path.name == "__init__.py" or local in (exported_names(home) or ()):
        return True
    if local == "*":
        return False
    own, importers = set(global_meanings(home, local)), home.project.importers_of(home.path)
    named = home.project.mentioning(local, near=home) if importers else []
    others = (module for module in named if module.path in importers)
    return any(
        own.intersection(meanings(node))
        for module in others
        if module is not home
        for node in [*module.nodes(ast.alias), *module.reads(local)[:1], *module.attributes(local)]
    )


def root_of(node: ast.AST) -> ast.AST:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node


@memoized
def import_target(alias: ast.alias) -> str | None:
    """What an import should name instead, so that the names reached through it exist today."""
    own = next((r for r in references(module_of(alias)) if r.node is alias), None)
    if own is None or not is_tensorflow(own.name) or own.name in (*LIBRARIES, V1):
        return None
    if isinstance(parent(alias), ast.Import) and not alias.asname:
        return own.name.partition(".")[0] if is_lost(own) else None
    if not is_module(own.name) and is_lost(own) and (moved := successor(own.name)):
        if not is_module(moved):
            return moved
    if own.name.startswith("tensorflow.contrib") and not successor(own.name):
        return None  # What it held has gone to many places, so each use moves by itself.
    uses = references_through(alias)
    if not is_lost(own):  # What is missing in a branch for Theano may stay missing.
        uses = [use for use in uses if not (use.missing and is_bypassed(use.node))]
    if any(map(_works_only_here, uses)):
        return None
    wanted = {
        use.name.removeprefix(own.name): new
        for use in uses
        if (new := successor(use.name) if is_lost(own) or is_lost(use) else use.name)
    }
    if not is_lost(own) and not any(is_lost(use) and successor(use.name) for use in uses):
        return None
    candidates = [new.removesuffix(rest) for rest, new in wanted.items() if new.endswith(rest)]
    for candidate in dict.fromkeys([*filter(None, [successor(own.name)]), *candidates]):
        is_other_namespace = ".compat.v1" in candidate and not own.missing
        if candidate != own.name and not is_other_namespace and _serves(candidate, wanted, alias):
            return candidate
    return None


def _works_only_here(use: Reference) -> bool:
    """Whether a use runs today, and would not once its import had moved."""
    is_private = use.name.startswith("tensorflow.python.keras.") and not use.missing
    is_handled = successor(use.name) or stand_in(use.name) or advice(use.name)
    return is_private and not is_handled and not is_module(use.name)


def _serves(module: str, wanted: dict[str, str], alias: ast.alias) -> bool:
    symbol = TODAY.get(module)
    holder = symbol if alias.name == "*" else TODAY.get(module.rpartition(".")[0] or module)
    is_importable = symbol is not None and holder is not None and holder.kind == "module"
    is_keras = KERAS.match(module) and alias.name != "*"
    same = (
        (TODAY.has(module + rest) and TODAY.get(module + rest) is TODAY.get(new))
        # A name that has left Keras altogether is respelt in the next round.
        or (is_keras and not KERAS.match(new) and successor(module + rest) == new)
        for rest, new in wanted.items()
    )
    return is_importable and all(same)


def is_caused_elsewhere(reference: Reference) -> bool:
    """Whether a missing name only follows from an import or alias, which is where to report it."""
    if isinstance(reference.node, ast.alias):
        return False
    root = next(iter(externals(root_of(reference.node))), None)
    if import_target(reference.via) and successor(reference.name):
        return True
    if root is None or not (
        TODAY.missing_part(root.name, root.imported) or is_other_keras(root.name)
    ):
        return False
    is_alias = root.name != root.imported and reference.via.name != "*"
    if is_alias and successor(root.name):
        return True
    is_namespace = is_module(root.name) or (
        root.name != reference.name and not successor(root.name)
    )
    return reference.via.name != "*" and (root.name == reference.name or not is_namespace)
