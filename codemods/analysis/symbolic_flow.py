"""Every expression that holds a symbolic tensor while a model is being wired.

They are found by going forward from each `Input`, so the cost follows the size of the models and
not that of the project. The search stops where a loss or a layer captures a tensor, since that code
runs later, at each step.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from codemods.analysis.calls import Call
from codemods.analysis.captures import captures_in, captures_of, compile_calls, objectives
from codemods.analysis.classes import class_of_method, derives_from, own_method
from codemods.analysis.facts import fact
from codemods.analysis.instances import LAYER
from codemods.analysis.mentions import mentions
from codemods.analysis.origins import callers, origins
from codemods.analysis.project import Module, Project
from codemods.analysis.references import calls_to
from codemods.analysis.support_copies import is_support
from codemods.analysis.symbolic import (
    SOURCES,
    WIRING_ATTRIBUTES,
    WIRING_METHODS,
    is_source,
    is_symbolic,
    is_symbolic_tensor,
)
from codemods.analysis.tree import (
    call_given,
    call_of,
    dotted,
    function_of,
    module_of,
    parent,
    position,
    scope_of,
)
from codemods.analysis.uses import onward
from codemods.analysis.values import Frame, Value


@dataclass(frozen=True)
class Wiring:
    expressions: tuple[ast.expr, ...] = ()
    """Symbolic tensors, and lists or dicts of them, in source order."""
    in_layers: tuple[ast.expr, ...] = ()
    """Symbolic tensors that a layer's code reads from outside its arguments."""


def wiring_in(module: Module) -> Wiring:
    return _wiring(module.project, module.group).get(module.path, Wiring())


def tensors_in(module: Module) -> Iterator[ast.expr]:
    """The expressions that are single symbolic tensors."""
    return filter(is_symbolic_tensor, wiring_in(module).expressions)


def calls_given_tensors(module: Module) -> list[Call]:
    """The calls that have a symbolic tensor among their arguments."""
    takers = (_taker(node) for node in wiring_in(module).expressions)
    return [Call(node) for node in dict.fromkeys(filter(None, takers))]


def _taker(argument: ast.AST) -> ast.Call | None:
    above = parent(argument)
    return call_given(above if isinstance(above, ast.Starred) else argument)


def may_be_real(node: ast.expr) -> bool:
    """Whether a symbolic expression can also hold numbers, as in a helper that serves both."""
    function = function_of(node)
    if function and (getattr(function, "name", "") == "call" and class_of_method(function)):
        return True
    if function and not all(map(call_of, mentions(function))):
        return True
    frames: list[Frame | None] = [*callers(function)] if function else []
    found = [origin for frame in frames or [None] for origin in origins(Value(node, frame))]
    return not all(is_symbolic(f) or isinstance(f.node, ast.Constant) for f in found)


@fact
def _wiring(project: Project, group: frozenset[Path]) -> dict[Path, Wiring]:
    queue: list[ast.AST] = list(_sources(project, group))
    if not queue:
        return {}
    in_losses = set(_captured_by_losses(project, group))
    in_layers = set(_captured_by_layers(project, group))
    seen = set(queue)
    found: dict[Path, list[ast.expr]] = defaultdict(list)
    for node in queue:
        if node in in_losses or is_support(node):
            continue
        if isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", 0), ast.Store):
            if not is_symbolic(node):
                continue
            found[module_of(node).path].append(node)
        fresh = [] if node in in_layers else [n for n in _later(node) if n not in seen]
        seen.update(fresh)
        queue += fresh
    for nodes in found.values():
        nodes.sort(key=position)
    return {
        path: Wiring(
            tuple(n for n in nodes if n not in in_layers), tuple(n for n in nodes if n in in_layers)
        )
        for path, nodes in found.items()
    }


def _later(node: ast.AST) -> Iterator[ast.AST]:
    """Where the node's value goes, and the expressions that are worked out from it."""
    yield from onward(node)
    if isinstance(getattr(node, "ctx", None), ast.Store):
        yield from _augmented(node)
    above = parent(node)
    if isinstance(above, ast.Attribute):
        above = call_of(above)
    yield from filter(None, [_taker(node), above if isinstance(above, ast.expr) else None])


def _augmented(target: ast.AST) -> list[ast.AST]:
    """The targets of `x += ...`, which reads the variable without naming it twice."""
    bindings = scope_of(target).bindings.get(dotted(target) or "", [])
    return [binding for binding in bindings if isinstance(parent(binding), ast.AugAssign)]


def _sources(project: Project, group: frozenset[Path]) -> Iterator[ast.expr]:
    if not project.mentioning("keras", group):
        return
    yield from calls_to(project, *SOURCES, near=group)
    for name in (*WIRING_ATTRIBUTES, *WIRING_METHODS):
        for module in project.mentioning(name, group):
            reads = (a for a in module.attributes(name) if isinstance(a.ctx, ast.Load))
            nodes = (call_of(read) or read for read in reads)
            yield from (n for n in nodes if origins(n) == (Value(n),) and is_source(Value(n)))


def _captured_by_losses(project: Project, group: frozenset[Path]) -> Iterator[ast.expr]:
    for module in project.mentioning("compile", group):
        for call in compile_calls(module):
            for objective in objectives(call):
                yield from captures_of(objective).reads


def _captured_by_layers(project: Project, group: frozenset[Path]) -> Iterator[ast.expr]:
    for node in calls_to(project, "keras.layers.Lambda", near=group):
        if function := Call(node).argument("function", position=0):
            yield from captures_of(function).reads
    for module in project.mentioning("call", group):
        for cls in module.nodes(ast.ClassDef):
            if (method := own_method(cls, "call")) and derives_from(cls, LAYER):
                yield from captures_in(method).reads
