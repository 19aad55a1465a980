"""A recurrent layer no longer takes its initial state among its inputs, or `constants` at all.

A cell's `state_size` and `output_size` must now be plain integers.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.outputs import leaves, size
from codemods.edits import add_argument, code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, calls_making
from codemods.infer.containers import contents
from codemods.infer.models.instances import LAYER, classes_of, is_instance
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.classes import find_method, library_bases
from codemods.project.names import refers_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name, statement_of, walk

rule = Rule("rnn-arguments", __doc__)

SIZES = ("state_size", "output_size")


@rule.on_application("keras.layers.RNN")
def applied(node: ast.Call) -> Iterator[Finding]:
    if not is_stock_rnn(node.func):
        return
    call = Call(node)
    if constants := call.argument("constants"):
        step = "pass them as further states, which the cell hands on unchanged"
        yield Finding(constants.written, f"a recurrent layer no longer takes constants; {step}")
    elif call.placed and not call.argument("initial_state") and infer(node.args[0]).may(has_states):
        # For a cell of the project's own, the list may be its several inputs.
        if not calls_making(node.func, "keras.layers.RNN"):
            cause = "a recurrent layer no longer takes states among its inputs"
            yield Finding(node.args[0], f"{cause}; pass initial_state", taken_apart(call))


def has_states(inputs: Value) -> bool:
    held = contents(inputs)
    return held is not None and held.kind is list and len(held.entries) > 1


def taken_apart(call: Call) -> Fix | None:
    match given := call.node.args[0]:
        case ast.List([first, *others]) if not walk(given, ast.Starred):
            inputs, states = code("{first}", first=first), code("[{others}]", others=others)
        case _ if is_pure(given) and must_be(given, Kind.LIST) and (size(Value(given)) or 0) > 1:
            inputs, states = code("{all}[0]", all=given), code("{all}[1:]", all=given)
        case _:
            return None
    return Fix(replace(given, inputs), add_argument(call, "initial_state", states))


def is_stock_rnn(layer: ast.expr) -> bool:
    """A subclass may have a `call` that still takes these."""
    if not is_instance(layer, "keras.layers.RNN"):
        return False
    return all(isinstance(cls, str) for cls in classes_of(layer))


@rule.on_subclass(LAYER)
def shaped_state(cls: ast.ClassDef) -> Iterator[Finding]:
    sizes = [a.value for a in walk(cls, ast.Assign) if last_name(a.targets[0]) in SIZES]
    parts = [*walk(sizes, ast.Call), *(leaf.node for one in sizes for leaf in leaves(Value(one)))]
    for call in dict.fromkeys(parts):
        if not isinstance(call, ast.Call) or not refers_to(call.func, "tensorflow.TensorShape"):
            continue
        if find_method(cls, "call") and not any("rnn_cell" in base for base in library_bases(cls)):
            step = "give its size as an integer, and reshape the state inside call"
            message = f"a cell's size can no longer be a TensorShape; {step}"
            yield Finding(call, message, as_integer(call))


def as_integer(shape: ast.Call) -> Fix | None:
    """A shape that is made elsewhere may serve something else too."""
    match shape.args, statement_of(shape):
        case [ast.List([only]) | ast.Tuple([only])], ast.Assign([target]):
            if last_name(target) in SIZES and not isinstance(only, ast.Starred):
                return Fix(replace(shape, only))
    return None
