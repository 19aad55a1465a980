"""The keywords that `**options` gives to a call, where the project writes the dict out."""

import ast
from keyword import iskeyword

from codemods.infer.containers import held_by
from codemods.infer.solver import infer
from codemods.infer.values import Value
from codemods.project.queries import memoized
from codemods.syntax.assignments import entries
from codemods.syntax.implied import item
from codemods.syntax.tree import (
    dotted,
    implied,
    text_of,
)


def keywords_of(call: ast.Call) -> list[ast.keyword]:
    """The call's keywords, with the options of each known dict in place of its `**`."""
    return [found for k in call.keywords for found in (not k.arg and spread(k)) or [k]]


@memoized
def spread(unpacking: ast.keyword) -> list[ast.keyword]:
    """The keywords that `**options` gives, if they are the same each time. Else there are none."""
    names = _keys(unpacking.value) if _is_a_lookup(unpacking.value) else []
    return [_option(unpacking, name) for name in names]


def _is_a_lookup(node: ast.expr) -> bool:
    if isinstance(node, ast.Subscript):
        return isinstance(node.slice, ast.Constant | ast.Name) and _is_a_lookup(node.value)
    return dotted(node) is not None


def _keys(mapping: ast.expr) -> list[str]:
    origins = infer(mapping)
    held = held_by(Value(mapping)) if origins.must(lambda o: entries(o.node) is not None) else None
    if held is None or held.length is None:
        return []
    names = list(dict.fromkeys(entry.key for entry in held.entries))
    return [str(name) for name in names] if all(map(_is_keyword, names)) else []


def _is_keyword(key: object) -> bool:
    return isinstance(key, str) and key.isidentifier() and not iskeyword(key)


def _option(unpacking: ast.keyword, name: str) -> ast.keyword:
    """The `lr=options["lr"]` that `**options` implies. A fix to it first has it spelt out."""
    known: dict[str, ast.keyword] = vars(unpacking).setdefault("options", {})
    if name in known:
        return known[name]
    key = implied(ast.Constant(name), unpacking.value)
    value = implied(ast.Subscript(unpacking.value, key, ast.Load()), unpacking.value)
    option = known[name] = implied(ast.keyword(name, value), unpacking)
    lookup = f'{text_of(unpacking.value)}["{name}"]'
    vars(value).update(parent=option, unpacking=unpacking, text=lookup)
    vars(option).update(unpacking=unpacking, text=f"{name}={lookup}")
    return option


def unpacking_of(node: ast.AST) -> ast.keyword | None:
    """The `**options`, if the node is a keyword that it implies, or that keyword's value."""
    found: ast.keyword | None = vars(node).get("unpacking")
    return found


def possible_options(unpacking: ast.keyword) -> list[ast.keyword]:
    """The keywords that `**options` is seen to give at times, even if it may give others too."""
    held = held_by(Value(unpacking.value))
    names = dict.fromkeys(e.key for e in held.entries if not e.is_taken) if held else {}
    return [_option(unpacking, str(name)) for name in names if _is_keyword(name)]


def possible_positions(call: ast.Call) -> list[ast.expr]:
    """The positional arguments, with `args[0]` and so on for what `*args` is seen to give."""
    last = next((given for given in call.args if isinstance(given, ast.Starred)), None)
    if last is None or last is not call.args[-1]:
        return call.args
    held = held_by(Value(last.value))
    count = max((e.key + 1 for e in held.entries if type(e.key) is int), default=0) if held else 0
    return [*call.args[:-1], *(item(last.value, place) for place in range(count)), last]
