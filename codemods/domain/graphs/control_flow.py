"""Python that surely hangs on a tensor, and so runs in a graph only through AutoGraph."""

import ast
from collections.abc import Iterator, Sequence

from codemods.api.aliases import plain
from codemods.infer.models.kinds import Kind, listed, may_be, must_be, operands
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import Function, function_of, parent, walk

OP_MODULES = ("math", "random", "linalg", "nn")
"""Those under `tensorflow` whose functions compute. Others give lists, settings and the like."""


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
    written = [Value(node)]
    for part in written:
        written += _decided_by(part)
    if not inputs.isdisjoint(part.node for part in written):
        return True
    # By itself, `if self.bias` asks whether there is one.
    is_compared = bool(walk(node, ast.Compare))
    return any(
        (is_compared and may_be(found, Kind.VARIABLE))
        or (_is_op(found) and function_of(found.node) in way)
        for found in search(Value(node), _decided_by)
    )


def _is_op(value: Value) -> bool:
    """Whether this is a call to TensorFlow that gives one tensor."""
    name = qualified(value.node.func) if isinstance(value.node, ast.Call) else None
    module, _, function = plain(name or "").rpartition(".")
    is_op = module.removeprefix("tensorflow.") in ("tensorflow", "keras.backend", *OP_MODULES)
    return is_op and function not in listed("not_one_tensor") and must_be(value, Kind.TENSOR)


def _decided_by(test: Value) -> list[Value]:
    match test.node:
        case ast.Subscript(whole):
            return [test.at(whole)]
        case ast.BoolOp(values=parts) | ast.Call(ast.Name("range" | "abs"), parts):
            return list(map(test.at, parts))
    return operands(test)
