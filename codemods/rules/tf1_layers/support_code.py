"""`tf.layers`, slim, `HParams` and their kin are gone, even from `compat.v1`.

Keras's layers are no substitute in a graph: they ignore `reuse`, name their variables differently,
and add nothing to `UPDATE_OPS` or the regularization losses. The fix copies equivalents into the
project's `tf_legacy.py`, so old checkpoints still restore. See `docs/tensorflow-1.md`.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.cells import reaches_keras
from codemods.analysis.references import Reference, references
from codemods.analysis.relocation import is_caused_elsewhere, mentions_of
from codemods.analysis.support_uses import is_beside_keras
from codemods.analysis.tree import module_of
from codemods.api.carried import carried
from codemods.edits import code, replace, retarget_import
from codemods.rule import Finding, Fix, Rule

rule = Rule("support-code", __doc__)


@rule.on_reference()
def gone(reference: Reference) -> Iterator[Finding]:
    node, name = reference.node, carried(reference.name)
    if name is None or not reference.missing or is_caused_elsewhere(reference):
        return
    mentions = {node, *mentions_of(reference)}
    modules = {module_of(mention) for mention in mentions}
    found = (r for module in modules for r in references(module) if r.node in mentions)
    if any(is_beside_keras(use) or reaches_keras(use.node) for use in found):
        return
    if isinstance(node, ast.alias):
        edit = retarget_import(node, f"support.{name}")
    else:
        edit = replace(node, code(f"$support.{name}"))
    yield Finding(node, f"{reference.name} is gone; use {name} from tf_legacy.py", Fix(edit))
