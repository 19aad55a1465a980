"""A recurrent layer no longer takes its initial state among its inputs, or `constants` at all.

A cell's `state_size` and `output_size` must now be plain integers, and it takes one input. For
other cells, the fix steps them with a layer of its own.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.outputs import leaves, size
from codemods.edits import add_argument, code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.containers import contents
from codemods.infer.models.instances import LAYER, classes_of, is_instance
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.placement import is_pure
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import find_method, library_bases
from codemods.project.mentions import instantiations
from codemods.project.names import qualified, refers_to
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_given, last_name, statement_of, walk

rule = Rule("rnn-arguments", __doc__)

SIZES = ("state_size", "output_size")
RNN = "keras.layers.RNN"
NESTED_OPTIONS = {"cell", "return_sequences", "return_state", "go_backwards", "name", "dtype"}


@rule.on_application("keras.layers.RNN")
def applied(node: ast.Call) -> Iterator[Finding]:
    if not is_stock_rnn(node.func):
        return
    call = Call(node)
    if constants := call.argument("constants"):
        step = "pass them as further states, which the cell hands on unchanged"
        yield Finding(constants.written, f"a recurrent layer no longer takes constants; {step}")
    elif call.placed and may_be(node.args[0], Kind.TUPLE | Kind.DICT):
        if layers := calls_making(node.func, RNN):
            message = "a recurrent layer no longer takes several inputs; join them into one"
            yield Finding(node.args[0], message, as_nested(layers))
    elif call.placed and not call.argument("initial_state") and infer(node.args[0]).may(has_states):
        # For a cell of the project's own, the list may be its several inputs.
        if not calls_making(node.func, RNN):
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
    calls = (part for part in dict.fromkeys(parts) if isinstance(part, ast.Call))
    shapes = [call for call in calls if refers_to(call.func, "tensorflow.TensorShape")]
    if not (shapes and find_method(cls, "call")):
        return
    layers = layers_with(cls)
    if any("rnn_cell" in base for base in library_bases(cls)) or (
        layers and all(map(is_nested, layers))
    ):
        return
    is_flat = all(map(as_integer, shapes))
    for shape in shapes:
        step = "give its size as an integer, and reshape the state inside call"
        message = f"a cell's size can no longer be a TensorShape; {step}"
        yield Finding(shape, message, as_integer(shape) if is_flat else as_nested(layers))


def layers_with(cell: ast.ClassDef) -> list[Call]:
    """The recurrent layers that are given this cell."""
    given = (use for made in instantiations(cell) for use in uses(made))
    takers = filter(None, (as_call(call_given(use)) for use in given))
    return [taker for taker in takers if taker.calls(RNN) or is_nested(taker)]


def is_nested(layer: Call) -> bool:
    return support_name(layer.node.func) == "NestedRNN"


def as_nested(layers: list[Call]) -> Fix | None:
    stock = [layer for layer in layers if not is_nested(layer)]
    if not stock or any(layer.unpacks or not qualified(layer.node.func) for layer in stock):
        return None
    if any(layer.arguments.keys() - NESTED_OPTIONS for layer in stock):
        return None
    return Fix(*(replace(layer.node.func, code("$support.NestedRNN")) for layer in stock))


@rule.on_subclass(LAYER)
def numpy_size(cls: ast.ClassDef) -> Iterator[Finding]:
    for given in (a.value for a in walk(cls, ast.Assign) if last_name(a.targets[0]) in SIZES):
        if calls_making(given, "numpy.prod", "numpy.sum", "numpy.int32", "numpy.int64"):
            fix = Fix(replace(given, code("int({size})", size=given)))
            message = "a cell's size can no longer be one of NumPy's integers; convert it"
            yield Finding(given, message, None if may_be(given, Kind.SEQUENCE) else fix)


def as_integer(shape: ast.Call) -> Fix | None:
    """A shape that is made elsewhere may serve something else too."""
    match shape.args, statement_of(shape):
        case [ast.List([only]) | ast.Tuple([only])], ast.Assign([target]):
            if last_name(target) in SIZES and not isinstance(only, ast.Starred):
                return Fix(replace(shape, only))
    return None
