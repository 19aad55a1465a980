"""A generator or `Sequence` must now give several inputs or targets as a tuple, not a list.

`fit` and its kin also refuse every iterator that is not a generator, such as the
`zip(images, masks)` of two augmenting ones. A batch can no longer hold a list of numbers, or None
for its sample weights.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.model_inputs import input_shapes
from codemods.domain.keras.batches import batches_of
from codemods.domain.keras.model_calls import on_model
from codemods.domain.keras.outputs import is_list, items, size
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.models.python import builtin
from codemods.infer.placement import is_pure, unused_name
from codemods.infer.values import Value, returned
from codemods.project.classes import find_method, library_bases, own_method
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import function_of, last_name

rule = Rule("list-batch", __doc__)

ITERATORS = ("zip", "map", "filter", "iter")
MESSAGE = "Keras no longer takes a list in a generated batch; make it a tuple"


@rule.on_subclass("keras.utils.Sequence")
def in_sequence(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "__getitem__")
    if method and not era_of(cls).is_current:
        for batch in returned(method):
            yield from lists_in(Value(batch))


@rule.on_method(*(f".{m}{g}" for m in ("fit", "evaluate", "predict") for g in ("", "_generator")))
def in_generator(written: Call) -> Iterator[Finding]:
    call = None if era_of(written.node).is_current else on_model(written)
    if call is None:
        return
    sources = call.argument("x", "generator", position=0), call.argument("validation_data")
    for source in filter(None, sources):
        if any(found := [is_iterator(one) for one in infer(source)]):
            each = unused_name("batch", call.node)
            new = code(f"({each} for {each} in {{source}})", source=source)
            message = "Keras no longer takes an iterator; make a generator of it"
            yield Finding(source, message, Fix(replace(source, new)) if all(found) else None)
        for batch in batches_of(source):
            if call.method in ("predict", "predict_generator"):
                yield from in_inputs(batch, call)
            else:
                yield from as_tuple(batch) or lists_in(batch)


def in_inputs(batch: Value, call: Call) -> Iterator[Finding]:
    """Here a list held the inputs, where a tuple holds the inputs and the targets."""
    origins = infer(batch)
    if origins.may(is_array):
        fix = Fix(replace(batch, code("({inputs},)", inputs=batch)))
        message = "a generator can no longer give a bare array; put it in a tuple"
        yield Finding(batch, message, fix if origins.must(is_array) else None)
    elif origins.may(is_list) and size(batch) != 1 and takes_one_input(call):
        yield from as_tuple(batch)
    elif origins.may(is_list):
        fix = Fix(replace(batch, code("(tuple({inputs}),)", inputs=batch)))
        message = f"{MESSAGE}, inside a tuple of one"
        yield Finding(batch, message, fix if origins.must(is_list) else None)
    else:
        yield from lists_in(batch)


def takes_one_input(call: Call) -> bool:
    return call.receiver is not None and () in input_shapes(call.receiver)


def is_iterator(value: Value) -> bool:
    if cls := project_class(value):
        return bool(find_method(cls, "__next__")) and not any(
            "keras" in b for b in library_bases(cls)
        )
    match value.node:
        case ast.Call(func) if builtin(func) in ITERATORS:
            return True
        case ast.Call(func):
            return str(qualified(func)).startswith(("itertools.", "six.moves.zip", "builtins.zip"))
    return False


def is_array(origin: Value) -> bool:
    """A quotient such as `images / 255` is one, whatever was divided."""
    return may_be(origin, Kind.ARRAY | Kind.FLOAT) and not may_be(origin, Kind.CONTAINER)


def lists_in(batch: Value) -> Iterator[Finding]:
    for whole in infer(batch):
        if must_be(whole, Kind.SEQUENCE):
            parts = items(whole)[:3]
            if isinstance(whole.node, ast.Tuple) and len(parts) == 3 and is_nothing(parts[2]):
                fix = Fix(replace(whole, code("({pair})", pair=parts[:2])))
                message = "a batch can no longer have None for sample weights; leave them out"
                yield Finding(parts.pop(), message, fix)
            yield from (found for part in parts for found in as_array(part) or as_tuple(part))


def is_nothing(weights: Value) -> bool:
    """A bare None is still taken from a generator, but not from a `Sequence`."""
    known = constant(weights)
    is_bare = known is None and getattr(function_of(weights.node), "name", "") == "__getitem__"
    return is_bare or (isinstance(known, list | tuple) and set(known) == {None})


def as_array(part: Value) -> list[Finding]:
    if not (may_be(part, Kind.LIST) and infer(part).may(holds_numbers)):
        return []
    fix = Fix(replace(part, code("$numpy.array({numbers})", numbers=part)))
    message = "a batch can no longer hold a list of numbers; make it an array"
    return [Finding(part, message, fix if infer(part).must(holds_numbers) else None)]


def holds_numbers(origin: Value) -> bool:
    is_listed = isinstance(origin.node, ast.Call) and last_name(origin.node.func) == "tolist"
    return is_listed or any(must_be(item, Kind.NUMBER) for item in items(origin))


def as_tuple(value: Value) -> list[Finding]:
    origins = infer(value)
    match value.node:
        case ast.IfExp(ast.Call(test)) if builtin(test) == "isinstance":
            return []
        case ast.List([_, _, *_] as held):
            new = code("({held})", held=held)
        case _ if origins.must(is_list):
            new = code("tuple({held})", held=value)
        case _ if not origins.may(lambda origin: is_list(origin) and items(origin)):
            return []
        case _ if is_pure(value):
            new = code("tuple({x}) if isinstance({x}, list) else {x}", x=value)
        case _:
            return [Finding(value, MESSAGE)]
    return [Finding(value, MESSAGE, Fix(replace(value, new)))]
