"""The keywords that `**options` gives to a call, where the project writes the dict out."""

import ast
from keyword import iskeyword

from codemods.analysis.assignments import entries, later_additions
from codemods.analysis.constants import constant
from codemods.analysis.facts import memoized
from codemods.analysis.origins import callers, origins, search
from codemods.analysis.tree import (
    ancestors,
    call_of,
    dotted,
    enclosing,
    function_of,
    implied,
    last_name,
    parent,
    text_of,
    walk,
)
from codemods.analysis.uses import reads_of, uses
from codemods.analysis.values import Value
from codemods.api.signature import Signature

CHANGING = ("clear", "pop", "popitem", "setdefault", "update")


def keywords_of(call: ast.Call) -> list[ast.keyword]:
    """The call's keywords, with the options of each known dict in place of its `**`."""
    return [found for k in call.keywords for found in (not k.arg and spread(k)) or [k]]


@memoized
def spread(unpacking: ast.keyword) -> list[ast.keyword]:
    """The keywords that `**options` gives, if they are the same each time. Else there are none."""
    names = _keys(unpacking.value) if _is_a_lookup(unpacking.value) else []
    known: dict[str, ast.keyword] = vars(unpacking).setdefault("options", {})
    return [known.get(n) or known.setdefault(n, _option(unpacking, n)) for n in names]


def _is_a_lookup(node: ast.expr) -> bool:
    if isinstance(node, ast.Subscript):
        return isinstance(node.slice, ast.Constant | ast.Name) and _is_a_lookup(node.value)
    return dotted(node) is not None


def _keys(mapping: ast.expr) -> list[str]:
    found = [value.node for value in origins(mapping)]
    keys = [[getattr(key, "value", None) for key, _ in entries(node) or []] for node in found]
    names = [k for k in keys[0] if isinstance(k, str) and k.isidentifier() and not iskeyword(k)]
    if not names or any(other != names for other in keys):
        return []
    # An update of a whole configuration may replace the part that holds these options.
    outer = (a for node in found for a in ancestors(node) if entries(a) is not None)
    return [] if any(map(_is_changed, [*found, *outer])) else names


def _is_changed(mapping: ast.AST) -> bool:
    for above in map(parent, uses(mapping)):
        is_item_set = isinstance(above, ast.Subscript) and not isinstance(above.ctx, ast.Load)
        if is_item_set or getattr(above, "attr", None) in CHANGING:
            return True
    return False


def _option(unpacking: ast.keyword, name: str) -> ast.keyword:
    """The `lr=options["lr"]` that `**options` implies. A fix to it first has it spelt out."""
    key = implied(ast.Constant(name), unpacking.value)
    value = implied(ast.Subscript(unpacking.value, key, ast.Load()), unpacking.value)
    option = implied(ast.keyword(name, value), unpacking)
    lookup = f'{text_of(unpacking.value)}["{name}"]'
    vars(value).update(parent=option, unpacking=unpacking, text=lookup)
    vars(option).update(unpacking=unpacking, text=f"{name}={lookup}")
    return option


def unpacking_of(node: ast.AST) -> ast.keyword | None:
    """The `**options`, if the node is a keyword that it implies, or that keyword's value."""
    found: ast.keyword | None = vars(node).get("unpacking")
    return found


def possible_keys(options: Value) -> set[str]:
    """The keywords that `**options` is seen to hold at times, even if it may hold others too."""
    found = list(search(options, _merged))
    keys = (value.at(key) for value in found for key in _written_keys(value.node))
    return {key for key in map(constant, keys) if isinstance(key, str)} - _taken_out(found)


def _merged(options: Value) -> list[Value]:
    match options.node:
        case ast.Dict(keys, values):
            return [options.at(v) for key, v in zip(keys, values, strict=True) if key is None]
        case ast.Call(ast.Name("dict"), others, keywords):
            return [*map(options.at, [*others, *(k.value for k in keywords if not k.arg)])]
        case ast.Call(ast.Attribute(original, "copy")):
            return [options.at(original)]
    return [Value(keyword.value) for keyword in _gathered(options.node) if not keyword.arg]


def _written_keys(node: ast.AST) -> list[ast.AST]:
    keywords = node.keywords if isinstance(node, ast.Call) and dotted(node.func) == "dict" else []
    names = (k for k in [*keywords, *_gathered(node)] if k.arg)
    keys: list[ast.AST | None] = [implied(ast.Constant(k.arg), k.value) for k in names]
    keys += getattr(node, "keys", [])
    keys += [key for key, _ in later_additions(node)] if isinstance(node, ast.expr) else []
    return list(filter(None, keys))


def _gathered(parameter: ast.AST) -> list[ast.keyword]:
    """What the callers of a function leave for its `**kwargs`."""
    function = function_of(parameter) if isinstance(parameter, ast.arg) else None
    if function is None or function.args.kwarg is not parameter:
        return []
    if getattr(function, "name", "") == "__init__" and _is_chained(parameter):
        return []  # Such keywords are judged where the subclass is given them.
    calls = (frame.calls[-1].node for frame in callers(function))
    given = (keyword for call in calls for keyword in getattr(call, "keywords", []))
    return [k for k in given if not Signature.of(function.args).names(k.arg or "")]


def _is_chained(kwargs: ast.AST) -> bool:
    takers = (enclosing(read, ast.Call) for read in reads_of(kwargs))
    return any(taker and last_name(taker.func) == "__init__" for taker in takers)


def _taken_out(holders: list[Value]) -> set[object]:
    """The keys that are popped or deleted. A `**kwargs` also loses those that are named."""
    taken: set[object] = set()
    for holder in (value.node for value in holders):
        for above in map(parent, uses(holder)):
            if isinstance(above, ast.Subscript) and isinstance(above.ctx, ast.Del):
                taken.add(constant(above.slice))
            elif above and getattr(above, "attr", None) == "pop" and (call := call_of(above)):
                taken.update(map(constant, call.args[:1]))
        if isinstance(holder, ast.arg) and (function := function_of(holder)):
            taken.update(parameter.arg for parameter in walk(function.args, ast.arg))
    return taken
