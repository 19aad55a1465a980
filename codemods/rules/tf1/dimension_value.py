"""The items of a tensor's shape were `Dimension` objects, and are now plain integers or None.

So `x.shape[1].value` raises, unless `disable_v2_behavior()` is in force. Where it is, Keras 3's
layers reject such an object as a size.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import KERAS
from codemods.domain.graphs.graph_mode import has_v1_behavior, is_tf1_graph, programs_of
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.values import Value
from codemods.project.names import refers_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.implied import Each
from codemods.syntax.tree import module_of

rule = Rule("dimension-value", __doc__)

SHAPE_METHODS = ("with_rank", "with_rank_at_least", "with_rank_at_most", "merge_with")
SIZES = ("units", "filters", "input_dim", "output_dim")


@rule.on_attribute("value")
def value_of_dimension(node: ast.Attribute) -> Iterator[Finding]:
    if not isinstance(node.ctx, ast.Load) or not infer(node.value).may(may_be_dimension):
        return
    programs = programs_of(module_of(node))
    if all(program.has_v1_behavior for program in programs):
        return
    # Where the file may also run with the old shapes, the helper serves both.
    is_either = any(program.has_v1_behavior or program.graph_code for program in programs)
    template = "$tensorflow.compat.dimension_value({size})" if is_either else "{size}"
    assumes = None if infer(node.value).must(is_dimension) else "this is always an item of a shape"
    fix = Fix(replace(node, code(template, size=node.value)), assumes=assumes)
    yield Finding(node, "the items of a shape are now plain integers; drop .value", fix)


@rule.on_call(when=KERAS.match)
def given_to_keras(call: Call) -> Iterator[Finding]:
    if not is_tf1_graph(call.node):
        return
    for size in filter(None, map(call.argument, SIZES)):
        if has_v1_behavior(call.node) and infer(size).may(may_be_dimension):
            fix = Fix(replace(size, code("int({size})", size=size)))
            yield Finding(size, "Keras 3 takes no Dimension as a size; wrap it in int()", fix)


def may_be_dimension(value: Value) -> bool:
    whole = taken_from(value)
    return whole is not None and infer(whole).may(is_shape)


def is_dimension(value: Value) -> bool:
    whole = taken_from(value)
    return whole is not None and infer(whole).must(is_shape)


def taken_from(item: Value) -> Value | None:
    match item.node:
        case ast.Subscript(slice=ast.Slice()):
            return None
        case ast.Subscript(whole) | Each(whole):
            return item.at(whole)
    return None


def is_shape(value: Value) -> bool:
    match value.node:
        case ast.Attribute(attr="shape") | ast.Call(func=ast.Attribute(attr="get_shape")):
            return True
        case ast.Call(func=ast.Attribute(attr=method)) if method in SHAPE_METHODS:
            return True
        case ast.Call(func=func):
            return refers_to(func, "tensorflow.TensorShape")
        case ast.Subscript(value=whole, slice=ast.Slice()):
            return all(is_shape(part) for part in infer(value.at(whole)) if part != value)
    return False
