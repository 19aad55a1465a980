"""`fit`, `evaluate` and `predict` refuse NumPy strings and lists of strings.

Keras 2 made a tensor of them. `tf.constant` does the same. Arrays of objects still work.
"""

import ast
import re
from collections.abc import Iterator

from codemods.domain.keras.model_classes import class_names
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import (
    Kind,
    may_be,
)
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name

rule = Rule("string-array", __doc__)

STRING_TYPE = re.compile(r"str_?|bytes_?|string_?|unicode_?|[<>|]?[US]\d*")
MAKERS = ("numpy.array", "numpy.asarray")
SAME_TYPE = (
    "reshape",
    "expand_dims",
    "squeeze",
    "ravel",
    "flatten",
    "copy",
    "concatenate",
    "stack",
)


@rule.on_method("keras.Model.fit", "keras.Model.evaluate", "keras.Model.predict")
def strings(call: Call) -> Iterator[Finding]:
    given = [call.argument("x"), call.argument("validation_data")]
    inputs: list[Value] = [*filter(None, given[:1])]
    if given[1]:
        pairs = (f for f in infer(given[1]) if isinstance(f.node, ast.Tuple | ast.List))
        inputs += [pair.at(pair.node.elts[0]) for pair in pairs if pair.node.elts]  # type: ignore[attr-defined]
    for data in (part for whole in inputs for part in arrays_in(whole)):
        verdicts = [holds_strings(found) for found in infer(data)]
        if any(verdicts) or is_inferred_from_text(data, call):
            cause = f"{call.method} no longer takes NumPy strings or a list of strings"
            is_array = all(
                v or is_array_call(f) for v, f in zip(verdicts, infer(data), strict=True)
            )
            fix = Fix(replace(data, code("$tensorflow.constant({data})", data=data)))
            yield Finding(data, f"{cause}; pass tf.constant of them", fix if is_array else None)


def arrays_in(data: Value) -> Iterator[Value]:
    """The data itself, or each input's if it is a list or dict that is written out."""
    found = infer(data)[0]
    match found.node:
        case ast.Dict(values=parts) | ast.List(elts=parts) | ast.Tuple(elts=parts):
            is_text = not isinstance(found.node, ast.Dict) and may_be(found.each(), Kind.TEXT)
            if len(infer(data)) == 1 and not is_text:
                yield from (found.at(part) for part in parts if not isinstance(part, ast.Starred))
                return
    yield data


def holds_strings(value: Value) -> bool:
    if isinstance(value.node, ast.List | ast.ListComp):
        return may_be(value.each(), Kind.TEXT)
    return any(map(makes_strings, search(value, same_type)))


def same_type(value: Value) -> list[Value]:
    """The arrays whose type of item this one has."""
    if isinstance(value.node, ast.Subscript):
        return [value.at(value.node.value)]
    call = as_call(value)
    if call is None or last_name(call.node.func) not in SAME_TYPE:
        return []
    if (call.name or "").startswith("numpy."):
        return [part for first in call.written[:1] for part in (first, first.each())]
    return [] if qualified(call.node.func) else list(filter(None, [call.receiver]))


def makes_strings(value: Value) -> bool:
    call = as_call(value)
    if call and call.method == "astype" and call.node.args and call.receiver:
        is_numpy = any(map(is_array_call, search(call.receiver, same_type)))
        return is_numpy and is_string_type(call.written[0])
    if call is None or call.name not in MAKERS or not call.written:
        return False
    dtype = call.argument("dtype", position=1)
    if dtype:
        return is_string_type(dtype)
    return may_be(call.written[0], Kind.TEXT) or holds_text(call.written[0])


def holds_text(value: Value) -> bool:
    """Whether this is a list of strings, at any depth."""

    def items(found: Value) -> list[Value]:
        if isinstance(found.node, ast.Subscript) and isinstance(found.node.slice, ast.Slice):
            return [found.at(found.node.value)]
        if isinstance(found.node, ast.BinOp):
            return [found.at(found.node.left), found.at(found.node.right)]
        return [found.each()] if isinstance(found.node, ast.List | ast.Tuple | ast.ListComp) else []

    return any(may_be(found, Kind.TEXT) or makes_strings(found) for found in search(value, items))


def is_string_type(dtype: Value) -> bool:
    return bool(STRING_TYPE.fullmatch(last_name(dtype.node) or str(constant(dtype))))


def is_array_call(value: Value) -> bool:
    call = as_call(value)
    return bool(call and call.name in MAKERS)


def is_inferred_from_text(data: Value, call: Call) -> bool:
    """Whether NumPy picks the type of an array that feeds a model whose one input is strings."""
    arrays = [c for c in map(as_call, infer(data)) if c and c.name in MAKERS]
    if not any(array.argument("dtype", position=1) is None for array in arrays):
        return False
    return any(map(is_string_input, first_inputs(call.receiver) if call.receiver else []))


def first_inputs(model: Value) -> Iterator[Value]:
    for made in filter(None, map(as_call, infer(model) if class_names(model) else ())):
        if inputs := made.argument("inputs", position=0):
            is_sequential = "Sequential" in (last_name(made.node.func) or "")
            yield from infer(inputs.item(0) if is_sequential else inputs)


def is_string_input(value: Value) -> bool:
    call = as_call(value)
    if call is None:
        return False
    dtype = call.argument("dtype") if call.calls("keras.Input", "keras.layers.InputLayer") else None
    return call.calls("keras.layers.TextVectorization") or bool(dtype and is_string_type(dtype))
