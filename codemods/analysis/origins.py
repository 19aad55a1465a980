"""Where a value comes from: through assignments, attributes, returns and parameters, across files.

`origins` follows an expression back until it can go no further. What it ends on is a literal, a
library call, an operation, a function or class, or something unknown such as a parameter that
nothing in the project passes. Rules then judge those ends, and follow their parts in turn.
"""

import ast
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from codemods.analysis.assignments import Each, assigned, each, entries, later_additions
from codemods.analysis.classes import (
    class_of_self,
    find_method,
    is_decorated,
    is_member,
    is_property,
    own_ancestry,
    self_parameter,
    subclasses,
)
from codemods.analysis.facts import Inquiry, current_inquiry, fact, memoized
from codemods.analysis.mentions import handles, mentions
from codemods.analysis.names import External, may_be_imported, meanings, qualified, refers_to
from codemods.analysis.project import Module
from codemods.analysis.reaching import definitions, flow_of
from codemods.analysis.records import field_arguments, fields_of
from codemods.analysis.scopes import inner_scope
from codemods.analysis.tree import (
    FUNCTIONS,
    Function,
    call_of,
    dotted,
    enclosing,
    function_of,
    module_of,
    scope_of,
)
from codemods.analysis.values import Frame, Value, default_of, passed, returned, unpacks, yielded

# Past these limits a value counts as unknown, which keeps the analysis linear in practice.
MAX_NESTING, MAX_CALL_DEPTH, MAX_CALLERS, MAX_HOPS, MAX_STEPS = 24, 6, 16, 2, 300
MAX_FRAMES = 32
"""Nested helpers multiply the ways to reach a node. Past this many, `search` merges the rest."""
SAME_ITEMS = ("list", "tuple", "sorted", "reversed", "iter")


def origins(value: Value | ast.AST) -> tuple[Value, ...]:
    """Everything that the expression may be. There is always at least one."""
    start = Value(value) if isinstance(value, ast.AST) else Value(value.node, value.frame)
    if type(start.node) not in STEPS:
        return (start,)
    inquiry, key = current_inquiry(), start if start.frame else start.node
    known = inquiry.origins
    found: tuple[Value, ...] | None = known.get(key)
    if found is not None:
        return found
    if inquiry.depth == 0:
        inquiry.steps_left = MAX_STEPS
    elif inquiry.depth > MAX_NESTING or inquiry.steps_left <= 0:
        return (start,)
    known[key] = (start,)
    inquiry.depth += 1
    try:
        found = known[key] = _ends(start, inquiry) or (start,)
    finally:
        inquiry.depth -= 1
    if inquiry.depth and inquiry.steps_left <= 0:
        del known[key]  # Asked on its own, it may well be followed to the end.
    return found


def origin(value: Value | ast.AST) -> Value | None:
    """What the expression is, if it can be only one thing."""
    found = origins(value)
    return found[0] if len(found) == 1 else None


def _ends(start: Value, inquiry: Inquiry) -> tuple[Value, ...]:
    ends, seen, stack = [], {start if start.frame else start.node}, [start]
    while stack:
        value = stack.pop()
        inquiry.steps_left -= 1
        step = STEPS.get(type(value.node)) if inquiry.steps_left > 0 else None
        earlier = step(value, value.node) if step else []
        if not earlier:
            ends.append(value)
        for source in reversed(earlier):
            key = source if source.frame else source.node
            if key not in seen:
                seen.add(key)
                stack.append(source)
            elif source == value and value not in ends[-1:]:
                ends.append(value)
    return tuple(ends)


def search(start: Value, parts: Callable[[Value], Iterable[Value]]) -> Iterator[Value]:
    """The origins of a value, then the origins of the `parts` of each, and so on."""
    seen, stack, visits = set(), [start], Counter[ast.AST]()
    while stack:
        for found in origins(stack.pop()):
            if found in seen:
                continue
            seen.add(found)
            visits[found.node] += 1
            if found.frame and visits[found.node] > MAX_FRAMES:
                stack.append(Value(found.node))
                continue
            yield found
            stack += parts(found)


