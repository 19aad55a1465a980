"""Python that surely hangs on a tensor, and so runs in a graph only through AutoGraph."""

import ast
import re
from collections.abc import Iterator, Sequence

from codemods.api.aliases import plain
from codemods.infer.calls import as_call
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import Function, function_of, parent, walk

TENSOR_OP = re.compile(
    r"(tensorflow(\.math|\.random|\.linalg)?|keras\.backend)\."
    r"(reduce_\w+|logical_\w+|(not_)?equal|(less|greater)(_equal)?|is_(nan|inf|finite)"
    r"|(random_)?(uniform|normal)|shape|size|rank|range|constant|cast|squeeze|count_nonzero"
    r"|(arg)?(max|min)|maximum|minimum|sum|mean|any|all|norm|abs|sqrt|(floor)?mod)"
)


def needs_autograph(function: Function, way: Sequence[Function]) -> Iterator[ast.expr]:
    """The tests, ranges and conversions in the function that are of tensors.

    `way` is the function that Keras calls, and then those that it calls in turn.
    """
    inputs = {read for parameter in _tensor_parameters(way[0]) for read in reads_of(parameter)}
    for node in walk(function, ast.AST):
        match node:
            case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.UnaryOp(ast.Not(), test):
                if _is_tensor(test, way, inputs):
                    yield test
            case ast.For(iter=given) | ast.Call(ast.Name("float" | "int"), [given]):
                if _is_tensor(given, way, inputs):
                    yield given
            case ast.Call(ast.Name("len"), [ast.Name() as given]) as length:
                if given in inputs:
                    yield length


def _tensor_parameters(entry: Function) -> list[ast.arg]:
    """The two inputs of a loss, or that of a layer if its use shows that it is no list."""
    parameters = [p for p in entry.args.args if p.arg != "self"]
    is_loss = len(parameters) == 2 and getattr(entry, "name", "") != "call"
    is_loss |= [p.arg for p in parameters[:2]] == ["y_true", "y_pred"]
    plain_ones = (
        p for p in parameters[: 1 + is_loss] if not any(map(_may_be_container, reads_of(p)))
    )
    return [p for p in plain_ones if is_loss or any(map(_is_computed_with, reads_of(p)))]


def _may_be_container(read: ast.Name) -> bool:
    """Whether the code asks what kind of thing it is, or takes it for a list or a dict."""
    match parent(read):
        case ast.Call(ast.Name("isinstance" | "type" | "zip")) | ast.Assign([ast.Tuple()]):
            return True
        case ast.Subscript(slice=ast.Constant(str())) | ast.Attribute(attr="items" | "keys"):
            return True
    return False


def _is_computed_with(read: ast.Name) -> bool:
    match parent(read):
        case ast.BinOp(op=ast.Sub() | ast.Div() | ast.Mult() | ast.Pow() | ast.MatMult()):
            return True
        case ast.Attribute(attr="shape") | ast.Subscript(slice=ast.Tuple()):
            return True
    return False


def _is_tensor(node: ast.expr, way: Sequence[Function], inputs: set[ast.Name]) -> bool:
    def is_source(found: Value) -> bool:
        call = as_call(found)
        if call is None:
            return False
        if TENSOR_OP.fullmatch(plain(qualified(call.node.func) or "")):
            return function_of(call.node) in way
        # By itself, `if self.bias` asks whether there is one.
        is_variable = call.method == "add_weight" or call.calls("tensorflow.Variable")
        return is_variable and bool(walk(node, ast.Compare))

    parts: list[ast.AST] = [node]
    for part in parts:
        parts += _operands(part)
    if not inputs.isdisjoint(parts):
        return True
    return any(map(is_source, search(Value(node), lambda v: list(map(v.at, _operands(v.node))))))


def _operands(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Compare(ops=[ast.Is() | ast.IsNot() | ast.In() | ast.NotIn(), *_]):
            return []
        case ast.Compare(left, _, [right, *_]) | ast.BinOp(left, _, right):
            return [left, right]
        case ast.UnaryOp(operand=inner) | ast.Subscript(value=inner):
            return [inner]
        case ast.BoolOp(values=parts) | ast.Call(ast.Name("range" | "abs"), parts):
            return parts
    return []
