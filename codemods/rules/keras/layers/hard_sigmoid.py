"""`hard_sigmoid` had a slope of 1/5, and now has 1/6.

The fix passes the old function, under a name of its own so that saved models keep it. Where the
activation is named at run time, the name is looked up with its old meaning.
`tf.keras.backend.hard_sigmoid` has not changed, and is left alone.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import KERAS, is_keras
from codemods.api.signature import Signature
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.callees import callees, constructors
from codemods.infer.calls import Argument, Call, as_call
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.project import Module
from codemods.project.queries import memoized, query
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_given, module_of, parent

rule = Rule("hard-sigmoid", __doc__)

MESSAGE = "hard_sigmoid now has a slope of 1/6, not 1/5; pass the old function"
OLD = code("$support.keras2_hard_sigmoid")
PARAMETERS = ("activation", "recurrent_activation", "classifier_activation")


@rule.on_reference("keras.activations.hard_sigmoid")
def function(reference: Reference) -> Iterator[Finding]:
    node = reference.node
    if era_of(node).is_legacy and not isinstance(node, ast.alias):
        yield Finding(node, MESSAGE, Fix(replace(node, OLD)), silent=True)


@rule.on_call(when=is_keras)
def named(call: Call) -> Iterator[Finding]:
    activations = _activations(call) if era_of(call.node).is_legacy else []
    for argument in activations if activations and _indirect_names(module_of(call.node)) else []:
        if not _is_name(argument.node) and _may_be_name(argument):
            is_lookup = call.calls("keras.activations.get")
            new = code("$support.keras2_activation({name})", name=argument)
            fix = Fix(replace(call if is_lookup else argument, new))
            yield Finding(argument, MESSAGE, fix, silent=True)


@rule.on_module
def literals(module: Module) -> Iterator[Finding]:
    for literal in _literals(module) if era_of(module.tree).is_legacy else []:
        if _is_passed_to_keras(literal):
            yield Finding(literal, MESSAGE, Fix(replace(literal, OLD)), silent=True)
        elif _is_unpacked_option(literal):
            fix = Fix(replace(literal, OLD), assumes="these options go only to Keras layers")
            yield Finding(literal, MESSAGE, fix, silent=True)


def _is_name(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value == "hard_sigmoid"


@query
def _literals(module: Module) -> list[ast.Constant]:
    is_mentioned = "hard_sigmoid" in module.source.text
    return list(filter(_is_name, module.nodes(ast.Constant))) if is_mentioned else []


@memoized
def _indirect_names(module: Module) -> list[ast.Constant]:
    """The literals that may reach a layer by way of a variable, a parameter or a parser."""
    files = module.project.mentioning("hard_sigmoid", near=module)
    found = (literal for file in files for literal in _literals(file))
    given = (literal for literal in found if not isinstance(parent(literal), ast.Compare))
    return [one for one in given if not _is_passed_to_keras(one) and not _is_unpacked_option(one)]


def _activations(call: Call) -> list[Argument]:
    if not KERAS.match(call.name or ""):
        return []
    if call.calls("keras.activations.get", "keras.activations.deserialize"):
        return call.written[:1]
    return [argument for name in PARAMETERS if (argument := call.argument(name))]


def _may_be_name(argument: Argument) -> bool:
    nodes = (found.node for found in infer(argument))
    opaque = (ast.Attribute, ast.Subscript, ast.arg)
    return any(_is_name(n) or (isinstance(n, opaque) and not qualified(n)) for n in nodes)


def _is_passed_to_keras(literal: ast.AST) -> bool:
    call = as_call(call_given(literal))
    return call is not None and any(given.node is literal for given in _activations(call))


def _is_unpacked_option(literal: ast.AST) -> bool:
    """As in `dict(activation="hard_sigmoid")`, which reaches a layer through `**options`."""
    match parent(literal):
        case ast.Dict(keys=keys, values=values) if literal in values:
            return getattr(keys[values.index(literal)], "value", None) in PARAMETERS
        case ast.keyword(arg=name) if name in PARAMETERS and (call := as_call(call_given(literal))):
            called = callees(call) or constructors(call)
            return not any(Signature.of(frame.function.args).names(name) for frame in called)
    return False
