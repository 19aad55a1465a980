"""A generator or `Sequence` must now give several inputs or targets as a tuple, not a list.

`fit` and its kin also refuse every iterator that is not a generator, such as the
`zip(images, masks)` of two augmenting ones.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.batches import batches_of
from codemods.domain.keras.model_calls import on_model
from codemods.domain.keras.outputs import is_list, items
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.models.python import builtin
from codemods.infer.placement import is_pure, unused_name
from codemods.infer.values import Value, returned
from codemods.project.classes import find_method, library_bases, own_method
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule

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
                yield from in_inputs(batch)
            else:
                yield from as_tuple(batch) or lists_in(batch)


def in_inputs(batch: Value) -> Iterator[Finding]:
    """Here a list held the inputs, where a tuple holds the inputs and the targets."""
    origins = infer(batch)
    if origins.may(is_array):
        fix = Fix(replace(batch, code("({inputs},)", inputs=batch)))
        message = "a generator can no longer give a bare array; put it in a tuple"
        yield Finding(batch, message, fix if origins.must(is_array) else None)
    elif origins.may(is_list):
        fix = Fix(replace(batch, code("(tuple({inputs}),)", inputs=batch)))
        message = f"{MESSAGE}, inside a tuple of one"
        yield Finding(batch, message, fix if origins.must(is_list) else None)
    else:
        yield from lists_in(batch)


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
            yield from (found for part in items(whole)[:3] for found in as_tuple(part))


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
