"""An RNN now passes only `batch_size` to its cell's `get_initial_state`, and its own takes it."""

import ast
from collections.abc import Iterator

from codemods.api.signature import Signature
from codemods.edits import Text, code, insert_before, name_argument, replace
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER
from codemods.infer.models.kinds import Kind, must_be
from codemods.project.classes import find_method, library_bases, own_method
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import dotted, parent, scope_of, walk

rule = Rule("cell-initial-state", __doc__)

CELLS = ("SimpleRNNCell", "GRUCell", "LSTMCell", "StackedRNNCells")
CAUSE = "an RNN now passes only batch_size to get_initial_state"


@rule.on_subclass(LAYER)
def override(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "get_initial_state")
    if method is None or era_of(cls).is_current or is_tf1_cell(cls):
        return
    parameters = {parameter.arg: parameter for parameter in method.args.args[1:]}
    if "batch_size" not in parameters:
        return
    defaults = Signature.of(method.args).defaults
    if {"inputs", "dtype"} & parameters.keys() - defaults.keys():
        required = [p for name, p in parameters.items() if name not in defaults]
        fix = Fix(*(replace(p, code("{p}=None", p=p)) for p in required))
        yield Finding(method, f"{CAUSE}; give the other parameters a default", fix)
    if (dtype := parameters.get("dtype")) and is_needed(dtype):
        first = method.body[ast.get_docstring(method) is not None]
        line = code(f"dtype = dtype or {method.args.args[0].arg}.compute_dtype")
        yield Finding(
            dtype, f"{CAUSE}; fall back on compute_dtype", Fix(insert_before(first, line))
        )
    if (inputs := parameters.get("inputs")) and is_needed(inputs):
        yield Finding(inputs, f"{CAUSE}; build the state from batch_size, or pass initial_state")


@rule.on_method("keras.layers.RNN.get_initial_state")
def asked_with_inputs(call: Call) -> Iterator[Finding]:
    inputs = call.argument("inputs", position=0)
    if inputs is None or not (era_of(call.node).is_legacy or inputs.keyword or is_input(inputs)):
        return
    size = code("$keras.ops.shape({inputs})[0]", inputs=inputs)
    fix = Fix(name_argument(inputs, "batch_size"), replace(inputs, size))
    message = "get_initial_state now takes the batch size, not the inputs; pass that"
    yield Finding(inputs, message, fix, [inputs.written])


@rule.on_method(*(f"keras.layers.{cell}.get_initial_state" for cell in CELLS))
def asked_of_a_cell(call: Call) -> Iterator[Finding]:
    inputs, size = call.argument("inputs"), call.argument("batch_size")
    if inputs and not inputs.keyword and len(call.written) == 1 and not era_of(call.node).is_legacy:
        return  # Today's batch size.
    if (inputs or call.argument("dtype")) and not call.unpacks:
        whole = code("{method}(batch_size={n})", method=call.node.func, n=batch_size(inputs, size))
        message = "a cell's get_initial_state now takes only batch_size; pass that"
        covers = [given.written for given in call.written]
        yield Finding(call, message, Fix(replace(call, whole)), covers)


def batch_size(inputs: Argument | None, size: Argument | None) -> Text:
    """Keras 2 took it from the inputs, unless those were None."""
    if inputs is None or constant(inputs) is None:
        return size or "None"
    if size is None or constant(size) is None or must_be(inputs, Kind.TENSOR | Kind.ARRAY):
        return code("$keras.ops.shape({x})[0]", x=inputs)
    return code("{size} if {x} is None else $keras.ops.shape({x})[0]", size=size, x=inputs)


def is_input(given: Argument) -> bool:
    """Whether the same variable is also what the layer is called on."""
    calls = walk(scope_of(given.node).node, ast.Call)
    own = (
        c
        for c in calls
        if given.call.receiver and dotted(c.func) == dotted(given.call.receiver.node)
    )
    return any(ast.dump(first) == ast.dump(given.node) for call in own for first in call.args[:1])


def is_tf1_cell(cls: ast.ClassDef) -> bool:
    return any("rnn_cell" in base or ".contrib." in base for base in library_bases(cls))


def is_needed(parameter: ast.arg) -> bool:
    """Whether the method reads the parameter without ever asking if it was given."""
    reads = reads_of(parameter)
    tests = ast.Compare | ast.BoolOp | ast.UnaryOp | ast.If | ast.IfExp
    return bool(reads) and not any(isinstance(parent(read), tests) for read in reads)


@rule.on_subclass("keras.layers.AbstractRNNCell")
def inherited(cls: ast.ClassDef) -> Iterator[Finding]:
    for node in walk(cls, ast.Attribute):
        if node.attr != "get_initial_state":
            continue
        is_from_super = isinstance(node.value, ast.Call) and dotted(node.value.func) == "super"
        if is_from_super or (dotted(node.value) == "self" and not find_method(cls, node.attr)):
            step = "make the zero state from state_size, and derive from keras.layers.Layer"
            message = f"AbstractRNNCell is gone, and its get_initial_state with it; {step}"
            yield Finding(node, message, covers=cls.bases)
