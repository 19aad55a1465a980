"""The literals that a name is put together from, be it a layer's or an activation's."""

import ast

from codemods.infer.constants import TEXT_METHODS
from codemods.infer.containers import contents
from codemods.infer.solver import search
from codemods.infer.values import Value

Literal = ast.Constant | ast.JoinedStr


def literals_in(name: Value) -> list[Literal]:
    return [found.node for found in search(name, _pieces) if isinstance(found.node, Literal)]


def with_slashes(name: Value) -> list[Literal]:
    return [literal for literal in literals_in(name) if "/" in fixed_text(literal)]


def fixed_text(literal: Literal) -> str:
    pieces = literal.values if isinstance(literal, ast.JoinedStr) else [literal]
    return "".join(str(piece.value) for piece in pieces if isinstance(piece, ast.Constant))


def _pieces(text: Value) -> list[Value]:
    match text.node:
        case ast.BinOp(left, ast.Add() | ast.Mod(), right):
            return [text.at(left), text.at(right)]
        case ast.JoinedStr(values):
            return [text.at(v.value) for v in values if isinstance(v, ast.FormattedValue)]
        case ast.Call(ast.Attribute(template, "format" | "join"), args, keywords):
            return [text.at(part) for part in [template, *args, *(k.value for k in keywords)]]
        case ast.Call(ast.Attribute(whole, method)) if method in TEXT_METHODS:
            return [text.at(whole)]
    return held.iterated if (held := contents(text)) else []