def sources(value: Value) -> list[Value]:
    """One step back. It is empty where the value is an origin."""
    step = STEPS.get(type(value.node))
    return step(value, value.node) if step else []


def _given(value: Value, target: ast.Name | ast.Attribute) -> list[Value]:
    given = assigned(target)
    return [value.at(given)] if given else []


def _variable(value: Value, node: ast.Name) -> list[Value]:
    if type(node.ctx) is ast.Store:
        return _given(value, node)
    bindings = definitions(node)
    if bindings and not may_be_imported(node):
        return list(map(value.at, bindings))
    found = meanings(node)
    if found and all(type(meaning) is External for meaning in found):
        return []
    if bindings and not any(type(binding) is ast.alias for binding in bindings):
        return list(map(value.at, bindings))
    return [value.at(meaning) for meaning in found if isinstance(meaning, ast.AST)]


def _member(value: Value, node: ast.Attribute) -> list[Value]:
    if type(node.ctx) is ast.Store:
        return _given(value, node)
    if found := meanings(node):
        return [value.at(meaning) for meaning in found if isinstance(meaning, ast.AST)]
    local: list[Value] = []
    if (name := dotted(node)) and name in scope_of(node).bindings:
        stores, certain = flow_of(scope_of(node), name).before(node)
        local = [value.at(store) for store in stores]
        if certain:
            return local
    owners = origins(value.at(node.value)) if is_member(module_of(node), node.attr) else ()
    members = [found for owner in owners for found in attribute(owner, node.attr)]
    return local + (members or _attached(value, node, owners))


def _attached(read: Value, node: ast.Attribute, owners: Iterable[Value]) -> list[Value]:
    """What the file hangs on a library's object, as in `model.code = x`. It may hold more."""
    made = {owner.node for owner in owners if isinstance(owner.node, ast.Call)}
    stores = (a for a in module_of(node).attributes(node.attr) if isinstance(a.ctx, ast.Store))
    found = [s for s in stores if made and any(o.node in made for o in origins(s.value))]
    return [read, *map(Value, found)] if found else []


def attribute(owner: Value, name: str) -> list[Value]:
    """What `owner.name` may be, where the owner is a class of the project or an instance of one."""
    if isinstance(owner.node, ast.Call) and dotted(owner.node.func) == "super":
        return _from_super(owner, name)
    cls = owner.node if isinstance(owner.node, ast.ClassDef) else project_class(owner)
    if cls is None:
        return []
    found = _members(own_ancestry(cls), name, owner)
    if name in fields_of(cls) and not isinstance(owner.node, ast.ClassDef):
        found = _field(cls, name, owner, found)
    if found and not isinstance(owner.node, ast.ClassDef):
        found += _stored_from_outside(cls, name, owner)
    is_abstract = all(isinstance(f.node, FUNCTIONS) and not returned(f.node) for f in found)
    if is_abstract and class_of_self(owner.node):
        found += [member for sub in subclasses(cls) for member in _members([sub], name, owner)]
    return found


def _from_super(call: Value, name: str) -> list[Value]:
    method = function_of(call.node)
    this = self_parameter(method) if method else None
    cls = class_of_self(this) if this else None
    if this is None or cls is None:
        return []
    selves = origins(call.at(this))
    return [found for one in selves for found in _members(own_ancestry(cls)[1:], name, one, False)]


