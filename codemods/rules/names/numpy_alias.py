"""The NumPy that today's TensorFlow comes with has dropped aliases such as `np.float`.

One of them in a default value stops a whole package at import.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.reaching import definitions_at
from codemods.analysis.references import Reference
from codemods.api.moves import rows
from codemods.edits import Edit, code, name_argument, replace, retarget_import
from codemods.rule import Finding, Fix, Rule

rule = Rule("numpy-alias", __doc__)


@rule.on_reference(when=lambda name: name.startswith("numpy."))
def removed(reference: Reference) -> Iterator[Finding]:
    node, (_, name, *inside) = reference.node, reference.name.split(".")
    if step := rows("numpy_advice").get(name):
        yield Finding(node, f"NumPy no longer has {name}; {step}")
    elif new := rows("numpy").get(name):
        while inside and isinstance(node, ast.Attribute):
            node, _ = node.value, inside.pop()  # type: ignore[assignment]
        if isinstance(node, ast.alias) or reference.imported != f"numpy.{name}":
            edit = respelling(node, new)
            message = f"NumPy no longer has {name}; use {new.replace('$', '')}"
            yield Finding(node, message, Fix(edit) if edit else None)


@rule.on_call("numpy.reshape")
def new_shape(call: Call) -> Iterator[Finding]:
    if shape := call.argument("newshape"):
        message = "np.reshape no longer takes newshape; pass shape"
        yield Finding(shape.written, message, Fix(name_argument(shape, "shape")))


def respelling(node: ast.AST, new: str) -> Edit | None:
    is_builtin = new.isidentifier()
    if isinstance(node, ast.alias):
        target = f"builtins.{new}" if is_builtin else new.removeprefix("$")
        return retarget_import(node, target) if target.replace(".", "").isidentifier() else None
    is_shadowed = is_builtin and definitions_at(node, new)
    return replace(node, code(f"$builtins.{new}" if is_shadowed else new))
