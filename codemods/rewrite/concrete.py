"""Reads a list with LibCST: its items, their commas and the space between them."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

import libcst as cst

from codemods.rewrite.outline import Outline, Span
from codemods.rewrite.style import name_span
from codemods.syntax.tree import module_of, span

Owner = ast.AST | list[ast.stmt]
"""A call, list, dict, function, `with` or import, or the statements of one line."""
Space = cst.BaseParenthesizableWhitespace
NOTHING = cst.SimpleWhitespace("")
COLON = re.compile("#.*|(:)")
code_of = cst.Module([]).code_for_node


@dataclass(eq=False)
class Item:
    before: Space
    code: str
    comma: str = ","
    node: ast.AST | None = None


def read(owner: Owner) -> tuple[Outline, list[Item], Space]:
    """The owner's outline, the items in it, and the space before the closing bracket."""
    outline, nodes = _outlined(owner)
    space, elements, closing = _parsed(owner, outline.code)
    items = []
    for element in elements:
        code, comma, after = _taken_apart(element)
        items.append(Item(space, code, comma, nodes.get(outline.first_operand(code))))
        space = after
    return outline, items, space if closing.empty else closing


def has_bare_generator(owner: Owner) -> bool:
    """The span of the generator in `f(x for x in y)` includes the parentheses of the call."""
    return isinstance(owner, ast.Call) and [span(a)[1] for a in owner.args[:1]] == [span(owner)[1]]


def _outlined(owner: Owner) -> tuple[Outline, dict[Span, ast.AST]]:
    first, last = (owner[0], owner[-1]) if isinstance(owner, list) else (owner, owner)
    text, start, end = module_of(first).source.text, span(first)[0], span(last)[1]
    nodes = {span(node): node for node in (owner if isinstance(owner, list) else _operands(owner))}
    if has_bare_generator(owner):
        (opening, closing), generator = nodes.popitem()
        nodes[opening + 1, closing - 1] = generator
    if isinstance(owner, ast.FunctionDef):
        nodes[name_span(owner)] = owner
    if isinstance(owner, ast.FunctionDef | ast.With):
        end = next(found.end() for found in COLON.finditer(text, max(nodes)[1]) if found[1])
    return Outline(text, (start, end), list(nodes)), nodes


def _operands(owner: ast.AST) -> list[ast.AST]:
    skipped = {*getattr(owner, "body", []), *getattr(owner, "decorator_list", [])}
    children = (child for child in ast.iter_child_nodes(owner) if child not in skipped)
    return [n for c in children for n in ([c] if hasattr(c, "lineno") else _operands(c))]


def _parsed(owner: Owner, code: str) -> tuple[Space, Sequence[cst.CSTNode], Space]:
    """The space after the opening bracket, the elements, and the space before the closing one."""
    node: cst.CSTNode
    if isinstance(owner, ast.expr):
        node = cst.parse_expression(f"({code})")
    else:
        node = cst.parse_statement(f"{code} pass" if code.endswith(":") else code)
    match node:
        case cst.Call():
            return node.whitespace_before_args, node.args, NOTHING
        case cst.List():
            return node.lbracket.whitespace_after, node.elements, node.rbracket.whitespace_before
        case cst.Dict():
            return node.lbrace.whitespace_after, node.elements, node.rbrace.whitespace_before
        case cst.FunctionDef():
            return node.whitespace_before_params, node.params.children, NOTHING
        case cst.With():
            return _maybe_bracketed(node, node.items)
        case cst.SimpleStatementLine([cst.Import([*names]) | cst.ImportFrom(names=[*names])]):
            return _maybe_bracketed(node.body[0], names)
    return NOTHING, cst.ensure_type(node, cst.SimpleStatementLine).body, NOTHING


def _maybe_bracketed(
    node: cst.CSTNode, elements: Sequence[cst.CSTNode]
) -> tuple[Space, Sequence[cst.CSTNode], Space]:
    match getattr(node, "lpar", None), getattr(node, "rpar", None):
        case cst.LeftParen(opening), cst.RightParen(closing):
            return opening, elements, closing
    return NOTHING, elements, NOTHING


def _taken_apart(element: cst.CSTNode) -> tuple[str, str, Space]:
    """An element's code, its comma, and the space after it, which LibCST keeps in many places."""
    code, comma = code_of(element), getattr(element, "comma", getattr(element, "semicolon", None))
    if isinstance(comma, cst.Comma | cst.Semicolon):
        mark = code_of(comma.with_changes(whitespace_after=NOTHING))
        return code.removesuffix(code_of(comma)), mark, comma.whitespace_after
    fields = ("whitespace_after_arg", "whitespace_after_param", "whitespace_after")
    after = next((getattr(element, f) for f in fields if hasattr(element, f)), NOTHING)
    return code.removesuffix(code_of(after)), "", after
