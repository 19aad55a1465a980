"""A generator or `Sequence` must now give several inputs or targets as a tuple, not a list.

`fit` and its kin also refuse every iterator that is not a generator, such as the
`zip(images, masks)` of two augmenting ones.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.batches import batches_of
from codemods.domain.keras.model_calls import on_model
from codemods.domain.keras.outputs import is_a, items
from codemods.edits import Edit, code, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call
from codemods.infer.placement import is_pure, unused_name
from codemods.infer.values import Value, returned
from codemods.project.classes import find_method, library_bases, own_method
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import text_of

rule = Rule("list-batch", __doc__)

LISTS = (ast.List, ast.ListComp)
ITERATORS = ("zip", "map", "filter", "iter")
MESSAGE = "Keras no longer takes a list in a generated batch; make it a tuple"


@rule.on_subclass("keras.utils.Sequence")
def in_sequence(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "__getitem__")
    for batch in returned(method) if method and not era_of(cls).is_current else []:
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
    for batch in (batch for source in filter(None, sources) for batch in batches_of(source)):
        if call.method in ("predict", "predict_generator") and infer(batch).must(is_array):
            fix = Fix(replace(batch, code("({inputs},)", inputs=batch)))
            yield Finding(
                batch, "a generator can no longer give a bare array; put it in a tuple", fix
            )
        elif not is_a(batch, LISTS):
            yield from lists_in(batch)
        elif call.method in ("predict", "predict_generator"):
            # Here the list held the inputs, where a tuple holds the inputs and the targets.
            fix = Fix(replace(batch, code("(tuple({inputs}),)", inputs=batch)))
            yield Finding(batch, f"{MESSAGE}, inside a tuple of one", fix)
        else:
            yield Finding(batch, MESSAGE, Fix(as_tuple(batch)))


def is_iterator(value: Value) -> bool:
    if cls := project_class(value):
        return bool(find_method(cls, "__next__")) and not any(
            "keras" in b for b in library_bases(cls)
        )
    match value.node:
        case ast.Call(ast.Name(name) as func) if name in ITERATORS and not definitions(func):
            return True
        case ast.Call(func):
            return str(qualified(func)).startswith(("itertools.", "six.moves.zip", "builtins.zip"))
    return False


def is_array(value: Value) -> bool:
    match value.node:
        case ast.Subscript(whole, ast.Slice() | ast.Tuple()):
            return infer(value.at(whole)).must(is_array)
        case ast.Call(ast.Attribute(attr="reshape" | "astype")) | ast.BinOp(op=ast.Div()):
            return True
    return isinstance(value.node, ast.Call) and (qualified(value.node.func) or "").startswith(
        "numpy."
    )


def lists_in(batch: Value) -> Iterator[Finding]:
    for whole in infer(batch):
        parts = whole.node.elts if isinstance(whole.node, ast.Tuple | ast.List) else []
        for part in map(whole.at, parts[:3]):
            found = [held for held in infer(part) if isinstance(held.node, LISTS)]
            if is_a(part, LISTS):
                yield Finding(part, MESSAGE, Fix(as_tuple(part)))
            elif any(map(items, found)) and "isinstance(" not in text_of(part.node):
                either = code("tuple({x}) if isinstance({x}, list) else {x}", x=part)
                yield Finding(part, MESSAGE, Fix(replace(part, either)) if is_pure(part) else None)


def as_tuple(value: Value) -> Edit:
    if isinstance(value.node, ast.List) and len(value.node.elts) > 1:
        return replace(value, code("({held})", held=value.node.elts))
    return replace(value, code("tuple({held})", held=value))
