"""`rnn_cell.LSTMCell` and the other cells raise as attributes, and `contrib.rnn` is gone.

`from tensorflow.compat.v1.nn.rnn_cell import LSTMCell` still gives the old class, with the old
variable names. Keras's cells lay out their weights differently, and fail in `dynamic_rnn`.
"""

import ast
from collections.abc import Iterator

from codemods.api.carried import CELLS, importable_cell
from codemods.domain.graphs.cells import reaches_keras
from codemods.domain.graphs.relocation import is_caused_elsewhere, mentions_of
from codemods.edits import code, replace, retarget_import
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule

rule = Rule("rnn-cell-import", __doc__)


@rule.on_reference(when=importable_cell)
def unreachable(reference: Reference) -> Iterator[Finding]:
    node = reference.node
    cell = importable_cell(reference.name) if reference.missing else None
    if cell is None or is_caused_elsewhere(reference):
        return
    if not any(map(reaches_keras, [node, *mentions_of(reference)])):
        edit = (
            retarget_import(node, cell)
            if isinstance(node, ast.alias)
            else replace(node, code(f"${cell}"))
        )
        yield Finding(node, f"{reference.name} is gone; import it from {CELLS}", Fix(edit))
