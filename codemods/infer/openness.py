"""Whether the code shows what kind of thing a value is, and if not, why."""

import ast

from codemods.infer.callees import project_class
from codemods.infer.containers import contents
from codemods.infer.models.python import builtin
from codemods.infer.solver import infer, search
from codemods.infer.values import Reason, Unknown, Value
from codemods.project.names import qualified
from codemods.syntax.implied import Each

MODELLED = ("tensorflow", "keras", "numpy", "math", "functools")


def why_open(value: Value | ast.AST) -> Reason | None:
    """Why the value may be anything, as a part of what `json.load` gives may."""
    reasons = (_reason(root) for origin in infer(value) for root in search(origin, _whole))
    return next(filter(None, reasons), None)


def why_open_keys(mapping: Value | ast.AST) -> Reason | None:
    """Why `*args` or `**kwargs` may give other arguments than those that are seen."""
    for origin in infer(mapping):
        held = contents(origin)
        if held is None:
            return why_open(origin) or Reason.UNMODELLED
        if held.gap or any(entry.key is None for entry in held.entries):
            return held.gap or Reason.UNMODELLED
    return None


def _whole(part: Value) -> list[Value]:
    """What an attribute, an item or a result is taken from."""
    match node := part.node:
        case _ if isinstance(part, Unknown) or qualified(node) or project_class(part):
            return []
        case ast.Attribute(attr="shape"):
            return []
        case ast.Call(whole) | ast.Attribute(whole) | ast.Subscript(whole) | Each(whole):
            return [] if contents(part) else [part.at(whole)]
    return []


def _reason(root: Value) -> Reason | None:
    if isinstance(root, Unknown):
        return root.reason
    if name := qualified(root.node):
        return None if name.partition(".")[0] in MODELLED else Reason.UNMODELLED
    is_undefined = isinstance(root.node, ast.Name) and builtin(root.node) in (None, "eval", "input")
    return Reason.UNMODELLED if is_undefined else None
