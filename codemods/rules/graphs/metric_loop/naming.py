"""The name that a metric gets in its new home."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import count, islice

from codemods.rules.graphs.metric_loop.home import Home
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import enclosing, last_name, module_of, position, scope_of


def new_name(made: ast.expr, target: ast.expr | None, home: Home) -> str:
    """The metric's own name if nothing else has it, or else one that no other metric will get."""
    module = module_of(made)
    if not isinstance(target, ast.Name):
        kind = last_name(getattr(made, "func", made)) or "metrics"
        calls = [call for call in module.nodes(ast.Call) if last_name(call.func) == kind]
        return _prefixed(_named_after(kind), made, calls)
    stores = [n for n in module.nodes(ast.Name) if n.id == target.id and type(n.ctx) is ast.Store]
    if len(stores) == 1 and _is_free(target, home):
        return target.id
    return _prefixed(target.id, target, stores)


def numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}_{number}" for number in count(2))


def _named_after(kind: str) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind).lower()
    return name[name.index("metric") :] if "metric" in name else f"{name}_metric"


def _is_free(target: ast.Name, home: Home) -> bool:
    if len(reads_of(target)) < len(module_of(target).reads(target.id)):
        return False
    if any(target.id in scope.bindings for scope in scope_of(home.anchor).outwards()):
        return False
    return not (home.owner and _may_be_attribute(target))


def _may_be_attribute(target: ast.Name) -> bool:
    module, cls = module_of(target), enclosing(target, ast.ClassDef)
    if cls and (cls.bases or target.id in scope_of(cls.body[0]).bindings):
        return True
    return any(m.attributes(target.id) for m in module.project.mentioning(target.id, module))


def _prefixed(name: str, place: ast.AST, rivals: Sequence[ast.AST]) -> str:
    """Start with the function's name, and leave a number for each rival that comes earlier."""
    module, prefix = module_of(place), _function_name(place)
    earlier = [r for r in rivals if _function_name(r) == prefix and position(r) < position(place)]
    candidates = numbered(f"{prefix}_{name}")
    free = (c for c in candidates if c not in module.identifiers and not module.attributes(c))
    return next(islice(free, len(earlier), None))


def _function_name(node: ast.AST) -> str:
    function = enclosing(node, ast.FunctionDef)
    return function.name.strip("_") if function else ""
