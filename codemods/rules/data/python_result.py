"""What Python code hands to a graph has no shape, not even a rank, and Keras 3 needs one.

That goes for `py_func`, `py_function` and `numpy_function`, and for `from_generator` without
shapes. As the value of a loss or metric it is only averaged, so the fix flattens it. In a dataset,
it is reported where a graph hands it to a layer. Plain `fit` and `predict` run without it.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.rank_needs import ANY, Carried, journey_of
from codemods.domain.graphs.tracing import KERAS_STEPS, Entry, entries_to
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.solver import search
from codemods.infer.uses import uses
from codemods.infer.values import Value, returned
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, module_of, parent, text_of

rule = Rule("python-result", __doc__)

PYTHON_OPS = ("tensorflow.py_func", "tensorflow.py_function", "tensorflow.numpy_function")


@rule.on_call(*PYTHON_OPS)
def of_a_function(call: Call) -> Iterator[Finding]:
    entries = entries_to(call.node)
    if any(entry.by == "tf.data" for entry in entries):
        held = held_as(call.argument("Tout", position=2))
        yield from in_dataset(call, held, "call set_shape on each result")
    elif any(is_score(call.node, entry) for entry in entries) and not is_given_a_shape(call.node):
        fix = Fix(replace(call, code("$tensorflow.reshape({call}, [-1])", call=call)))
        yield Finding(call, "Keras 3 cannot average a tensor of unknown rank; flatten it", fix)


@rule.on_call("tensorflow.data.Dataset.from_generator")
def of_a_generator(call: Call) -> Iterator[Finding]:
    if not call.argument("output_shapes", "output_signature", position=2) and not call.unpacks:
        held = held_as(call.argument("output_types", position=1))._replace(in_dataset=True)
        yield from in_dataset(call, held, "give an output_signature")


def held_as(types: Value | None) -> Carried:
    nodes = (found.node for found in infer(types)) if types else ()
    is_nested = any(isinstance(node, ast.Tuple | ast.List | ast.Dict) for node in nodes)
    return Carried((ANY,) * is_nested)


def in_dataset(call: Call, held: Carried, step: str) -> Iterator[Finding]:
    needing = (node for node, _ in journey_of(call.node, held).needs_sizes)
    for taker in (node for node in needing if isinstance(node, ast.Call)):
        if is_instance(taker.func, LAYER) or Call(taker).method in ("fit", "adapt"):
            place = f"{text_of(taker.func)} ({module_of(taker).path.name}:{taker.lineno})"
            yield Finding(call, f"in a graph this gives no shape, which {place} needs; {step}")
            return


def is_given_a_shape(result: ast.Call) -> bool:
    members = (parent(use) for use in uses(result))
    return any(getattr(m, "attr", None) == "set_shape" and call_of(m) for m in members if m)


def is_score(result: ast.Call, entry: Entry) -> bool:
    """Whether a loss or metric returns this, with nothing on the way that gives it a shape."""
    if entry.by != "Keras" or getattr(entry.function, "name", "") in KERAS_STEPS:
        return False
    found = (f for value in returned(entry.function) for f in search(Value(value), operands))
    return any(value.node is result for value in found)


def operands(value: Value) -> list[Value]:
    """Only arithmetic with a number, since flattening would change how a tensor broadcasts."""
    match value.node:
        case ast.BinOp(ast.Constant(), _, inner) | ast.BinOp(inner, _, ast.Constant()):
            return [value.at(inner)]
        case ast.UnaryOp(_, inner):
            return [value.at(inner)]
        case ast.Call(ast.Attribute(attr="cast"), [inner, *_]):
            return [value.at(inner)]
    return []
