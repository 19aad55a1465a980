"""TensorFlow 1's `LSTMCell` and its kin are not available with Keras 3.

A cell in `keras.layers.RNN` becomes `keras.layers.LSTM` where that is the same model: it has no
projection, peepholes or clips, and neither its weights nor its state go in or out. Keras orders the
gates and the state differently, so any other cell becomes a Keras 3 cell with the old layout, which
takes the old weights as they are. That also goes for `BasicLSTMCell`, `GRUCell` and `BasicRNNCell`.
`MultiRNNCell` becomes `StackedRNNCells`. Wrappers and subclasses of cells are reported.

A cell that is imported by name still loads, but Keras 3 neither trains nor saves its weights.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.cells import V1_CELL, V1_RUNNERS, reaches_keras
from codemods.domain.graphs.graph_mode import needs_graph
from codemods.domain.graphs.support_uses import V1_LAYER
from codemods.domain.keras.weight_layout import restores_checkpoints
from codemods.edits import Edit, drop_argument, rename, replace
from codemods.infer.calls import Call, as_call
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.uses import final_uses, uses
from codemods.project.classes import derives_from
from codemods.project.names import qualified
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule
from codemods.rules.keras.layers.lstm_cell.stock import as_stock_layer, has_value
from codemods.syntax.tree import call_of, enclosing, module_of, parent

rule = Rule("lstm-cell", __doc__)

V1 = "tensorflow.compat.v1.nn.rnn_cell"
SUCCESSORS = {
    "LSTMCell": "support.FusedLSTMCell",
    "BasicLSTMCell": "support.FusedBasicLSTMCell",
    "GRUCell": "support.FusedGRUCell",
    "BasicRNNCell": "support.FusedRNNCell",
    "MultiRNNCell": "keras.layers.StackedRNNCells",
}
WRAPPERS = {
    "DropoutWrapper": "use Dropout layers, which unlike it are off outside training",
    "ResidualWrapper": "write a Keras cell that adds the input to the inner cell's output",
    "DeviceWrapper": "pass the inner cell, and build the model under tf.device",
}


@rule.on_reference(*(f"{V1}.{name}" for name in [*SUCCESSORS, *WRAPPERS, "RNNCell"]))
def cell_in_keras(reference: Reference) -> Iterator[Finding]:
    node, kind = reference.node, reference.name.rpartition(".")[2]
    if isinstance(node, ast.alias) or not reaches_keras(node):
        return
    cause, cell = f"{kind} is not available with Keras 3", as_call(call_of(node))
    if isinstance(parent(node), ast.ClassDef):
        step = "derive from keras.layers.Layer, with state_size, build and call(inputs, states)"
        yield Finding(node, f"{cause}; {step}")
    elif kind not in SUCCESSORS:
        yield Finding(node, f"{cause}; {WRAPPERS.get(kind, 'use a Keras cell')}")
    elif cell and kind.endswith("LSTMCell") and (edits := as_stock_layer(cell)):
        yield Finding(node, f"{cause}; use keras.layers.LSTM, which is the same here", Fix(*edits))
    elif cell and (by_hand := obstacle(cell, kind)):
        yield Finding(node, f"{cause}; {by_hand}")
    else:
        is_stack = kind == "MultiRNNCell"
        edits = [replace(node, f"${SUCCESSORS[kind]}"), *(zero_states(cell) if cell else [])]
        if is_stack and cell and (flag := cell.argument("state_is_tuple")):
            edits.append(drop_argument(flag))
        step = "use StackedRNNCells" if is_stack else "use a cell with the old weights and state"
        yield Finding(node, f"{cause}; {step}", Fix(*edits, assumes=assumption(node, cell)))


@rule.on_reference(*(f"tensorflow.nn.RNNCell{name}" for name in WRAPPERS))
def wrapper_in_keras(reference: Reference) -> Iterator[Finding]:
    node, kind = reference.node, reference.name.rpartition(".")[2]
    if call_of(node) and reaches_keras(node):
        step = WRAPPERS[kind.removeprefix("RNNCell")]
        yield Finding(node, f"Keras 3 cannot run {kind}; {step}")


@rule.on_call(*(f"tensorflow.nn.{name}" for name in V1_RUNNERS))
def run_inside_a_layer(call: Call) -> Iterator[Finding]:
    cls = enclosing(call.node, ast.ClassDef)
    if cls is None or not derives_from(cls, LAYER) or derives_from(cls, V1_CELL, V1_LAYER):
        return
    cell = call.argument("cell", "cell_fw")
    if cell and is_instance(cell, V1_CELL) and not needs_graph(call.node):
        cause = "Keras 3 neither trains nor saves the weights of this cell"
        step = "run it with a keras.layers.RNN that the layer holds, and run tfmod again"
        yield Finding(cell, f"{cause}; {step}", silent=True)


@rule.on_reference(f"{V1}.LSTMStateTuple")
def state_for_keras(reference: Reference) -> Iterator[Finding]:
    call = call_of(reference.node)
    if call is None:
        return
    takers = map(parent, final_uses(call))
    layers = [parent(t) for t in takers if isinstance(t, ast.keyword) and t.arg == "initial_state"]
    if layers and not any(isinstance(c, ast.Call) and qualified(c.func) for c in layers):
        message = "LSTMStateTuple is not available with Keras 3; use another named tuple"
        yield Finding(reference.node, message, Fix(replace(reference.node, "$support.CellState")))


def obstacle(cell: Call, kind: str) -> str | None:
    """The step to take by hand, if today's cell cannot stand in for all that this one did."""
    if kind == "MultiRNNCell" and not has_value(cell, "state_is_tuple", (True,)):
        return "use StackedRNNCells, and split the joined state into one for each cell"
    if not all(has_value(cell, f"num_{part}_shards", (None, 1)) for part in ("unit", "proj")):
        return "Keras cannot shard a kernel, so drop the shards and join their weights"
    for member in members_used(cell):
        call = as_call(call_of(member))
        if member.attr.startswith("_"):
            return f"stop using its private {member.attr}, and run tfmod again"
        if member.attr == "zero_state" and not (call and has_plain_batch_size(call)):
            return "drop zero_state, as Keras starts from zeros by itself, and run tfmod again"
    return None


def assumption(node: ast.AST, cell: Call | None) -> str | None:
    if cell and not has_value(cell, "reuse", (None, False)):
        return "no two cells share their weights through reuse"
    if restores_checkpoints(module_of(node)):
        return "no checkpoint written by the old cell is restored, as its weights would be missed"
    return None


def members_used(cell: Call) -> list[ast.Attribute]:
    return [above for use in uses(cell.node) if isinstance(above := parent(use), ast.Attribute)]


def has_plain_batch_size(zero_state: Call) -> bool:
    size = zero_state.argument("batch_size", position=0)
    return size is not None and not is_symbolic(size)


def zero_states(cell: Call) -> Iterator[Edit]:
    for member in members_used(cell):
        if member.attr == "zero_state" and (call := as_call(call_of(member))):
            yield rename(member, "get_initial_state")
            yield from map(drop_argument, filter(None, [call.argument("dtype", position=1)]))
