"""Every expression that holds a symbolic tensor while a model is being wired.

They are found by going forward from each `Input`, so the cost follows the size of the models and
not that of the project. The search stops where a loss or a layer captures a tensor, since that code
runs later, at each step.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from codemods.domain.keras.captures import captures_in, captures_of, compile_calls, objectives
from codemods.infer import infer
from codemods.infer.callers import callers
from codemods.infer.calls import Call
from codemods.infer.flows import flows_to
from codemods.infer.models.instances import LAYER
from codemods.infer.models.symbolic import (
    SOURCES,
    WIRING_ATTRIBUTES,
    WIRING_METHODS,
    is_several,
    is_source,
    is_symbolic,
    is_symbolic_tensor,
)
from codemods.infer.values import Frame, Value
from codemods.project.classes import class_of_method, derives_from
from codemods.project.mentions import mentions
from codemods.project.project import Module, Project
from codemods.project.queries import memoized, query, summary
from codemods.project.references import calls_to
from codemods.project.support_code.copies import is_support
from codemods.syntax.assignments import assigned
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import (
    Function,
    call_given,
    call_of,
    function_of,
    is_implied,
    last_name,
    module_of,
    parent,
    position,
    walk,
)


@dataclass(frozen=True)
class Wiring:
    expressions: tuple[ast.expr, ...] = ()
    """Symbolic tensors, and lists or dicts of them, in source order."""
    in_layers: tuple[ast.expr, ...] = ()
    """Symbolic tensors that a layer's code reads from outside its arguments."""


def wiring_in(module: Module) -> Wiring:
    return _wiring(module.project, module.group)[module.path] if _is_wired(module) else Wiring()


@summary
def _is_wired(module: Module) -> bool:
    """Kept between runs, so that an edit to any other file does not open those of the models."""
    return module.path in _wiring(module.project, module.group)


def tensors_in(module: Module, is_wanted: Callable[[ast.AST | None], bool]) -> Iterator[ast.expr]:
    """The single symbolic tensors whose parent passes a cheap test."""
    wanted = (node for node in wiring_in(module).expressions if is_wanted(parent(node)))
    return (node for node in wanted if not infer(node).may(is_several) or is_symbolic_tensor(node))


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
    found = [origin for frame in frames or [None] for origin in infer(Value(node, frame))]
    return not all(is_symbolic(f) or isinstance(f.node, ast.Constant) for f in found)


@query
def _wiring(project: Project, group: frozenset[Path]) -> dict[Path, Wiring]:
    queue: list[ast.AST] = list(_sources(project, group))
    if not queue:
        return {}
    in_losses = set(_captured_by_losses(project, group))
    in_lambdas, in_layers = set(_captured_by_lambdas(project, group)), set[ast.expr]()
    found: dict[Path, list[ast.expr]] = defaultdict(list)
    tensors, others = set[ast.expr](), set[ast.expr]()

    def visit(node: ast.expr, path: tuple[object, ...]) -> list[ast.expr] | None:
        if node in in_losses or is_support(node):
            return None
        given = map(assigned, definitions(node)) if isinstance(node, ast.Name) else ()
        is_known = node in tensors or not tensors.isdisjoint(given)
        if node in others or not (is_known or is_symbolic(node)):
            others.add(node)
            return [] if path else None
        if node not in tensors and not is_implied(node):
            tensors.add(node)
            found[module_of(node).path].append(node)
        if node in in_lambdas or _is_captured_by_a_layer(node):
            in_layers.add(node)
            return None
        return _derived(node)

    flows_to(*queue, visit=visit)
    for nodes in found.values():
        nodes.sort(key=position)
    return {
        path: Wiring(
            tuple(n for n in nodes if n not in in_layers), tuple(n for n in nodes if n in in_layers)
        )
        for path, nodes in found.items()
    }


def _derived(node: ast.AST) -> list[ast.expr]:
    """The expressions that may be worked out from a tensor."""
    above = parent(node)
    if isinstance(above, ast.AugAssign | ast.Assign | ast.For | ast.comprehension):
        # A layer's several outputs, or a tensor's rows, are taken apart.
        return [*walk(getattr(above, "targets", None) or [above.target], ast.Name, ast.Attribute)]  # type: ignore[union-attr]
    if isinstance(above, ast.Attribute):
        above = call_of(above)
    return [*filter(None, [_taker(node), above if isinstance(above, ast.expr) else None])]


def _sources(project: Project, group: frozenset[Path]) -> Iterator[ast.expr]:
    if not project.mentioning("keras", group):
        return
    yield from calls_to(project, *SOURCES, near=group)
    for name in (*WIRING_ATTRIBUTES, *WIRING_METHODS):
        for module in project.mentioning(name, group):
            yield from _sources_named(module, name) if _has_source(module, name) else ()


def _sources_named(module: Module, name: str) -> list[ast.expr]:
    reads = (a for a in module.attributes(name) if isinstance(a.ctx, ast.Load))
    nodes = (call_of(read) or read for read in reads)
    return [n for n in nodes if infer(n) == (Value(n),) and is_source(Value(n))]


@summary
def _has_source(module: Module, name: str) -> bool:
    return bool(_sources_named(module, name))


def _captured_by_losses(project: Project, group: frozenset[Path]) -> Iterator[ast.expr]:
    for module in project.mentioning("compile", group):
        for call in compile_calls(module):
            for objective in objectives(call):
                yield from captures_of(objective).reads


def _captured_by_lambdas(project: Project, group: frozenset[Path]) -> Iterator[ast.expr]:
    for node in calls_to(project, "keras.layers.Lambda", near=group):
        if function := Call(node).argument("function", position=0):
            yield from captures_of(function).reads


def _is_captured_by_a_layer(read: ast.expr) -> bool:
    """Only a layer whose `call` can lead to the read is looked into, since that is costly."""
    function = function_of(read)
    root = read.value if isinstance(read, ast.Subscript) else read
    if function is None or not isinstance(root, ast.Name | ast.Attribute | ast.Call):
        return False
    if isinstance(root, ast.Name) and all(function_of(d) is function for d in definitions(root)):
        return False
    if isinstance(root, ast.Call) and last_name(root.func) not in WIRING_METHODS:
        return False
    return any(read in _captured_in(method) for method in _calls_leading_to(function))


@memoized
def _calls_leading_to(function: Function) -> list[ast.FunctionDef]:
    reached = [function]
    for inner in reached:
        places = [inner, *(frame.site.node for frame in callers(inner))]
        reached += [f for f in dict.fromkeys(map(function_of, places)) if f and f not in reached]
    methods = (f for f in reached if isinstance(f, ast.FunctionDef) and f.name == "call")
    return [m for m in methods if (cls := class_of_method(m)) and derives_from(cls, LAYER)]


@memoized
def _captured_in(method: ast.FunctionDef) -> set[ast.expr]:
    return set(captures_in(method).reads)
