"""The code rests on a part of TensorFlow 1 that has no counterpart, such as the boosted trees.

No edit can carry these over. Each file gets one finding for each such part, which lists the names
that it uses and says what takes their place.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from codemods.api.aliases import plain
from codemods.api.carried import carried
from codemods.api.moves import longest_match, rows, stand_in, successor
from codemods.domain.graphs.relocation import is_exported, references_through
from codemods.project.guards import is_bypassed
from codemods.project.project import Module
from codemods.project.references import Reference, references
from codemods.rule import Finding, Rule

rule = Rule("removed-library", __doc__)


@rule.on_module
def removed(module: Module) -> Iterator[Finding]:
    by_library = defaultdict(list)
    for reference in references(module):
        library = library_of(reference.name) if reference.missing else None
        if library and not is_bypassed(reference.node) and not is_only_a_name(reference):
            by_library[library].append(reference)
    for library, uses in by_library.items():
        named = [use for use in uses if not isinstance(use.node, ast.alias)] or uses
        inside = (plain(use.name).removeprefix(library).lstrip(".") for use in named)
        names = ", ".join(filter(None, dict.fromkeys(inside)))
        listing = f" (this file uses {names})" if names else ""
        message = f"{library} is gone{listing}; {rows('removed')[library]}"
        yield Finding(uses[0].node, message, covers=[use.node for use in uses])


@cache
def library_of(name: str) -> str | None:
    row = longest_match({library: library for library in rows("removed")}, name)
    return row[0] if row and not (successor(name) or carried(name) or stand_in(name)) else None


def is_only_a_name(reference: Reference) -> bool:
    """An import whose uses, if it has any, have all just moved."""
    node = reference.node
    if not isinstance(node, ast.alias) or node.name == "*" or is_exported(node):
        return False
    return not any(library_of(use.name) for use in references_through(node))
