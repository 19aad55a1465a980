"""What a run of the program has seen an expression to be: one more thing that it *may* be."""

import ast
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from codemods.infer.values import Value
from codemods.project.names import External
from codemods.syntax.implied import Outside
from codemods.syntax.tree import ancestors, dotted, implied, is_implied, module_of, parent

Observations = Mapping[Path, Mapping[str, Sequence[str]]]
"""For each file and site, expressions such as `'rmsprop'` or `keras.optimizers.SGD(**...)`."""
KINDS = (ast.Constant, ast.UnaryOp, ast.List, ast.Tuple, ast.Dict, ast.Call, ast.Attribute)


def site_of(node: ast.AST) -> str:
    """It outlasts edits round the expression, as a line number would not."""
    owners = (
        above for above in ancestors(node) if isinstance(above, ast.FunctionDef | ast.ClassDef)
    )
    return f"{'.'.join(reversed([owner.name for owner in owners]))}: {ast.unparse(node)}"


def observed(node: ast.AST) -> list[Value]:
    module = module_of(node)
    sites = module.project.observed.get(module.path)
    if not sites or is_implied(node) or not _is_given(node):
        return []
    known: dict[str, ast.expr] = vars(node).setdefault("observed", {})
    for text in sites.get(site_of(node), ()):
        with suppress(SyntaxError, ValueError, RecursionError):
            if text not in known:
                known[text] = _placed(ast.parse(text, mode="eval").body, node)
                # It is written in no call, so no rule takes it for an argument's own text.
                vars(known[text])["parent"] = implied(ast.Expr(known[text]), node)
    return [Value(seen) for seen in known.values()]


def is_observed(node: object) -> bool:
    return "is_observed" in getattr(node, "__dict__", ())


def _is_given(node: ast.AST) -> bool:
    """A variable may hold other things elsewhere. A setting that a fix has moved is the same."""
    is_setting = isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Load)
    return is_setting or isinstance(parent(node), ast.Call | ast.keyword)


def _placed(node: ast.expr, at: ast.AST) -> ast.expr:
    """The expression as if it stood at `at`, with its names meaning what they spell."""
    if name := dotted(node):
        node, top = ast.Name(name.rpartition(".")[2], ast.Load()), name.partition(".")[0]
        vars(node)["meanings"] = (External(name, top, implied(ast.alias(top), at)),)
    elif not isinstance(node, KINDS) or getattr(node, "value", None) is ...:
        node = Outside()
    for holder in [node, *getattr(node, "keywords", ())]:
        vars(implied(holder, at))["is_observed"] = True
        for field, value in ast.iter_fields(holder):
            parts = value if isinstance(value, list) else [value]
            placed = [_placed(p, at) if isinstance(p, ast.expr) else p for p in parts]
            for part in (part for part in placed if isinstance(part, ast.expr)):
                vars(part)["parent"] = holder
            setattr(holder, field, placed if isinstance(value, list) else placed[0])
    for keyword in getattr(node, "keywords", ()):
        vars(keyword)["parent"] = node
    return node