def _members(
    classes: list[ast.ClassDef], name: str, owner: Value, stored: bool = True
) -> list[Value]:
    found = []
    if stored and not isinstance(owner.node, ast.ClassDef):
        found = [value for cls in classes for value in _stored(cls, name, owner)]
    scope = next((s for s in map(inner_scope, classes) if name in s.bindings), None)
    for binding in flow_of(scope, name).at_end() if scope else []:
        if not isinstance(binding, FUNCTIONS):
            found.append(Value(binding))
            continue
        on_class = isinstance(owner.node, ast.ClassDef) and not is_decorated(binding, "classmethod")
        frame = Frame(binding, receiver=None if on_class or not self_parameter(binding) else owner)
        if is_property(binding):
            found += [Value(result, frame) for result in returned(binding)]
        elif not is_decorated(binding, "setter"):
            found.append(Value(binding, frame))
    return found


def _stored(cls: ast.ClassDef, name: str, owner: Value) -> Iterator[Value]:
    """What the methods of a class leave in `self.name`."""
    writes = (a for a in module_of(cls).attributes(name) if isinstance(a.ctx, ast.Store))
    for scope in dict.fromkeys(scope_of(write) for write in writes):
        method = scope.node
        this = self_parameter(method) if enclosing(method, ast.ClassDef) is cls else None
        if this and isinstance(method, FUNCTIONS):
            made_by = project_class(owner) if isinstance(owner.node, ast.Call) else None
            is_constructor = made_by and find_method(made_by, "__init__") is method
            frame = Frame(method, (owner,) if is_constructor else (), owner, None, owner.depth)
            for store in flow_of(scope, f"{this.arg}.{name}").at_end():
                yield Value(store, frame if frame.depth <= MAX_CALL_DEPTH else None)


def _field(cls: ast.ClassDef, name: str, owner: Value, members: list[Value]) -> list[Value]:
    """What a dataclass is made with, or else its default. Unpacking makes it unknown."""
    calls = filter(None, map(call_of, mentions(cls))) if isinstance(owner.node, ast.arg) else None
    made = [owner] if calls is None else [v for v in map(Value, calls) if project_class(v) is cls]
    found = [value for value in members if value.node is not fields_of(cls)[name]]
    for call in made:
        assert isinstance(call.node, ast.Call)
        given = field_arguments(cls, call.node).get(name)
        if given is None and unpacks(call.node):
            return []
        found += [call.at(given)] if given else members
    return found if made else []


def _stored_from_outside(cls: ast.ClassDef, name: str, owner: Value) -> Iterator[Value]:
    """As in `trainer.data = trainer.data.batch(8)`."""
    for store in _foreign_stores(cls, name):
        holders = (found for found in origins(store.value) if project_class(found) is cls)
        if any(holder.node is owner.node or class_of_self(owner.node) for holder in holders):
            yield Value(store)


