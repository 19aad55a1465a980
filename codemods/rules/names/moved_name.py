"""A function, class or module now lives under another name.

The new name is the very same object, going by snapshots of the real APIs. A native name is
preferred to one under `compat.v1`.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.references import Reference
from codemods.analysis.relocation import import_target, is_caused_elsewhere, mentions_of
from codemods.api.moves import successor
from codemods.edits import code, replace, retarget_import
from codemods.rule import Finding, Fix, Rule

rule = Rule("moved-name", __doc__, generic=True)


@rule.on_reference()
def moved(reference: Reference) -> Iterator[Finding]:
    node, name = reference.node, reference.name
    if isinstance(node, ast.alias):
        if target := import_target(node):
            cause = "is gone" if reference.missing else "has lost names that this code uses"
            message = f"{name} {cause}; import {target}"
            fix = Fix(retarget_import(node, target))
            yield Finding(node, message, fix, unless_covered=mentions_of(reference))
    elif reference.missing and (new := successor(name)) and not is_caused_elsewhere(reference):
        fix = Fix(replace(node, code(f"${new}")))
        yield Finding(
            node, f"{name} has moved; use {new}", fix, unless_covered=mentions_of(reference)
        )
