"""The calls that run one of the project's functions, and whether those are all."""

import ast
from typing import NamedTuple

from codemods.infer.callees import (
    callees,
    constructors,
    entered,
    functions,
    has_own_decorator,
    is_wrapped,
)
from codemods.infer.flows import MAX_TRACED, flows_to
from codemods.infer.solver import infer
from codemods.infer.takers import is_reader
from codemods.infer.values import Frame, Reason, Value
from codemods.project.classes import (
    are_related,
    class_of_method,
    class_of_self,
    is_overriding_library,
    is_property,
)
from codemods.project.mentions import instantiations, mentions
from codemods.project.names import meanings, qualified
from codemods.project.project import Module
from codemods.project.queries import current_query, query
from codemods.syntax.implied import decoration
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import Function, call_of, enclosing, kept_on_node, module_of, parent

MAX_CALLERS = 16
"""How many of a function's calls are looked into for what it is given."""
MAX_HOPS = 2
"""To see that `trainer.run()` calls a method can take the callers of its caller, and so on."""


class Callers(NamedTuple):
    frames: list[Frame]
    gap: Reason | None
    """Why something else may call it too."""


class _Found(NamedTuple):
    callers: Callers
    handles: list[ast.expr]


def callers(function: Function) -> list[Frame]:
    """The calls in the project that run this function."""
    return all_callers(function).frames


def all_callers(function: Function) -> Callers:
    return _searched(function).callers


def named_callers(function: Function) -> list[ast.Call]:
    """The calls that plainly run it. Much cheaper than `callers`, where a few will do."""
    named = _candidates(function)
    vague = set([node for node in named if _is_vague(node)][MAX_TRACED:])
    calls = filter(None, (call_of(node) for node in named if node not in vague))
    runs = ((c, _plainly_run_by(c) or _run_by(module_of(c), c, MAX_HOPS) or []) for c in calls)
    return [call for call, frames in runs if any(frame.function is function for frame in frames)]


def handles(function: Function) -> list[ast.expr]:
    """The expressions that may be this function, other than its name in a call."""
    return _searched(function).handles


def _searched(function: Function) -> _Found:
    hops = current_query().hops
    if is_property(function) or hops >= MAX_HOPS:
        return _Found(Callers([], Reason.EXTERNAL if is_property(function) else Reason.BUDGET), [])
    return _search(module_of(function), function, hops + 1)


@query
def _search(module: Module, function: Function, hops: int) -> _Found:
    current_query().hops = hops
    named = [function] if isinstance(function, ast.Lambda) else _candidates(function)
    # What only tracing can resolve is costly, so of that the nearest are taken.
    vague = sorted((n for n in named if _is_vague(n)), key=lambda n: module_of(n) is not module)
    left_out = set(vague[MAX_TRACED:])
    named = [node for node in named if node not in left_out]
    uses = flows_to(*_first_handles(function, named, hops))
    calls = dict.fromkeys([*filter(None, map(call_of, named)), *uses.calls])
    runs = [_plainly_run_by(call) or _run_by(module_of(call), call, hops) for call in calls]
    frames = [frame for run in runs for frame in run or [] if frame.function is function]
    is_open = None in runs or uses.reaches_library or any(map(_has_method_called, uses.places))
    is_open = is_open or is_overriding_library(function) or _has_foreign_decorator(function)
    gap = Reason.EXTERNAL if is_open or not frames else Reason.BUDGET if left_out else None
    return _Found(Callers(list(dict.fromkeys(frames)), uses.gap or gap), uses.places)


def _candidates(function: Function) -> list[ast.expr]:
    """Its mentions, but for those that plainly mean something else.

    A variable or another class's attribute may still hold it, and `flows_to` finds those.
    """
    if isinstance(function, ast.Lambda):
        return mentions(function)
    cls = class_of_method(function)

    def may_mean_it(mention: ast.expr) -> bool:
        if isinstance(mention, ast.Attribute) and (owner := _class_of_owner(mention)):
            return cls is not None and are_related(owner, cls)
        named = meanings(mention)
        if function.name == "__init__" or function in named:
            return True
        return not named and isinstance(mention, ast.Attribute)

    return list(filter(may_mean_it, mentions(function)))


@kept_on_node
def _class_of_owner(member: ast.Attribute) -> ast.ClassDef | None:
    """The class that holds this `self.name` or `super().name`."""
    match member.value:
        case ast.Name() as owner if len(bindings := definitions(owner)) == 1:
            return class_of_self(bindings[0])
        case ast.Call(ast.Name("super")):
            return enclosing(member, ast.ClassDef)
    return None


def _is_vague(mention: ast.AST) -> bool:
    return (
        isinstance(mention, ast.Attribute) and mention.attr != "__init__" and not meanings(mention)
    )


def _first_handles(function: Function, named: list[ast.expr], hops: int) -> list[ast.AST]:
    """The expressions through which the function may be called later."""
    found: list[ast.AST] = [n for n in named if not call_of(n) and _may_be(n, function, hops)]
    if getattr(function, "name", "") == "__call__" and (cls := class_of_method(function)):
        found += instantiations(cls)
    if isinstance(function, ast.FunctionDef) and has_own_decorator(function):
        # A decorator that gives the function back may have kept it, as a registry does.
        found += (
            [] if is_wrapped(function) else [decoration(function, len(function.decorator_list))]
        )
    return found


def may_name(mention: ast.expr, function: Function) -> bool:
    """Whether something that is spelt like the function may be it."""
    return _may_be(mention, function, min(current_query().hops + 1, MAX_HOPS))


def _may_be(mention: ast.expr, function: Function, hops: int) -> bool:
    """A mention of a class leads to its `__init__`."""
    if mention is function or isinstance(parent(mention), ast.ClassDef):
        return mention is function
    is_constructor = getattr(function, "name", "") == "__init__"
    named = meanings(mention)
    if not named and isinstance(mention, ast.Attribute) and class_of_method(function):
        return function in _methods_named(module_of(mention), mention, hops)
    return function in named or (is_constructor and bool(named))


@query
def _methods_named(_: Module, mention: ast.Attribute, hops: int) -> list[Function]:
    current_query().hops = hops
    return [frame.function for frame in functions(Value(mention))]


def _has_method_called(use: ast.expr) -> bool:
    """As in `step.get_concrete_function(x)`. A class's own methods do not make an instance."""
    member = parent(use)
    is_method_call = isinstance(member, ast.Attribute) and call_of(member)
    return bool(is_method_call) and not functions(Value(member or use))


def _has_foreign_decorator(function: Function) -> bool:
    """Some libraries, such as gin, fill in the parameters of what they decorate."""
    names = (qualified(getattr(d, "func", d)) for d in getattr(function, "decorator_list", []))
    return any(name and not is_reader(name) for name in names)


def _plainly_run_by(call: ast.Call) -> list[Frame]:
    """Most calls name their function outright."""
    named = meanings(call.func)
    plain = [m for m in named if isinstance(m, ast.FunctionDef) and not m.decorator_list]
    return [Frame(f, (Value(call),), depth=1) for f in plain] if len(plain) == len(named) else []


@query
def _run_by(_: Module, call: ast.Call, hops: int) -> list[Frame] | None:
    """None where the call is to a method of something unknown."""
    current_query().hops, value = hops, Value(call)
    named = callees(value)
    wrappers = [
        frame for frame in entered(value) if all(frame.function is not n.function for n in named)
    ]
    if frames := named + wrappers + constructors(value):
        return frames
    return None if isinstance(call.func, ast.Attribute) and infer(call.func.value).unknown else []