@memoized
def _foreign_stores(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    home = module_of(cls)
    named = (a for m in home.project.mentioning(cls.name, near=home) for a in m.attributes(name))
    return [a for a in named if isinstance(a.ctx, ast.Store) and dotted(a.value) != "self"]


def project_class(instance: Value) -> ast.ClassDef | None:
    """The class, if this origin is `self` or a call to one of the project's classes."""
    if isinstance(instance.node, ast.Call):
        called = (found.node for found in origins(instance.at(instance.node.func)))
        classes = (c if isinstance(c, ast.ClassDef) else _class_of_cls(c) for c in called)
        return next(filter(None, classes), None)
    return class_of_self(instance.node)


def _class_of_cls(node: ast.AST) -> ast.ClassDef | None:
    return class_of_self(node) if is_decorated(scope_of(node).node, "classmethod") else None


def functions(value: Value) -> list[Frame]:
    """The project's functions that calling this value would run, each with what is bound so far."""
    frames = []
    for found in origins(value):
        node = found.node
        if isinstance(node, FUNCTIONS):
            is_bound = found.frame is not None and found.frame.function is node
            frames.append(
                found.frame if found.frame and is_bound else Frame(node, outer=found.frame)
            )
        elif (
            isinstance(node, ast.Call) and node.args and qualified(node.func) == "functools.partial"
        ):
            inner = [] if found.depth > MAX_CALL_DEPTH else _partial_of(found, node)
            frames += [frame._replace(calls=(*frame.calls, found)) for frame in inner]
        elif isinstance(node, ast.Call) and project_class(found):
            methods = attribute(found, "__call__")
            frames += [m.frame for m in methods if m.frame and m.frame.function is m.node]
    return frames


def _partial_of(partial: Value, node: ast.Call) -> list[Frame]:
    wrapped = partial.at(node.args[0])
    return [] if partial in origins(wrapped) else functions(wrapped)


def callees(call: Value) -> list[Frame]:
    """The project's functions that this call runs, with its arguments bound."""
    assert isinstance(call.node, ast.Call)
    if call.depth > MAX_CALL_DEPTH:
        return []
    frames = functions(call.at(call.node.func))
    return [f._replace(calls=(*f.calls, call), depth=call.depth) for f in frames]


def _result(call: Value, node: ast.Call) -> list[Value]:
    if qualified(node.func):
        is_compiled = node.args and refers_to(node.func, "tensorflow.function")
        return [call.at(node.args[0])] if is_compiled else []
    frames = [frame for frame in callees(call) if not yielded(frame.function)]
    results = [Value(result, frame) for frame in frames for result in returned(frame.function)]
    # Where the callee may also be a class, the call stands for that instance.
    return [*results, call] if results and project_class(call) else results


def _parameter(value: Value, parameter: ast.arg) -> list[Value]:
    function = function_of(parameter)
    if function is None or parameter in (function.args.vararg, function.args.kwarg):
        return []
    frame = value.frame if value.frame and value.frame.function is function else Frame(function)
    if parameter is self_parameter(function):
        return [frame.receiver] if frame.receiver and frame.receiver.node is not parameter else []
    is_called = frame.calls and qualified(frame.calls[-1].node.func) != "functools.partial"  # type: ignore[attr-defined]
    if is_called or (frame.calls and passed(frame, parameter.arg)):
        return passed(frame, parameter.arg) or default_of(frame, parameter.arg)
    given, is_all = _from_callers(function, parameter.arg)
    # Where some call's argument is hidden, the parameter itself stands for what is unknown.
    return given[:] if is_all else [*given, value]


@memoized
def _from_callers(function: Function, name: str) -> tuple[list[Value], bool]:
    frames = callers(function)
    given = [passed(frame, name) or default_of(frame, name) for frame in frames[:MAX_CALLERS]]
    return [found for group in given for found in group], all(given) and len(frames) <= MAX_CALLERS


def callers(function: Function) -> list[Frame]:
    """The calls in the project that run this function."""
    hops = current_inquiry().hops
    return _callers(module_of(function), function, hops + 1) if hops < MAX_HOPS else []


@fact
def _callers(_: Module, function: Function, hops: int) -> list[Frame]:
    calls = filter(None, map(call_of, handles(function)))
    frames = (
        frame
        for call in calls
        for frame in _plainly_run_by(call) or _run_by(module_of(call), call, hops)
    )
    return [frame for frame in frames if frame.function is function]


def _plainly_run_by(call: ast.Call) -> list[Frame]:
    """Most calls name their function outright."""
    named = meanings(call.func)
    plain = [meaning for meaning in named if isinstance(meaning, ast.FunctionDef)]
    return [Frame(f, (Value(call),), depth=1) for f in plain] if len(plain) == len(named) else []


@fact
def _run_by(_: Module, call: ast.Call, hops: int) -> list[Frame]:
    """To see that `trainer.run()` calls a method can take the callers of its caller, and so on."""
    current_inquiry().hops = hops
    return callees(Value(call)) or constructors(Value(call))


def constructors(call: Value) -> list[Frame]:
    """The project's `__init__` that this call runs, if any."""
    cls = project_class(call)
    method = find_method(cls, "__init__") if cls else None
    return [Frame(method, (call,), call, depth=1)] if method else []


def _contained(value: Value, node: ast.Subscript | Each) -> list[Value]:
    key = node.slice if isinstance(node, ast.Subscript) else None
    if isinstance(key, ast.Slice):
        return []
    index = _index(value.at(key)) if key else None
    found = []
    for container in origins(value.at(node.value)):
        inside = _items(container, index, iterating=key is None)
        if not inside and container.node is not node.value and isinstance(container.node, ast.expr):
            if key is None or index is not None:
                inside = [container.each() if index is None else container.item(index)]
        if not inside:
            return []
        found += inside
    return found


def _index(key: Value) -> int | str | None:
    found = origin(key)
    match found.node if found else None:
        case ast.Constant(value=int() | str() as index):
            return index
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() as index)):
            return -index
    return None


