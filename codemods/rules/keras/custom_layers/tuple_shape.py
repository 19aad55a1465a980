"""The shape that `build` and `compute_output_shape` are given was a `TensorShape`, and is a tuple.

So is the shape that Keras's own layers return from `compute_output_shape`. The shapes of the real
tensors inside `call` have not changed.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.custom_layers import layer_method
from codemods.domain.keras.tuple_shapes import SHAPE_METHODS, is_tuple_shape
from codemods.edits import code, replace
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.project.era import era_of
from codemods.project.names import refers_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, enclosing, parent, walk

rule = Rule("tuple-shape", __doc__)

CAUSE = "Keras now passes shapes as tuples"
PROPERTIES = {
    "ndims": "len({shape})",
    "rank": "len({shape})",
    "dims": "{shape}",
    "value": "{shape}",
}
TENSOR_SHAPE_METHODS = (
    *("concatenate", "num_elements", "is_fully_defined", "is_compatible_with", "merge_with"),
    *("with_rank", "with_rank_at_least", "assert_has_rank", "assert_is_compatible_with"),
)


@rule.on_attribute("as_list", *PROPERTIES, *TENSOR_SHAPE_METHODS)
def member(node: ast.Attribute) -> Iterator[Finding]:
    if not isinstance(node.ctx, ast.Load) or not is_tuple_shape(node.value):
        return
    call = call_of(node)
    if node.attr == "as_list" and call:
        edit = replace(call, code("list({shape})", shape=node.value))
        step = "use list(shape)"
    elif node.attr in PROPERTIES:
        edit = replace(node, code(PROPERTIES[node.attr], shape=node.value))
        step = "use len(shape)" if "len" in PROPERTIES[node.attr] else "leave it out"
    else:
        edit = replace(node.value, code("$tensorflow.TensorShape({shape})", shape=node.value))
        step = "wrap the shape in tf.TensorShape"
    yield Finding(node, f"{CAUSE}, so there is no .{node.attr}; {step}", Fix(edit))


@rule.on_node(ast.BinOp)
def joined_to_list(node: ast.BinOp) -> Iterator[Finding]:
    if not isinstance(node.op, ast.Add) or not layer_method(node, *SHAPE_METHODS):
        return
    for shape, other in [(node.left, node.right), (node.right, node.left)]:
        if may_be(other, Kind.LIST) and not must_be(shape, Kind.LIST) and is_tuple_shape(shape):
            as_list = replace(shape, code("list({shape})", shape=shape))
            fix = Fix(as_list) if must_be(other, Kind.LIST) else None
            yield Finding(node, f"{CAUSE}, which do not add to a list; use list(shape)", fix)


@rule.on_builtin("isinstance")
def type_test(node: ast.Call) -> Iterator[Finding]:
    match node:
        case ast.Call(args=[ast.Name() as shape, kinds]):
            if not layer_method(node, *SHAPE_METHODS) or not was_tensor_shape(node):
                return
        case _:
            return
    names: list[ast.Name | ast.Attribute] = walk(kinds, ast.Name, ast.Attribute)
    takes_tuple = any(isinstance(name, ast.Name) and name.id == "tuple" for name in names)
    takes_shape = any(refers_to(name, "tensorflow.TensorShape") for name in names)
    if takes_tuple != takes_shape and is_tuple_shape(shape) and not is_settled(node, takes_tuple):
        step = "a single shape is one whose items are integers or None, so test for that"
        yield Finding(node, f"{CAUSE}, so this test has another outcome; {step}", silent=True)


def was_tensor_shape(node: ast.AST) -> bool:
    """Standalone Keras passed tuples all along."""
    era = era_of(node)
    return era.is_legacy and not era.is_tf1


def is_settled(test: ast.Call, takes_tuple: bool) -> bool:
    """Whether the test only rejects wrong input, or is part of a closer look at the items."""
    branch = enclosing(test, ast.If)
    only_rejects = branch is not None and isinstance(branch.body[0], ast.Raise)
    return takes_tuple and (only_rejects or isinstance(parent(test), ast.BoolOp))
