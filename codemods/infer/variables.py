"""Steps back from a name to what was assigned to it, and through expressions that only choose."""

import ast

from codemods.infer.callees import callees, project_class
from codemods.infer.narrowing import conditions, outcome, tests_before
from codemods.infer.solver import infer, shortcut, step
from codemods.infer.values import Reason, Unknown, Value, yielded
from codemods.project.classes import is_decorated, is_enum_member
from codemods.project.members import outside_stores
from codemods.project.names import External, is_choice, may_be_imported, meanings
from codemods.syntax.assignments import assigned
from codemods.syntax.implied import Outside, method_call
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import is_implied, module_of, parent, scope_of


@shortcut(ast.Name)
def _held_by_local(read: ast.Name) -> list[ast.AST] | None:
    """What a plain local variable was given: half of all steps are of this kind."""
    scope = scope_of(read)
    if type(read.ctx) is not ast.Load or scope.node is not scope.function or may_be_imported(read):
        return None
    bindings = definitions(read)
    if not bindings or tests_before(read):
        return None
    found = [
        assigned(b) or b if type(b) is ast.Name and type(parent(b)) is not ast.withitem else b
        for b in bindings
    ]
    return found if all(scope_of(node) is scope for node in [*bindings, *found]) else None


@step(ast.Name)
def variable(value: Value, node: ast.Name) -> list[Value]:
    if type(node.ctx) is ast.Store:
        return [value] if is_enum_member(node) else stored(value, node)
    bindings = definitions(node)
    if bindings and not may_be_imported(node):
        if scope_of(bindings[0]).outer and not tests_before(node):
            return list(map(value.at, bindings))
        return bound_to(value, bindings)
    found = meanings(node)
    if found and all(type(meaning) is External for meaning in found) and not is_choice(node):
        return [value]
    if not bindings or any(type(binding) is ast.alias for binding in bindings):
        bindings = [meaning for meaning in found if isinstance(meaning, ast.AST)]
    return bound_to(value, bindings) if bindings else [value]


def bound_to(read: Value, bindings: list[ast.AST]) -> list[Value]:
    """The bindings, and what other files store in their place, as in `settings.RATE = 1`."""
    found = [value for binding in bindings for value in _narrowed(read, binding)]
    for binding in bindings:
        if type(binding) is ast.Name and scope_of(binding).outer is None:
            stores = outside_stores(module_of(binding), binding.id)
            found += [Value(store) for store in stores if binding in meanings(store)]
    return found


def _narrowed(read: Value, binding: ast.AST) -> list[Value]:
    name, bound = read.node, read.at(binding)
    if not isinstance(name, ast.Name) or not (tests := conditions(name, binding)):
        return [bound]
    origins = infer(bound)
    kept = [
        o for o in origins if all(outcome(t, name.id, o.node) is not (not had) for t, had in tests)
    ]
    return kept if len(kept) < len(origins) else [bound]


@step(ast.MatchAs)
def stored(value: Value, target: ast.AST) -> list[Value]:
    given = assigned(target)
    if given is None:
        return [Unknown(value, Reason.UNMODELLED)]
    if isinstance(parent(target), ast.withitem):
        return [found for manager in infer(value.at(given)) for found in _entered(manager)]
    return [value.at(given)]


def _entered(manager: Value) -> list[Value]:
    """What `with manager as name` binds. A library's managers are taken to give themselves."""
    if not isinstance(manager.node, ast.Call):
        return [manager]
    if project_class(manager):
        enter = manager.at(method_call(manager.node, "__enter__"))
        return [enter if callees(enter) else manager]
    frames = [frame for frame in callees(manager) if is_decorated(frame.function, "contextmanager")]
    return [Value(y, frame) for frame in frames for y in yielded(frame.function)] or [manager]


@step(ast.IfExp)
def either(value: Value, node: ast.IfExp) -> list[Value]:
    return [value.at(node.body), value.at(node.orelse)]


@step(ast.BoolOp)
def any_operand(value: Value, node: ast.BoolOp) -> list[Value]:
    """Of `a or b`, a literal in `a` is the result only if it is true."""
    if is_implied(node):
        return list(map(value.at, node.values))
    *first, last = map(value.at, node.values)
    is_or, found = isinstance(node.op, ast.Or), []
    for operand in first:
        origins = infer(operand)
        kept = [
            o
            for o in origins
            if not isinstance(o.node, ast.Constant) or bool(o.node.value) is is_or
        ]
        found += kept if len(kept) < len(origins) else [operand]
    return [*found, last]


@step(ast.NamedExpr, ast.Await)
def inner(value: Value, node: ast.NamedExpr | ast.Await) -> list[Value]:
    return [value.at(node.value)]


@step(Outside)
def outside(value: Value, _: Outside) -> list[Value]:
    return [Unknown(value, Reason.EXTERNAL)]
