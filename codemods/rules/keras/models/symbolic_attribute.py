"""A symbolic Keras tensor lost what it had in common with TensorFlow's tensors.

Its shape is now a tuple and its dtype a string, and `get_shape`, `set_shape`, `_keras_shape` and
`op` are gone. Each rewrite also holds for real tensors, which a helper may get as well.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.symbolic_flow import calls_given_tensors, may_be_real, tensors_in
from codemods.edits import Code, code, replace
from codemods.infer.calls import Call
from codemods.infer.models.symbolic import is_symbolic_tensor
from codemods.infer.placement import is_pure
from codemods.infer.uses import uses
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, last_name, parent, statement_of, walk

rule = Rule("symbolic-attribute", __doc__)

SHAPE_MEMBERS = (
    *(
        "dims",
        "num_elements",
        "is_fully_defined",
        "is_compatible_with",
        "concatenate",
        "merge_with",
    ),
    *("with_rank", "with_rank_at_least", "with_rank_at_most", "assert_has_rank"),
    "assert_is_compatible_with",
)
DTYPE_MEMBERS = ("name", "base_dtype", "is_floating", "is_integer", "as_numpy_dtype", "min", "max")
GONE = {
    "op": "name the layer that made the tensor, and use that name",
    "graph": "drop it, as a Keras model is no longer part of a TensorFlow graph",
    "eval": "make a model that outputs the tensor, and call that",
    "_uses_learning_phase": "drop it, as layers get `training` when they are called",
    "type_spec": "use tf.TensorSpec(x.shape, x.dtype)",
    "ref": "use id(x) as the key",
}
QUESTIONS = {
    "keras.backend.ndim": "len({x}.shape)",
    "keras.backend.dtype": "$tensorflow.as_dtype({x}.dtype).name",
}
CHANGED = ("shape", "dtype", "get_shape", "set_shape", "_keras_shape", "_shape_tuple", *GONE)


@rule.on_module
def members(module: Module) -> Iterator[Finding]:
    for tensor in tensors_in(module, lambda above: getattr(above, "attr", None) in CHANGED):
        member = parent(tensor)
        if isinstance(member, ast.Attribute) and isinstance(member.ctx, ast.Load):
            yield from lost(member, call_of(member))


def lost(member: ast.Attribute, call: ast.Call | None) -> Iterator[Finding]:
    tensor, cause = member.value, f"a symbolic Keras tensor has no {member.attr} today"
    if member.attr == "shape":
        yield from filter(None, map(shape_member, uses(member)))
    elif member.attr == "dtype":
        yield from filter(None, map(dtype_member, uses(member)))
    elif member.attr == "get_shape" and call:
        yield rewritten(call, f"{cause}; use shape", code("{x}.shape", x=tensor), member)
    elif member.attr in ("_keras_shape", "_shape_tuple"):
        shape = code("tuple({x}.shape)" if may_be_real(tensor) else "{x}.shape", x=tensor)
        yield rewritten(call or member, f"{cause}; use shape", shape, member)
    elif member.attr == "set_shape" and call:
        yield Finding(member, f"{cause}; use ensure_shape", ensured(call, tensor))
    elif member.attr in GONE:
        yield Finding(member, f"{cause}; {GONE[member.attr]}")


def rewritten(node: ast.expr, message: str, new: Code, *covers: ast.AST) -> Finding:
    return Finding(node, message, Fix(replace(node, new)), covers)


def shape_member(shape: ast.expr) -> Finding | None:
    cause = "the shape of a symbolic Keras tensor is now a tuple"
    match above := parent(shape):
        case ast.Attribute(attr="as_list") if call := call_of(above):
            return rewritten(call, f"{cause}; use list()", code("list({s})", s=shape), above)
        # A real tensor may have no known rank, which `len` refuses and this code asks about.
        case ast.Attribute(attr="ndims" | "rank") if any(map(is_compared_to_none, uses(above))):
            new = code("$tensorflow.TensorShape({s})", s=shape)
            return rewritten(shape, f"{cause}; make a TensorShape of it", new, above)
        case ast.Attribute(attr="ndims" | "rank"):
            return rewritten(above, f"{cause}; use len()", code("len({s})", s=shape))
        case ast.Attribute(attr=name) if name in SHAPE_MEMBERS:
            new = code("$tensorflow.TensorShape({s})", s=shape)
            return rewritten(shape, f"{cause}; make a TensorShape of it", new, above)
        case ast.Subscript(slice=ast.Slice()) if above.value is shape:
            return next(filter(None, map(shape_member, uses(above))), None)
        case ast.Subscript() if isinstance(size := parent(above), ast.Attribute):
            if size.attr == "value":
                return rewritten(size, f"{cause} of numbers; drop .value", code("{n}", n=above))
    return None


def is_compared_to_none(use: ast.expr) -> bool:
    test = parent(use)
    return isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Is | ast.IsNot)


def dtype_member(dtype: ast.expr) -> Finding | None:
    if not (isinstance(above := parent(dtype), ast.Attribute) and above.attr in DTYPE_MEMBERS):
        return None
    message = "the dtype of a symbolic Keras tensor is now a string; pass it through tf.as_dtype"
    return rewritten(dtype, message, code("$tensorflow.as_dtype({dtype})", dtype=dtype))


def ensured(call: ast.Call, tensor: ast.expr) -> Fix | None:
    statement, shape = parent(call), Call(call).argument("shape", position=0)
    if not (isinstance(statement, ast.Expr) and isinstance(tensor, ast.Name) and shape):
        return None
    new = code("{x} = $support.TFOp($tensorflow.ensure_shape)({x}, {shape})", x=tensor, shape=shape)
    return Fix(replace(statement, new))


@rule.on_module
def questions(module: Module) -> Iterator[Finding]:
    for call in calls_given_tensors(module):
        tensor = call.written[0]
        if not call.calls(*QUESTIONS, "tensorflow.is_tensor") or not is_symbolic_tensor(tensor):
            continue
        if name := next((name for name in QUESTIONS if call.calls(name)), None):
            asked = name.rpartition(".")[2]
            message = f"backend.{asked} fails on a symbolic Keras tensor; read its shape or dtype"
            yield rewritten(call.node, message, code(QUESTIONS[name], x=tensor))
        elif not era_of(call.node).is_current:
            if "KerasTensor" not in map(
                last_name, walk(statement_of(call.node), ast.Name, ast.Attribute)
            ):
                cause = "tf.is_tensor is now False for a symbolic Keras tensor"
                new = code("{call} or isinstance({x}, $keras.KerasTensor)", call=call, x=tensor)
                fix = Fix(replace(call, new)) if is_pure(tensor) else None
                yield Finding(call, f"{cause}; test for KerasTensor too", fix, silent=True)
