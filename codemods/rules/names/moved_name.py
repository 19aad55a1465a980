"""A function, class or module now lives under another name.

The new name is the very same object, going by snapshots of the real APIs. A native name is
preferred to one under `compat.v1`. Imports from `tensorflow.python.keras` move too: parts of it
still import, but it is a copy of Keras 2, whose layers and models do not mix with today's.

Only reported: a name under `keras.src` in code that was written for Keras 3, where it may have
stood for something else.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_tensorflow
from codemods.api.moves import successor
from codemods.api.snapshot import private_modules
from codemods.domain.graphs.relocation import (
    import_target,
    is_caused_elsewhere,
    is_lost,
    mentions_of,
    references_through,
)
from codemods.edits import Edit, code, insert_after, replace, retarget_import
from codemods.project.era import era_of
from codemods.project.guards import is_bypassed
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule

rule = Rule("moved-name", __doc__, generic=True)

OTHER_KERAS = "belongs to a private copy of Keras 2"


@rule.on_reference(when=is_tensorflow)
def moved(reference: Reference) -> Iterator[Finding]:
    node, name = reference.node, reference.name
    if isinstance(node, ast.alias):
        if target := import_target(node):
            cause = "is gone" if reference.missing else OTHER_KERAS
            cause = cause if is_lost(reference) else "has lost names that this code uses"
            message = f"{name} {cause}; import {target}"
            fix = None if is_inside_keras3(reference) else Fix(retarget_import(node, target))
            yield Finding(node, message, fix, unless_covered=mentions_of(reference))
    elif is_lost(reference) and (new := successor(name)) and not is_caused_elsewhere(reference):
        message = f"{name} {'has moved' if reference.missing else OTHER_KERAS}; use {new}"
        fix = None if is_inside_keras3(reference) else Fix(respelling(reference, new))
        yield Finding(node, message, fix, unless_covered=mentions_of(reference))


def is_inside_keras3(reference: Reference) -> bool:
    """The snapshots know what a private name was in Keras 2, and not in an earlier Keras 3."""
    is_shared = ".".join(reference.name.split(".")[:3]) in private_modules()
    is_private = reference.name.startswith("keras.src.") and is_shared
    return is_private and era_of(reference.node).is_current


@rule.on_reference(when=is_tensorflow)
def kept_by_a_fallback(reference: Reference) -> Iterator[Finding]:
    """Code that does not run today is left alone, unless it alone keeps a failing import."""
    node = reference.node
    if not isinstance(node, ast.alias) or not reference.missing or import_target(node):
        return
    uses = references_through(node)
    if uses and all(is_bypassed(use.node) and successor(use.name) for use in uses):
        new = [successor(use.name) or "" for use in uses]
        fix = Fix(*map(respelling, uses, new))
        yield Finding(node, f"{reference.name} is gone; use {new[0]} in the fallback too", fix)


def respelling(reference: Reference, new: str) -> Edit:
    """A name that a star import no longer brings gets an import of its own."""
    node = reference.node
    if reference.via.name != "*" or not isinstance(node, ast.Name):
        return replace(node, code(f"${new}"))
    package, _, last = new.rpartition(".")
    statement = f"from {package} import {last}" if package else f"import {last}"
    return insert_after(
        reference.via, statement if last == node.id else f"{statement} as {node.id}"
    )
