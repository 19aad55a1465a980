"""A small helper, such as `conv_utils.conv_output_length` or the MNIST reader, is gone.

Tutorials, and custom layers copied from Keras's own, lean on these. Nothing public takes their
place, so the fix puts an equivalent into the project's support module.
"""

import ast
from collections.abc import Iterator

from codemods.api.moves import stand_in
from codemods.domain.graphs.relocation import is_lost
from codemods.edits import code, replace
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule

rule = Rule("removed-helper", __doc__)


@rule.on_reference(when=stand_in)
def removed(reference: Reference) -> Iterator[Finding]:
    helper = stand_in(reference.name)
    if is_lost(reference) and not isinstance(reference.node, ast.alias):
        fix = Fix(replace(reference.node, code(f"$support.{helper}")))
        yield Finding(reference.node, f"{reference.name} is gone; use a copy of your own", fix)
