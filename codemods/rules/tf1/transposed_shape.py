"""A transposed convolution no longer takes its static batch size from `output_shape`.

It takes it from its input, where it is often unknown. Code that reads the shape of the result then
finds None, and `tf.reshape(y, y.get_shape())` raises. A reshape to `output_shape` brings it back.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.graph_mode import is_tf1_graph
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, calls_making
from codemods.infer.constants import constants
from codemods.infer.containers import contents
from codemods.infer.placement import is_pure
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.names import qualified, refers_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, parent

rule = Rule("transposed-shape", __doc__)

TRANSPOSES = ("conv1d_transpose", "conv2d_transpose", "atrous_conv2d_transpose")
GIVE_A_SHAPE = ("tensorflow.reshape", "tensorflow.shape")
MAX_OPS = 12
NO_EFFECT = "working out output_shape twice has no side effect"


@rule.on_call(*(f"tensorflow.nn.{name}" for name in TRANSPOSES))
def lost_batch_size(call: Call) -> Iterator[Finding]:
    shape = call.argument("output_shape")
    if shape is None or not is_tf1_graph(call.node) or infer(shape).must(is_dynamic):
        return
    if any(map(reads_batch_size, same_batch(call.node))):
        new = code("$tensorflow.reshape({call}, {shape})", call=call, shape=shape)
        fix = Fix(replace(call, new), assumes=None if is_pure(shape) else NO_EFFECT)
        cause = "the result no longer has the batch size of output_shape, which this code reads"
        yield Finding(call, f"{cause}; reshape it to output_shape", fix)


def is_dynamic(shape: Value) -> bool:
    """Whether the batch size comes from `tf.shape`, so that it was not known before either."""
    match shape.node:
        case ast.Call(func=func, args=[sizes]) if refers_to(func, "tensorflow.stack"):
            return infer(shape.at(sizes)).must(is_dynamic)
        case _ if contents(shape):
            return infer(shape.item(0)).must(is_dynamic)
        case ast.Subscript(value=whole):
            return bool(calls_making(shape.at(whole), "tensorflow.shape"))
    return bool(calls_making(shape, "tensorflow.shape"))


def same_batch(start: ast.expr) -> Iterator[ast.expr]:
    """The uses of a tensor, and of what ops make of it, up to a reshape."""
    made = [start]
    for tensor in made:
        for use in uses(tensor):
            yield use
            above = parent(use)
            is_op = isinstance(above, ast.Call) and use in above.args[:1] and qualified(above.func)
            if is_op and refers_to(getattr(above, "func", use), *GIVE_A_SHAPE):
                continue
            if isinstance(above, ast.expr) and (is_op or isinstance(above, ast.BinOp)):
                made += [above] if above not in made and len(made) < MAX_OPS else []


def reads_batch_size(tensor: ast.expr) -> bool:
    shape = parent(tensor)
    if not isinstance(shape, ast.Attribute) or shape.attr not in ("shape", "get_shape"):
        return False
    whole: ast.AST = call_of(shape) or shape
    if isinstance(listed := parent(whole), ast.Attribute) and listed.attr == "as_list":
        whole = call_of(listed) or listed
    match parent(whole):
        case ast.Subscript(slice=ast.Slice(lower=start)):
            return start is None or 0 in constants(start)
        case ast.Subscript(slice=index):
            return 0 in constants(index)
        case ast.Call(func=ast.Name("print" | "len" | "str")) | ast.FormattedValue():
            return False
    return True
