"""A recurrent layer no longer takes its initial state among its inputs, or `constants` at all.

A cell's `state_size` and `output_size` must now be plain integers.
"""

import ast
from collections.abc import Iterator

from codemods.edits import add_argument, code, replace
from codemods.infer.calls import Call, calls_making
from codemods.infer.models.instances import LAYER, classes_of, is_instance
from codemods.project.classes import find_method, library_bases
from codemods.project.names import qualified, refers_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name, walk

rule = Rule("rnn-arguments", __doc__)

SIZES = ("state_size", "output_size")


@rule.on_node(ast.Call)
def applied(node: ast.Call) -> Iterator[Finding]:
    constants = next((keyword for keyword in node.keywords if keyword.arg == "constants"), None)
    listed = node.args[0].elts if node.args and isinstance(node.args[0], ast.List) else []
    if not (constants or listed[1:]) or qualified(node.func) or not is_stock_rnn(node.func):
        return
    if constants:
        step = "pass them as further states, which the cell hands on unchanged"
        yield Finding(constants, f"a recurrent layer no longer takes constants; {step}")
    elif not Call(node).argument("initial_state") and not calls_making(
        node.func, "keras.layers.RNN"
    ):
        # For a cell of the project's own, the list may be its several inputs.
        states = add_argument(Call(node), "initial_state", code("[{states}]", states=listed[1:]))
        fix = None if walk(listed, ast.Starred) else Fix(replace(node.args[0], listed[0]), states)
        message = "a recurrent layer no longer takes states among its inputs; pass initial_state"
        yield Finding(node.args[0], message, fix)


def is_stock_rnn(layer: ast.expr) -> bool:
    """A subclass may have a `call` that still takes these."""
    if not is_instance(layer, "keras.layers.RNN"):
        return False
    return all(isinstance(cls, str) for cls in classes_of(layer))


@rule.on_subclass(LAYER)
def shaped_state(cls: ast.ClassDef) -> Iterator[Finding]:
    sizes = (a for a in walk(cls, ast.Assign) if last_name(a.targets[0]) in SIZES)
    for call in (call for size in sizes for call in walk(size.value, ast.Call)):
        is_keras_cell = find_method(cls, "call") and "rnn_cell" not in str(library_bases(cls))
        if refers_to(call.func, "tensorflow.TensorShape") and is_keras_cell:
            only = getattr(call.args[0], "elts", []) if call.args else []
            fix = Fix(replace(call, only[0])) if len(only) == 1 else None
            step = "give its size as an integer, and reshape the state inside call"
            yield Finding(call, f"a cell's size can no longer be a TensorShape; {step}", fix)
