"""A string such as "l1_l2" or "auto" no longer names what it did.

Activations are also no longer looked up among the custom objects, so a name that the project
registered there is unknown, or means Keras's own function of that name.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_keras, symbols
from codemods.api.moves import rows
from codemods.api.snapshot import TODAY
from codemods.edits import Quoted, code, rename, replace
from codemods.infer import infer
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.project.references import Reference, calls_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, module_of, parent

rule = Rule("string-identifier", __doc__)

REGISTRY = "keras.utils.get_custom_objects"


@rule.on_call(when=is_keras)
def named(call: Call) -> Iterator[Finding]:
    if not call.name:
        return
    for parameter, argument in call.arguments.items():
        kind = parameter.rpartition("_")[2]
        if parameter == "identifier":
            kind = call.name.split(".")[-2].removesuffix("s")
        if kind in rows("identifiers"):
            yield from renamed(argument, rows("identifiers")[kind])
        if kind == "activation" and not era_of(call.node).is_current:
            yield from registered(argument)


@rule.on_call(*(f"keras.layers.{k}Pooling{n}D" for k in ("Max", "Average") for n in (1, 2, 3)))
def upper_case(call: Call) -> Iterator[Finding]:
    padding = call.argument("padding")
    given = [constant(found) for found in infer(padding)] if padding else []
    if padding and any(isinstance(text, str) and text != text.lower() for text in given):
        is_literal = isinstance(padding.node, ast.Constant)
        new = Quoted(given[0].lower()) if is_literal else code("{text}.lower()", text=padding)
        message = "pooling layers now take their padding only in lower case; write it so"
        yield Finding(padding, message, Fix(replace(padding, new)))


def renamed(argument: Argument, successors: dict[str, str]) -> Iterator[Finding]:
    for found in infer(argument):
        if isinstance(found.node, ast.Constant) and (new := successors.get(str(found.node.value))):
            message = f"Keras no longer knows {found.node.value!r}; use {new.lstrip('$')}"
            place = argument if constant(argument) == found.node.value else found
            is_sound = place is argument or new.startswith('"')
            yield Finding(argument, message, Fix(replace(place, code(new))) if is_sound else None)


def registered(argument: Argument) -> Iterator[Finding]:
    given = {found.node.value for found in infer(argument) if isinstance(found.node, ast.Constant)}
    names = given & registered_names(module_of(argument.node)) if given else set()
    is_built_in = any(any(symbols(f"keras.activations.{name!s}", [TODAY])) for name in names)
    if not names or (is_built_in and not era_of(argument.node).is_legacy):
        return
    lookup = "[{name}]" if constant(argument) in names else ".get({name}, {name})"
    fix = Fix(replace(argument, code(f"${REGISTRY}(){lookup}", name=argument)))
    message = "activations are no longer looked up among the custom objects; pass the function"
    yield Finding(argument, message, fix, silent=is_built_in)


@memoized
def registered_names(near: Module) -> set[object]:
    keys: list[ast.expr | None] = []
    for registry in calls_to(near.project, REGISTRY, near=near):
        match parent(registry):
            case ast.Subscript(slice=key, ctx=ast.Store()):
                keys.append(key)
            case ast.Attribute(attr="update") as method if update := call_of(method):
                tables = (found.node for table in update.args for found in infer(table))
                keys += (
                    key for table in tables if isinstance(table, ast.Dict) for key in table.keys
                )
    return {constant(key) for key in keys}


@rule.on_reference("keras.losses.Reduction.AUTO", "tensorflow.losses.Reduction.AUTO")
def auto_reduction(reference: Reference) -> Iterator[Finding]:
    if isinstance(reference.node, ast.Attribute):
        fix = Fix(rename(reference.node, "SUM_OVER_BATCH_SIZE"))
        yield Finding(
            reference.node, "losses now refuse Reduction.AUTO; use SUM_OVER_BATCH_SIZE", fix
        )
