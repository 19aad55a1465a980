"""Where a model's class is named, so that a fix can give it a class that does more."""

import ast

from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.values import Value
from codemods.project.classes import own_ancestry, own_method
from codemods.project.names import meanings, refers_to
from codemods.project.support_code.copies import support_name
from codemods.syntax.tree import walk

WRITTEN_TO_CAPTURE = "OwnCapturingModel"


def class_names(model: Value) -> list[ast.expr] | None:
    """The callee that makes the model, or the base of its own class. None if one is not known."""
    names = [_class_name(found) for found in infer(model) if not _is_none(found.node)]
    return list(dict.fromkeys(filter(None, names))) if names and all(names) else None


def kind_of(name: ast.AST) -> str | None:
    """`Model`, `Sequential`, or the name of a class in the support code."""
    kinds = (kind for kind in ("Model", "Sequential") if refers_to(name, f"keras.{kind}"))
    if kind := next(kinds, None) or support_name(name):
        return kind
    return WRITTEN_TO_CAPTURE if any(map(is_written_to_capture, meanings(name))) else None


def is_written_to_capture(cls: object) -> bool:
    """Whether this is the short subclass that `eager-loss` writes beside a model."""
    forward = own_method(cls, "forward") if isinstance(cls, ast.ClassDef) else None
    return {"captured", "live"} <= {node.attr for node in walk(forward or [], ast.Attribute)}


def _class_name(model: Value) -> ast.expr | None:
    if isinstance(model.node, ast.Call) and kind_of(model.node.func):
        return model.node.func
    cls = project_class(model)
    bases = (base for member in (own_ancestry(cls) if cls else []) for base in member.bases)
    return next(filter(kind_of, bases), None)


def _is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None
