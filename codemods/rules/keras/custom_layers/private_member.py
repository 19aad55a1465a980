"""Private members of layers and models, such as `_name` or `_make_predict_function`, are gone.

Old code leans on them, often by way of a well-known recipe. Reading one raises. Setting one, as in
`layer._name = "head"`, has no effect at all.
"""

import ast
from collections.abc import Iterator

from codemods.api.moves import rows
from codemods.domain.keras.custom_layers import is_librarys
from codemods.domain.keras.model_calls import is_untraced
from codemods.domain.keras.standalone import is_standalone
from codemods.edits import code, rename, replace
from codemods.infer import infer
from codemods.infer.models.instances import LAYER, is_instance, must_be_instance
from codemods.infer.models.symbolic import is_layer
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import dotted, module_of, scope_of, text_of, walk

rule = Rule("private-member", __doc__, generic=True)

RENAMED: dict[str, str] = rows("private_members")
ADVICE: dict[str, str] = rows("private_advice")
COMMON_NAMES = ("_name", "_dtype", "_updates", "_distribution_strategy", "_random_generator")
"""Other libraries have these too, so their owner must be known."""


@rule.on_attribute(*RENAMED, *ADVICE)
def read(node: ast.Attribute) -> Iterator[Finding]:
    if not isinstance(node.ctx, ast.Load) or era_of(node).is_current or is_supplied(node):
        return
    owner = Value(node.value)
    if not is_instance(owner, LAYER) and (node.attr in COMMON_NAMES or not is_untraced(owner)):
        return
    cause = f"Keras no longer has {node.attr}"
    if new := RENAMED.get(node.attr):
        is_sure = must_be_instance(owner, LAYER)
        assumes = None if is_sure else f"{text_of(node.value)} is an object of Keras's"
        yield Finding(node, f"{cause}; use {new}", Fix(rename(node, new), assumes=assumes))
    else:
        yield Finding(node, f"{cause}; {ADVICE[node.attr]}")


@rule.on_attribute("_keras_shape")
def keras_shape(node: ast.Attribute) -> Iterator[Finding]:
    if isinstance(node.ctx, ast.Load) and not is_asked_for(node):
        fix = Fix(replace(node, code("tuple({tensor}.shape)", tensor=node.value)))
        yield Finding(node, "tensors no longer have _keras_shape; use tuple(x.shape)", fix)


@rule.on_attribute("_name")
def renaming(node: ast.Attribute) -> Iterator[Finding]:
    """Standalone Keras kept the name in `name` already, so there this never did anything."""
    is_set = isinstance(node.ctx, ast.Store) and dotted(node.value) != "self"
    if is_set and era_of(node).is_legacy and not is_standalone(node):
        if is_layer(Value(node.value)):
            uses = (a for a in module_of(node).attributes("_name") if is_same(a, node))
            fix = Fix(*(rename(use, "name") for use in uses))
            yield Finding(node, "setting _name no longer renames; set name", fix, silent=True)


def is_same(one: ast.Attribute, other: ast.Attribute) -> bool:
    return infer(one.value) == infer(other.value)


def is_supplied(node: ast.Attribute) -> bool:
    """Whether the project makes this member itself, or asks whether it is there."""
    is_set = any(isinstance(a.ctx, ast.Store) for a in module_of(node).attributes(node.attr))
    return is_set or is_asked_for(node) or not is_librarys(node)


def is_asked_for(node: ast.Attribute) -> bool:
    """Whether the function names the member in a string, as `hasattr` does."""
    literals = walk(scope_of(node).node, ast.Constant)
    return any(literal.value == node.attr for literal in literals)
