"""A Keras weight is no longer a `tf.Variable`.

It holds one in `.value`, and its dtype is a string.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.era import era_of
from codemods.analysis.instances import LAYER
from codemods.analysis.keras_variables import (
    is_keras_variable,
    is_weight_list,
    may_be_keras_variable,
)
from codemods.analysis.placement import unused_name
from codemods.analysis.tree import call_of, parent, walk
from codemods.analysis.values import origins
from codemods.edits import code, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("variable-attribute", __doc__)

CAUSE = "a Keras weight is no longer a tf.Variable"
AVERAGES = "tensorflow.train.ExponentialMovingAverage"
OF_DTYPE = (
    *("base_dtype", "name", "as_numpy_dtype", "is_floating", "is_integer", "is_complex"),
    *("real_dtype", "size", "min", "max"),
)
OF_TF_VARIABLE = (
    *("ref", "experimental_ref", "read_value", "device", "sparse_read", "gather_nd", "op"),
    *("scatter_add", "scatter_sub", "scatter_update", "scatter_max", "scatter_min"),
    *("scatter_nd_add", "scatter_nd_sub", "scatter_nd_update"),
)


@rule.on_attribute(*OF_DTYPE)
def dtype_member(node: ast.Attribute) -> Iterator[Finding]:
    for found in origins(node.value):
        match found.node:
            case ast.Attribute(value=weight, attr="dtype") if may_be_keras_variable(
                found.at(weight)
            ):
                fix = Fix(
                    replace(node.value, code("$tensorflow.as_dtype({dtype})", dtype=node.value))
                )
                yield Finding(node, f"{CAUSE}, and its dtype is a string; use tf.as_dtype", fix)
                return


@rule.on_call("keras.backend.dtype")
def backend_dtype(call: Call) -> Iterator[Finding]:
    if (weight := call.argument("x")) and may_be_keras_variable(weight):
        fix = Fix(replace(call, code("$tensorflow.as_dtype({weight}.dtype).name", weight=weight)))
        yield Finding(call, f"{CAUSE}, so K.dtype fails on it; read its .dtype", fix)


@rule.on_attribute("get_shape", "value", *OF_TF_VARIABLE)
def member(node: ast.Attribute) -> Iterator[Finding]:
    call, weight = call_of(node), node.value
    if (node.attr == "value" and not call) or not may_be_keras_variable(weight):
        return
    if node.attr == "get_shape" and call:
        fix = Fix(replace(call, code("{weight}.shape", weight=weight)))
        yield Finding(node, f"{CAUSE}, and has no get_shape; use .shape", fix)
    elif node.attr == "op":
        yield Finding(node, f"{CAUSE}, and has no op; its full name is in .path")
    else:
        inner = Fix(replace(weight, code("{weight}.value", weight=weight)))
        message = f"{CAUSE}; use .value.{node.attr}"
        yield Finding(node, message, inner if is_keras_variable(weight) else None)


@rule.on_subclass(LAYER)
def truth(cls: ast.ClassDef) -> Iterator[Finding]:
    """A variable of TensorFlow 1 was always true, so `if self.bias` asked whether there is one."""
    if not era_of(cls).since("2.0"):
        tested = filter(is_tested, walk(cls, ast.Attribute))
        yield from map(as_condition, filter(is_keras_variable, tested))


def as_condition(node: ast.Attribute) -> Finding:
    above = parent(node)
    is_negated = isinstance(above, ast.UnaryOp) and isinstance(above.op, ast.Not)
    new = code("{weight} is None" if is_negated else "{weight} is not None", weight=node)
    # A flag that `build` replaces with the weight may still be False.
    flags = (found.node.value for found in origins(node) if isinstance(found.node, ast.Constant))
    is_plain = all(flag is None for flag in flags)
    fix = Fix(replace(above if above and is_negated else node, new)) if is_plain else None
    return Finding(node, "a Keras weight is neither true nor false; compare it with None", fix)


def is_tested(node: ast.AST) -> bool:
    match above := parent(node):
        case ast.UnaryOp(op=ast.Not()):
            return True
        case ast.BoolOp():
            return is_tested(above)
    return getattr(above, "test", None) is node


@rule.on_method("tensorflow.GradientTape.watch", f"{AVERAGES}.apply", f"{AVERAGES}.average")
def watched(call: Call) -> Iterator[Finding]:
    watched = call.argument("tensor", "var_list", "var")
    if watched and is_keras_variable(watched):
        new = code("{weight}.value", weight=watched)
    elif watched and is_weight_list(watched):
        each = unused_name("weight", call.node)
        new = code(f"[{each}.value for {each} in {{weights}}]", weights=watched)
    else:
        return
    message = f"{CAUSE}, so {call.method} refuses it; pass its .value"
    yield Finding(watched, message, Fix(replace(watched, new)))
