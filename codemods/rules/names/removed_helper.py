"""A small helper, such as `conv_utils.conv_output_length` or the MNIST reader, is gone.

Tutorials, and custom layers copied from Keras's own, lean on these. Nothing public takes their
place, so the fix puts an equivalent into the project's support module.
"""

import ast
from collections.abc import Iterator

from codemods.api.moves import stand_in
from codemods.domain.graphs.relocation import is_lost
from codemods.edits import code, replace
from codemods.project.guards import is_bypassed
from codemods.project.references import Reference, references
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of

rule = Rule("removed-helper", __doc__)


@rule.on_reference(when=stand_in)
def removed(reference: Reference) -> Iterator[Finding]:
    helper = stand_in(reference.name)
    if is_lost(reference) and not isinstance(reference.node, ast.alias):
        fix = Fix(replace(reference.node, code(f"$support.{helper}")))
        # In a branch that never runs today, it is the import that fails.
        is_import = is_bypassed(reference.node) and not is_bypassed(reference.via)
        if not is_import or is_lost_import(reference):
            is_here = module_of(reference.via) is module_of(reference.node)
            place = reference.via if is_import and is_here else reference.node
            yield Finding(place, f"{reference.name} is gone; use a copy of your own", fix)


def is_lost_import(use: Reference) -> bool:
    return any(r.node is use.via and r.missing for r in references(module_of(use.via)))
