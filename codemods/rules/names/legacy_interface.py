"""The decorators in `keras.legacy.interfaces` are gone. They only translated Keras 1 keywords."""

import ast
from collections.abc import Iterator

from codemods.edits import delete
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import parent

rule = Rule("legacy-interface", __doc__)


@rule.on_reference(when=lambda name: name.startswith("keras.legacy.interfaces."))
def decorator(reference: Reference) -> Iterator[Finding]:
    node, function = reference.node, parent(reference.node)
    if isinstance(node, ast.alias):
        return
    if isinstance(function, ast.FunctionDef) and node in function.decorator_list:
        is_for_keras = function.name == "get_updates"
        assumes = None if is_for_keras else f"no caller gives {function.name} a Keras 1 keyword"
        fix = Fix(delete(node), assumes=assumes)
        yield Finding(node, "keras.legacy.interfaces is gone; remove the decorator", fix)
