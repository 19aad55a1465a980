"""The divisions whose result may differ between Python 2 and 3."""

import ast
import re

from codemods.analysis.implied import Each
from codemods.analysis.names import qualified
from codemods.analysis.origins import origins, search
from codemods.analysis.project import Module
from codemods.analysis.tree import dotted, last_name, parent
from codemods.analysis.uses import uses
from codemods.analysis.values import Value

MARKER = "# tfmod: converted from Python 2, where / rounded integers down"
GIVES_FLOATS = re.compile(r"float\d*|sqrt|exp|log\d*|mean|std|time|randn?|random|norm|linspace")
MAX_DEPTH = 8


def is_marked(module: Module) -> bool:
    return MARKER in module.source.text


def divisions_that_may_change(module: Module) -> list[ast.BinOp | ast.AugAssign]:
    futures = (s for s in module.nodes(ast.ImportFrom) if s.module == "__future__")
    if any(alias.name == "division" for statement in futures for alias in statement.names):
        return []
    sides: dict[ast.BinOp | ast.AugAssign, list[ast.expr]] = {
        **{node: [node.left, node.right] for node in module.nodes(ast.BinOp)},
        **{node: [node.value] for node in module.nodes(ast.AugAssign)},
    }
    divisions = (node for node in sides if isinstance(node.op, ast.Div))
    return [node for node in divisions if not any(map(_holds_a_float, sides[node]))]


def _holds_a_float(operand: ast.expr) -> bool:
    return any(_is_float(found.node) for found in search(Value(operand), _operands))


def _operands(value: Value) -> list[Value]:
    is_arithmetic = isinstance(value.node, ast.BinOp | ast.UnaryOp)
    parts = ast.iter_child_nodes(value.node) if is_arithmetic else []
    return [value.at(part) for part in parts if isinstance(part, ast.expr)]


def _is_float(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        name, last = qualified(node.func) or "", last_name(node.func) or ""
        is_tensor = name.startswith(("tensorflow.", "keras.")) and not re.search("shape|size", last)
        return is_tensor or bool(GIVES_FLOATS.fullmatch(last))
    return isinstance(node, ast.Constant) and isinstance(node.value, float)


def is_a_count(division: ast.AST) -> bool:
    """Whether the result reaches `range`, which refused floats in Python 2 too."""
    takers = (parent(use) for use in uses(division))
    return any(isinstance(t, ast.Call) and dotted(t.func) == "range" for t in takers)


def is_integer(value: Value | ast.AST, depth: int = 0) -> bool:
    return depth < MAX_DEPTH and all(_is_integer(found, depth + 1) for found in origins(value))


def _is_integer(value: Value, depth: int) -> bool:
    match value.node:
        case ast.Constant(value=int()) | ast.Call(func=ast.Name("len" | "int")):
            return True
        case Each(value=ast.Call(func=ast.Name("range"))):
            return True
        case ast.Subscript(value=ast.Attribute(attr="shape"), slice=index):
            return not isinstance(index, ast.Slice)
        case ast.BinOp(left=left, op=op, right=right) if not isinstance(op, ast.Pow):
            return is_integer(value.at(left), depth) and is_integer(value.at(right), depth)
    return False