def _items(container: Value, index: int | str | None, iterating: bool) -> list[Value]:
    """What a container holds at an index, or anywhere if the index is None."""
    node = container.node
    match node:
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
            added = [value for _, value in later_additions(node)]
            is_fixed = not added and not any(isinstance(i, ast.Starred) for i in items)
            if is_fixed and isinstance(index, int):
                return [container.at(items[index])] if -len(items) <= index < len(items) else []
            items = [each(i.value) if isinstance(i, ast.Starred) else i for i in items]
            return [container.at(found) for found in items + added]
        case ast.ListComp() | ast.GeneratorExp() | ast.SetComp():
            return [container.at(v) for v in [node.elt, *(v for _, v in later_additions(node))]]
        case ast.Dict() | ast.Call() if not iterating and (pairs := entries(node)) is not None:
            pairs += later_additions(node)
            keyed = [(_index(container.at(k)) if k else None, v) for k, v in pairs]
            return [container.at(v) for k, v in keyed if index is None or k in (index, None)]
        case ast.DictComp() if not iterating:
            return [container.at(v) for v in [node.value, *(v for _, v in later_additions(node))]]
        case ast.Call(func=ast.Attribute(value=mapping, attr="values"), args=[]) if iterating:
            return _values(container.at(mapping))
        case Each(value=ast.Call(func=ast.Attribute(value=mapping, attr="items"))) if index == 1:
            return _values(container.at(mapping))
        case ast.BinOp(left=left, op=ast.Add(), right=right) if iterating:
            sides = [found for side in (left, right) for found in origins(container.at(side))]
            is_list = any(isinstance(side.node, ast.List | ast.ListComp) for side in sides)
            return [container.at(each(side)) for side in (left, right) if is_list]
        case Each(value=ast.Call(func=ast.Name(id="zip"), args=args)) if isinstance(index, int):
            return [container.at(each(argument)) for argument in args[index:][:1]]
        case Each(value=ast.Call(func=ast.Name(id="enumerate"), args=[items_of, *_])) if index == 1:
            return [container.at(each(items_of))]
        case ast.Call(func=ast.Name(id=name), args=[items_of]) if name in SAME_ITEMS:
            return [container.at(each(items_of))]
        case ast.Call() if iterating:
            return [
                Value(y, frame) for frame in callees(container) for y in yielded(frame.function)
            ]
    return []


def _values(mapping: Value) -> list[Value]:
    found = origins(mapping)
    is_known = all(isinstance(f.node, ast.DictComp) or entries(f.node) is not None for f in found)
    return [held for f in found for held in _items(f, None, iterating=False)] if is_known else []


STEPS: dict[type, Callable[[Value, Any], list[Value]]] = {
    ast.Name: _variable,
    ast.Attribute: _member,
    ast.arg: _parameter,
    ast.Call: _result,
    ast.Subscript: _contained,
    Each: _contained,
    ast.IfExp: lambda value, node: [value.at(node.body), value.at(node.orelse)],
    ast.BoolOp: lambda value, node: list(map(value.at, node.values)),
    ast.NamedExpr: lambda value, node: [value.at(node.value)],
    ast.Await: lambda value, node: [value.at(node.value)],
}
"""How to take one step back from each kind of node. Any other kind is an origin."""
