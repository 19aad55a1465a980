"""`fit`, `evaluate` and `predict` refuse NumPy strings and lists of strings.

Keras 2 made a tensor of them. `tf.constant` does the same. Arrays of objects still work.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.strings import array_call, holds_strings, is_string_type
from codemods.domain.keras.model_classes import class_names
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.containers import contents, held_by
from codemods.infer.uses import is_only_used
from codemods.infer.values import Value
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_given, contains, last_name, parent

rule = Rule("string-array", __doc__)

METHODS = ("fit", "evaluate", "predict")


@rule.on_method(*(f"keras.Model.{method}" for method in METHODS))
def strings(call: Call) -> Iterator[Finding]:
    x, validation = call.argument("x"), call.argument("validation_data")
    given = [*inputs_in(x)] if x else []
    if validation and (pair := held_by(validation)) and pair.kind in (tuple, list):
        given += [data for first in pair.at(0) for data in inputs_in(first)]
    for data in given:
        if infer(data).may(holds_strings) or is_inferred_from_text(data, call):
            cause = f"{call.method} no longer takes NumPy strings or a list of strings"
            yield Finding(data, f"{cause}; pass tf.constant of them", converted(data, call))


def inputs_in(data: Value) -> list[Value]:
    """The data itself, or each input's if it is a list or dict of them."""
    held = held_by(data)
    if held is None or not infer(data).must(lambda o: contents(o) and not holds_strings(o)):
        return [data]
    return [entry.value for entry in held.entries if not entry.is_merged]


def converted(data: Value, call: Call) -> Fix | None:
    if not infer(data).must(lambda origin: holds_strings(origin) or array_call(origin)):
        return None
    if not contains(call.node, data.node) and not only_feeds_models(data.node):
        return None
    return Fix(replace(data, code("$tensorflow.constant({data})", data=data)))


def only_feeds_models(item: ast.AST) -> bool:
    """Whether the item is written in a list or dict of inputs that nothing else reads."""

    def is_fed(use: ast.expr) -> bool:
        taker = as_call(call_given(use))
        return taker.method in METHODS if taker else only_feeds_models(use)

    holder = parent(item)
    return isinstance(holder, ast.List | ast.Tuple | ast.Dict) and is_only_used(holder, is_fed)


def is_inferred_from_text(data: Value, call: Call) -> bool:
    """Whether NumPy picks the type of an array that feeds a model whose one input is strings."""
    arrays = filter(None, map(array_call, infer(data)))
    if all(array.argument("dtype", position=1) for array in arrays):
        return False
    return call.receiver is not None and any(map(is_string_input, first_inputs(call.receiver)))


def first_inputs(model: Value) -> Iterator[Value]:
    if not class_names(model):
        return
    for made in filter(None, map(as_call, infer(model))):
        if inputs := made.argument("inputs", position=0):
            is_sequential = "Sequential" in (last_name(made.node.func) or "")
            yield from infer(inputs.item(0) if is_sequential else inputs)


def is_string_input(value: Value) -> bool:
    call = as_call(value)
    if call is None:
        return False
    dtype = call.argument("dtype") if call.calls("keras.Input", "keras.layers.InputLayer") else None
    return call.calls("keras.layers.TextVectorization") or bool(dtype and is_string_type(dtype))
