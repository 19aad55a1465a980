"""Which of the project's functions and classes a call runs."""

import ast
from collections.abc import Iterator, Sequence

from codemods.infer.solver import infer
from codemods.infer.values import Frame, Value
from codemods.project.classes import class_of_self, find_method, is_decorated
from codemods.project.names import meanings, qualified
from codemods.project.project import Module
from codemods.project.queries import current_query, query
from codemods.syntax.implied import Undecorated, decoration
from codemods.syntax.tree import FUNCTIONS, Function, dotted, last_name, module_of, scope_of, walk

MAX_CALL_DEPTH = 16
IN_DECORATOR = 3
"""As a query's hops, beyond those at which callers and further decorators are looked into."""
PARTIAL = "functools.partial"
PLAIN_DECORATORS = ("staticmethod", "classmethod", "property")


def project_class(instance: Value) -> ast.ClassDef | None:
    """The class, if this origin is `self` or a call to one of the project's classes."""
    node = instance.node
    if type(node) is not ast.Call:
        return class_of_self(node)
    if named := definition_named(node.func):
        return named if type(named) is ast.ClassDef else None
    for called in () if qualified(node.func) else infer(instance.at(node.func)):
        if type(called.node) is ast.ClassDef:
            return called.node
        if type(called.node) is ast.arg and (cls := _class_of_cls(called.node)):
            return cls
    return None


def callee_of(call: Value) -> Sequence[Value]:
    """The origins of what is called."""
    func: ast.expr = call.node.func  # type: ignore[attr-defined]
    named = definition_named(func)
    return [call.at(named)] if named else infer(call.at(func))


def definition_named(callee: ast.expr) -> ast.FunctionDef | ast.ClassDef | None:
    """Most calls name their function or class outright, and need no tracing."""
    found = meanings(callee)
    named = found[0] if len(found) == 1 else None
    if type(named) is ast.FunctionDef:
        return named
    return named if type(named) is ast.ClassDef and named.name == last_name(callee) else None


def names_function(callee: ast.expr) -> bool:
    return type(definition_named(callee)) is ast.FunctionDef


def _class_of_cls(node: ast.AST) -> ast.ClassDef | None:
    return class_of_self(node) if is_decorated(scope_of(node).node, "classmethod") else None


def is_partial(node: ast.AST) -> bool:
    return type(node) is ast.Call and qualified(node.func) == PARTIAL and bool(node.args)


def functions(value: Value) -> list[Frame]:
    """The project's functions that this value may be, each with what is bound so far."""
    return [frame for origin in infer(value) for frame in _frames(origin)]


def _frames(origin: Value) -> list[Frame]:
    match node := origin.node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
            is_bound = origin.frame and origin.frame.function is node
            return [origin.frame if origin.frame and is_bound else Frame(node, outer=origin.frame)]
        case Undecorated():
            return [Frame(node.function, outer=origin.frame)]
        case ast.Call(args=[wrapped, *_]) if is_partial(node):
            if origin.depth > MAX_CALL_DEPTH or origin in infer(origin.at(wrapped)):
                return []
            return [f.replace(calls=(*f.calls, origin)) for f in functions(origin.at(wrapped))]
        case ast.Call() if project_class(origin):
            methods = infer(origin.member("__call__"))
            return [m.frame for m in methods if m.frame and m.frame.function is m.node]
    return []


def entered(call: Value) -> list[Frame]:
    """The functions that this call enters first: for a decorated function, that is its wrapper."""
    if call.depth > MAX_CALL_DEPTH:
        return []
    return [
        wrapper.called_by(call)
        for origin in callee_of(call)
        for frame in _frames(origin)
        for wrapper in ([frame] if type(origin.node) is Undecorated else _wrappers(frame))
        if not is_recursion(wrapper.function, call)
    ]


def is_recursion(function: Function, call: Value) -> bool:
    """Whether the call is made from within the same call. One level shows all that it can give."""
    frame = call.frame
    while frame and frame.calls:
        if frame.function is function and frame.calls[-1].node is call.node:
            return True
        frame = frame.calls[-1].frame
    return False


def _wrappers(frame: Frame) -> list[Frame]:
    function = frame.function
    if isinstance(function, ast.Lambda) or not is_wrapped(function):
        return [frame]
    made = functions(Value(decoration(function), frame.outer))
    return [w.replace(calls=frame.calls, receiver=w.receiver or frame.receiver) for w in made] or [
        frame
    ]


def is_wrapped(function: Function) -> bool:
    """Whether a decorator of the project's own puts something else in the function's place."""
    if isinstance(function, ast.Lambda) or not has_own_decorator(function):
        return False
    return current_query().hops < IN_DECORATOR and _is_wrapped(module_of(function), function)


@query
def _is_wrapped(_: Module, function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    current_query().hops = IN_DECORATOR
    made = infer(decoration(function))
    return made.may(lambda other: not isinstance(other.node, Undecorated) and _frames(other))


def has_own_decorator(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    for decorator in function.decorator_list:
        name = getattr(decorator, "func", decorator)
        if not qualified(name) and dotted(name) not in PLAIN_DECORATORS:
            return True
    return False


def callees(call: Value) -> list[Frame]:
    """The project's functions that this call names, with their arguments bound."""
    if call.depth > MAX_CALL_DEPTH:
        return []
    found = []
    for named in [frame for origin in callee_of(call) for frame in _frames(origin)]:
        function, direct = named.function, named.called_by(call)
        inner = list(_inner_calls(entered(call), function)) if is_wrapped(function) else []
        found += [frame.replace(decorated_call=call) for frame in inner] or [direct]
    return [frame for frame in found if not is_recursion(frame.function, call)]


def _inner_calls(wrappers: list[Frame], function: Function) -> Iterator[Frame]:
    """The calls by which wrappers, one inside the other, come to run the function."""
    for wrapper in wrappers:
        if wrapper.function is function:
            yield wrapper
            continue
        for call in walk(wrapper.function, ast.Call):
            callee = Value(call.func, wrapper)
            if not qualified(call.func) and infer(callee).may(_is_decorators_work):
                yield from _inner_calls(entered(Value(call, wrapper)), function)


def _is_decorators_work(callee: Value) -> bool:
    is_closure = isinstance(callee.node, FUNCTIONS) and callee.frame and callee.frame.calls
    return isinstance(callee.node, Undecorated) or bool(is_closure)


def constructors(call: Value) -> list[Frame]:
    """The project's `__init__` that this call runs, if any."""
    cls = project_class(call)
    method = find_method(cls, "__init__") if cls else None
    return [Frame(method, (call,), call, depth=call.depth)] if method else []
