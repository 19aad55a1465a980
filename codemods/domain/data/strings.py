"""Lists of strings, and NumPy's arrays of them."""

import ast
import re

from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constants
from codemods.infer.containers import contents
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.solver import infer, search
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.syntax.tree import last_name

STRING_TYPE = re.compile(r"str_?|bytes_?|string_?|unicode_?|[<>|]?[US]\d*")
SAME_TYPE = (
    *("reshape", "expand_dims", "squeeze", "ravel"),
    *("flatten", "copy", "concatenate", "stack"),
)


def holds_strings(origin: Value) -> bool:
    if held := contents(origin):
        return held.kind is list and any(may_be(item, Kind.TEXT) for item in held.iterated)
    return any(map(_makes_strings, search(origin, _same_type)))


def is_string_type(dtype: Value) -> bool:
    names = [*(last_name(origin.node) for origin in infer(dtype)), *constants(dtype)]
    return any(STRING_TYPE.fullmatch(str(name)) for name in names)


def array_call(origin: Value) -> Call | None:
    call = as_call(origin)
    return call if call and call.name in ("numpy.array", "numpy.asarray") else None


def _same_type(value: Value) -> list[Value]:
    """The arrays whose type of item this one has."""
    if isinstance(value.node, ast.Subscript):
        return [value.at(value.node.value)]
    call = as_call(value)
    if call is None or last_name(call.node.func) not in SAME_TYPE:
        return []
    if (call.name or "").startswith("numpy."):
        return [part for first in call.written[:1] for part in (first, first.each())]
    return [call.receiver] if call.receiver and not qualified(call.node.func) else []


def _makes_strings(origin: Value) -> bool:
    call = as_call(origin)
    if call is None or not call.written:
        return False
    if call.method == "astype" and call.receiver:
        is_numpy = any(map(array_call, search(call.receiver, _same_type)))
        return is_numpy and is_string_type(call.written[0])
    if not array_call(call):
        return False
    dtype = call.argument("dtype", position=1)
    return is_string_type(dtype) if dtype else _has_text(call.written[0])


def _has_text(value: Value) -> bool:
    """Whether this is a string, or a list of them at any depth."""

    def items(origin: Value) -> list[Value]:
        held = contents(origin)
        return held.iterated if held and held.kind in (list, tuple) else []

    return any(may_be(found, Kind.TEXT) or _makes_strings(found) for found in search(value, items))
