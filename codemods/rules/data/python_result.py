"""What Python code hands to a graph has no shape, not even a rank, and Keras 3 needs one.

That goes for `py_func`, `py_function` and `numpy_function`, and for `from_generator` without
shapes. As the value of a loss or metric it is only averaged, so the fix flattens it. In a dataset,
it is reported where a graph hands it to a layer. Plain `fit` and `predict` run without it.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.rank_needs import ELEMENT, rank_needs
from codemods.domain.data.shapes import Path, with_same_shape
from codemods.domain.graphs.tracing import KERAS_STEPS, Entry, entries_to
from codemods.domain.keras.model_calls import calls_named
from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constants
from codemods.infer.keys import ANY
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.uses import uses
from codemods.infer.values import Value, returned
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, module_of, parent, text_of, where

rule = Rule("python-result", __doc__)

PYTHON_OPS = ("tensorflow.py_func", "tensorflow.py_function", "tensorflow.numpy_function")


@rule.on_call(*PYTHON_OPS)
def of_a_function(call: Call) -> Iterator[Finding]:
    path = path_in(call.argument("Tout", position=2))
    in_layer = list(in_dataset(call, path, "call set_shape on each result"))
    is_compiled = bool(calls_named(module_of(call.node), "compile"))
    entries = entries_to(call.node) if in_layer or is_compiled else []
    if any(entry.by == "tf.data" for entry in entries):
        yield from in_layer
    elif any(is_score(call.node, entry) for entry in entries) and not is_given_a_shape(call.node):
        fix = Fix(replace(call, code("$tensorflow.reshape({call}, [-1])", call=call)))
        yield Finding(call, "Keras 3 cannot average a tensor of unknown rank; flatten it", fix)


@rule.on_call("tensorflow.data.Dataset.from_generator")
def of_a_generator(call: Call) -> Iterator[Finding]:
    shapes = call.argument("output_signature", "output_shapes", position=2)
    if None in constants(shapes) or (shapes is None and not call.unpacks):
        path = (ELEMENT, *path_in(call.argument("output_types", position=1)))
        yield from in_dataset(call, path, "give an output_signature")


def path_in(types: Value | None) -> Path:
    """Where the tensors are in a result of these types."""
    return (ANY,) if types and may_be(types, Kind.CONTAINER) else ()


def in_dataset(call: Call, path: Path, step: str) -> Iterator[Finding]:
    needing = (node for node, _ in rank_needs(call.node, path).sizes)
    for taker in (node for node in needing if isinstance(node, ast.Call)):
        if is_instance(taker.func, LAYER) or Call(taker).method in ("fit", "adapt"):
            place = f"{text_of(taker.func)} ({where(taker)})"
            yield Finding(call, f"in a graph this gives no shape, which {place} needs; {step}")
            return


def is_given_a_shape(result: ast.Call) -> bool:
    members = (parent(use) for use in uses(result))
    return any(getattr(m, "attr", None) == "set_shape" and call_of(m) for m in members if m)


def is_score(result: ast.Call, entry: Entry) -> bool:
    """Whether a loss or metric returns this, with nothing on the way that gives it a shape."""
    if entry.by != "Keras" or getattr(entry.function, "name", "") in KERAS_STEPS:
        return False
    # Arithmetic with another tensor would broadcast differently once this is flattened.
    found = (f for value in returned(entry.function) for f in with_same_shape(Value(value)))
    return any(value.node is result for value in found)
