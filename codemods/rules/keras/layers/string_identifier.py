"""A string such as "l1_l2" or "auto" no longer names what it did.

Activations, losses, initializers and the like are no longer looked up among the custom objects, so
a name that the project registered there is unknown, or means Keras's own. And the case of an
optimizer's name now counts.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_keras, symbols
from codemods.api.moves import rows
from codemods.api.snapshot import TODAY
from codemods.domain.keras.model_calls import on_model
from codemods.domain.keras.optimizers import KINDS, LATER_KINDS
from codemods.domain.keras.outputs import leaves
from codemods.edits import Quoted, code, rename, replace
from codemods.infer import infer
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import UNKNOWN, constant, constants
from codemods.infer.containers import held_by
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.placement import is_pure
from codemods.infer.uses import is_only_used, uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import refers_to
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.project.references import Reference, calls_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, module_of, parent, walk

rule = Rule("string-identifier", __doc__)

REGISTRY = "keras.utils.get_custom_objects"
LOOKED_UP = {
    kind: f"{kind}s" for kind in ("activation", "initializer", "regularizer", "constraint")
}
LOOKED_UP["loss"] = "losses"


@rule.on_call(when=is_keras)
def named(call: Call) -> Iterator[Finding]:
    if not call.name:
        return
    for parameter, argument in call.arguments.items():
        kind = parameter.rpartition("_")[2]
        if parameter == "identifier":
            kind = call.name.split(".")[-2].removesuffix("s").replace("losse", "loss")
        if kind in rows("identifiers"):
            yield from renamed(argument, rows("identifiers")[kind])
        if kind in LOOKED_UP and not era_of(call.node).is_current:
            yield from registered(argument, kind)
        if kind == "optimizer":
            yield from other_case(argument)


@rule.on_method(".compile")
def compiled(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    if call is None or era_of(call.node).is_current:
        return
    if optimizer := call.arguments.get("optimizer"):
        yield from other_case(optimizer)
    if registered_names(module_of(call.node)):
        for kind in ("loss", "metrics"):
            for leaf in leaves(given) if (given := call.argument(kind)) else ():
                yield from registered(leaf, kind)


def other_case(optimizer: Argument) -> Iterator[Finding]:
    spellings = {kind.lower(): kind for kind in KINDS + LATER_KINDS}
    names = (name for name in constants(optimizer) if isinstance(name, str))
    for name in (n for n in names if n.lower() in spellings and not n.islower()):
        if name not in spellings.values():
            is_literal = isinstance(optimizer.node, ast.Constant)
            new = Quoted(name.lower()) if is_literal else code("{text}.lower()", text=optimizer)
            fix = Fix(replace(optimizer, new)) if must_be(optimizer, Kind.TEXT) else None
            yield Finding(optimizer, f"Keras no longer knows {name!r}; write it in lower case", fix)
            return


@rule.on_call(*(f"keras.layers.{k}Pooling{n}D" for k in ("Max", "Average") for n in (1, 2, 3)))
def upper_case(call: Call) -> Iterator[Finding]:
    padding = call.argument("padding")
    given = constants(padding)
    if padding and any(isinstance(text, str) and text != text.lower() for text in given):
        is_literal = isinstance(padding.node, ast.Constant)
        new = Quoted(given[0].lower()) if is_literal else code("{text}.lower()", text=padding)
        message = "pooling layers now take their padding only in lower case; write it so"
        yield Finding(padding, message, Fix(replace(padding, new)))


def renamed(argument: Argument, successors: dict[str, str]) -> Iterator[Finding]:
    for origin in infer(argument):
        for old in filter(successors.__contains__, constants(origin)):
            message = f"Keras no longer knows {old!r}; use {successors[old].lstrip('$')}"
            yield Finding(argument, message, respelt(argument, origin, successors[old]))


def respelt(argument: Argument, origin: Value, new: str) -> Fix | None:
    if constant(argument) is not UNKNOWN and (is_pure(argument) or origin == argument):
        return Fix(replace(argument, code(new)))
    if not isinstance(origin.node, ast.Constant) or not new.startswith('"'):
        return None
    is_own = is_only_used(origin.node, lambda use: use is argument.node)
    assumes = None if is_own else "nothing else relies on the old spelling"
    return Fix(replace(origin, code(new)), assumes=assumes)


def registered(argument: Value, kind: str) -> Iterator[Finding]:
    names = registered_names(module_of(argument.node))
    if not names or infer(argument).may(is_looked_up):
        return
    names = names & set(constants(argument))
    home = f"keras.{LOOKED_UP.get(kind, kind)}"
    is_built_in = any(any(symbols(f"{home}.{name!s}", [TODAY])) for name in names)
    if not names or (is_built_in and not era_of(argument.node).is_legacy):
        return
    lookup = "[{name}]" if constant(argument) in names else ".get({name}, {name})"
    fix = Fix(replace(argument, code(f"${REGISTRY}(){lookup}", name=argument)))
    message = f"{home[6:]} are no longer looked up among the custom objects; pass the function"
    yield Finding(argument, message, fix, silent=is_built_in)


def is_looked_up(activation: Value) -> bool:
    return any(refers_to(call.func, REGISTRY) for call in walk(activation.node, ast.Call))


@memoized
def registered_names(near: Module) -> set[object]:
    names: set[object] = set()
    for registry in calls_to(near.project, REGISTRY, near=near):
        for use in uses(registry):
            match parent(use):
                case ast.Subscript(slice=key, ctx=ast.Store()):
                    names.update(constants(key))
                case ast.Attribute(attr="update") as method if update := call_of(method):
                    tables = filter(None, (held_by(Value(table)) for table in update.args))
                    names.update(entry.key for table in tables for entry in table.entries)
                    names.update(keyword.arg for keyword in update.keywords)
    return names - {None}


@rule.on_reference("keras.losses.Reduction.AUTO", "tensorflow.losses.Reduction.AUTO")
def auto_reduction(reference: Reference) -> Iterator[Finding]:
    if isinstance(reference.node, ast.Attribute):
        fix = Fix(rename(reference.node, "SUM_OVER_BATCH_SIZE"))
        yield Finding(
            reference.node, "losses now refuse Reduction.AUTO; use SUM_OVER_BATCH_SIZE", fix
        )
