"""Whether a plain Python value is a string, a float or None, where its content is not known."""

import ast

from codemods.analysis.division import is_marked
from codemods.analysis.names import qualified
from codemods.analysis.origins import origins, search
from codemods.analysis.tree import module_of
from codemods.analysis.values import Value

TEXT_METHODS = ("join", "format", "lower", "upper", "strip", "replace", "decode", "read")
ROUNDING = ("numpy.ceil", "numpy.floor", "numpy.round", "numpy.around", "numpy.rint")
FLOAT_RESULTS = (*ROUNDING, "numpy.sqrt", "math.sqrt", "math.pow")


def may_be_none(value: Value | ast.AST) -> bool:
    return any(getattr(found.node, "value", 0) is None for found in origins(value))


def may_be_text(value: Value) -> bool:
    return any(map(_is_text, search(value, operands)))


def _is_text(origin: Value) -> bool:
    match origin.node:
        case ast.Constant(str() | bytes()) | ast.JoinedStr() | ast.Call(ast.Name("str")):
            return True
        case ast.Call(ast.Attribute(attr=method) as func):
            return method in TEXT_METHODS and not qualified(func)
    return False


def may_be_float(value: Value) -> bool:
    return any(map(_is_float, search(value, operands)))


def _is_float(origin: Value) -> bool:
    match origin.node:
        case ast.BinOp(op=ast.Div()):
            return not is_marked(module_of(origin.node))  # Python 2's are another rule's to settle.
        case ast.Call(func):
            return qualified(func) in FLOAT_RESULTS
    return isinstance(origin.node, ast.Constant) and isinstance(origin.node.value, float)


def operands(value: Value) -> list[Value]:
    """The parts of a computation that pass their type on to its result."""
    match value.node:
        case ast.BinOp(left, _, right):
            return [value.at(left), value.at(right)]
        case ast.Call(ast.Name("max" | "min"), arguments):
            return [value.at(argument) for argument in arguments]
    return []
