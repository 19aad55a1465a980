"""`hard_sigmoid` had a slope of 1/5, and now has 1/6.

The fix passes the old function, under a name of its own so that saved models keep it. Where the
activation is named at run time, the name is looked up with its old meaning.
`tf.keras.backend.hard_sigmoid` has not changed, and is left alone.
"""

import ast
import re
from collections.abc import Iterator

from codemods.api.aliases import KERAS, is_keras
from codemods.api.signature import Signature
from codemods.domain.keras.names import fixed_text, literals_in
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.callees import callees, constructors
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.constants import UNKNOWN, constant, constants
from codemods.infer.openness import why_open
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import refers_to
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.project.references import Reference
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_given, is_implied, module_of, parent

rule = Rule("hard-sigmoid", __doc__)

MESSAGE = "hard_sigmoid now has a slope of 1/6, not 1/5; pass the old function"
NAME, PART_OF_NAME = "hard_sigmoid", re.compile(r"(?i)^hard(_(%|\{|$)|$)|(^|%s|\})_sigmoid$")
OLD, LOOKUP = code("$support.keras2_hard_sigmoid"), "$support.keras2_activation({name})"
PARAMETERS = ("activation", "recurrent_activation", "classifier_activation")


@rule.on_reference("keras.activations.hard_sigmoid")
def function(reference: Reference) -> Iterator[Finding]:
    node = reference.node
    if era_of(node).is_legacy and not isinstance(node, ast.alias):
        yield Finding(node, MESSAGE, Fix(replace(node, OLD)), silent=True)


@rule.on_call(when=is_keras)
def named(call: Call) -> Iterator[Finding]:
    if not era_of(call.node).is_legacy:
        return
    for argument in _activations(call):
        if not _is_literal(argument.node) and _may_be_name(argument):
            place = call if call.calls("keras.activations.get") else argument
            fix = Fix(replace(place, code(LOOKUP, name=argument)))
            yield Finding(argument, MESSAGE, fix, silent=True)


@rule.on_builtin("getattr")
def member(call: ast.Call) -> Iterator[Finding]:
    if len(call.args) < 2 or not refers_to(call.args[0], "keras.activations"):
        return
    if era_of(call).is_legacy and _may_be_name(Value(call.args[1])):
        fix = Fix(replace(call, code(LOOKUP, name=call.args[1]))) if len(call.args) == 2 else None
        yield Finding(call, MESSAGE, fix, silent=True)


@rule.on_module
def literals(module: Module) -> Iterator[Finding]:
    if not era_of(module).is_legacy:
        return
    for literal in module.literals(NAME):
        if _is_passed_to_keras(literal):
            yield Finding(literal, MESSAGE, Fix(replace(literal, OLD)), silent=True)
        elif _is_unpacked_option(literal):
            fix = Fix(replace(literal, OLD), assumes="these options go only to Keras layers")
            yield Finding(literal, MESSAGE, fix, silent=True)


def _is_literal(node: ast.AST) -> bool:
    """Whether this is the name itself, in a place where `literals` replaces it."""
    is_name = isinstance(node, ast.Constant) and node.value == NAME
    return is_name and (_is_passed_to_keras(node) or _is_unpacked_option(node))


def _may_be_name(activation: Value) -> bool:
    for origin in infer(activation):
        if NAME in constants(origin) and not _is_literal(origin.node):
            return True
        texts = map(fixed_text, literals_in(origin))
        if constant(origin) is UNKNOWN and any(map(PART_OF_NAME.search, texts)):
            return True
    return _has_loose_name(module_of(activation.node)) and why_open(activation) is not None


@memoized
def _has_loose_name(near: Module) -> bool:
    """Whether the project holds the name, so that it may arrive by a way that cannot be seen."""
    found = (one for m in near.project.mentioning(NAME, near) for one in m.literals(NAME))
    return any(not isinstance(parent(one), ast.Compare) and not _is_literal(one) for one in found)


def _activations(call: Call) -> list[Argument]:
    if not KERAS.match(call.name or ""):
        return []
    if call.calls("keras.activations.get", "keras.activations.deserialize"):
        return call.written[:1]
    return [argument for name in PARAMETERS if (argument := call.argument(name))]


def _is_passed_to_keras(literal: ast.AST) -> bool:
    call = as_call(call_given(literal))
    return call is not None and any(given.node is literal for given in _activations(call))


def _is_unpacked_option(literal: ast.AST) -> bool:
    """As in `dict(activation="hard_sigmoid")`, which reaches a layer through `**options`."""
    return _is_option(literal) and not any(map(_is_read_as_name, uses(literal)))


def _is_read_as_name(use: ast.expr) -> bool:
    """The old name is then looked up where it is read, and stays a string until there."""
    call = call_given(use)
    is_looked_up = call is not None and support_name(call.func) == "keras2_activation"
    is_text = isinstance(parent(use), ast.Attribute | ast.Compare)
    return not is_implied(use) and (is_looked_up or is_text or _is_passed_to_keras(use))


def _is_option(literal: ast.AST) -> bool:
    match parent(literal):
        case ast.Dict(keys=keys, values=values) if literal in values:
            return getattr(keys[values.index(literal)], "value", None) in PARAMETERS
        case ast.keyword(arg=name) if name in PARAMETERS and (call := as_call(call_given(literal))):
            called = callees(call) or constructors(call)
            return not any(Signature.of(frame.function.args).names(name) for frame in called)
    return False
