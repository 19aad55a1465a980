"""The NumPy that today's TensorFlow comes with has dropped aliases such as `np.float`.

One of them in a default value stops a whole package at import.
"""

import ast
from collections.abc import Iterator

from codemods.api.moves import rows
from codemods.edits import Edit, code, name_argument, rename, replace, retarget_import
from codemods.infer.callees import functions
from codemods.infer.calls import Call
from codemods.infer.constants import UNKNOWN, constant, constants
from codemods.infer.values import Value, unpacks
from codemods.project.era import era_of
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions_at
from codemods.syntax.tree import call_of, parent

rule = Rule("numpy-alias", __doc__)


@rule.on_reference(when=lambda name: name.startswith("numpy."))
def removed(reference: Reference) -> Iterator[Finding]:
    node, (_, name, *inside) = reference.node, reference.name.split(".")
    if step := rows("numpy_advice").get(name):
        yield Finding(node, f"NumPy no longer has {name}; {step}", rewritten_call(node, name))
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


@rule.on_call("numpy.array")
def no_copy(call: Call) -> Iterator[Finding]:
    copy = call.argument("copy")
    if copy and not era_of(call.node).is_current and False in constants(copy):
        fix = Fix(replace(copy, "None")) if constant(copy) is not UNKNOWN else None
        cause = "np.array now raises where copy=False cannot be met"
        yield Finding(copy.written, f"{cause}; pass None", fix)


@rule.on_call("numpy.fromstring")
def from_bytes(call: Call) -> Iterator[Finding]:
    keywords = {keyword.arg for keyword in call.node.keywords}
    if len(call.node.args) < 4 and keywords <= {"dtype", "count"} and not call.unpacks:
        given = [argument.written for argument in call.written]
        fix = Fix(replace(call, code("$numpy.frombuffer({given}).copy()", given=given)))
        yield Finding(call, "np.fromstring no longer reads bytes; use np.frombuffer", fix)


@rule.on_attribute("tostring")
def to_bytes(node: ast.Attribute) -> Iterator[Finding]:
    """With no argument it can only be an array's, and the project's own classes are traced."""
    call = call_of(node)
    if call and not call.args and not call.keywords and not functions(Value(node)):
        yield Finding(
            node, "arrays no longer have tostring; use tobytes", Fix(rename(node, "tobytes"))
        )


def rewritten_call(function: ast.AST, name: str) -> Fix | None:
    if name == "cast":
        return rewritten_cast(parent(function))
    call, forms = call_of(function), rows("numpy_calls").get(name, {})
    form = forms.get(str(len(call.args))) if call and not unpacks(call) else None
    if call is None or form is None or (call.keywords and "{options}" not in form):
        return None
    form = form.replace("{options}", ", {options}" if call.keywords else "")
    holes = dict(zip("ab", call.args, strict=False))
    return Fix(replace(call, code(form, options=call.keywords, **holes)))


def rewritten_cast(function: ast.AST | None) -> Fix | None:
    """`np.cast[dtype](x)`"""
    call = call_of(function) if isinstance(function, ast.Subscript) else None
    match call:
        case ast.Call(ast.Subscript(slice=dtype), [x], []) if not unpacks(call):
            return Fix(replace(call, code("$numpy.array({x}).astype({dtype})", x=x, dtype=dtype)))
    return None


def respelling(node: ast.AST, new: str) -> Edit | None:
    is_builtin = new.isidentifier()
    if isinstance(node, ast.alias):
        target = f"builtins.{new}" if is_builtin else new.removeprefix("$")
        return retarget_import(node, target) if target.replace(".", "").isidentifier() else None
    is_shadowed = is_builtin and definitions_at(node, new)
    return replace(node, code(f"$builtins.{new}" if is_shadowed else new))
