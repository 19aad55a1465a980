"""Symbolic tensors that a loss, a metric or a layer reads from outside its arguments."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from codemods.api.signature import Signature
from codemods.domain.keras.model_calls import is_untraced
from codemods.infer import infer
from codemods.infer.callees import callees, functions, project_class
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.containers import contents
from codemods.infer.models.instances import MODEL, is_instance, is_unknown
from codemods.infer.models.kinds import operands
from codemods.infer.models.symbolic import WIRING_METHODS, is_symbolic
from codemods.infer.parameters import passed
from codemods.infer.solver import search
from codemods.infer.values import Frame, Value
from codemods.project.classes import self_parameter
from codemods.project.names import qualified
from codemods.project.project import Module
from codemods.project.support_code.copies import support_name
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import Function, call_of, contains, last_name, parent

ENTRY_METHODS = ("call", "update_state", "result")


@dataclass
class Captures:
    is_wanted: Callable[[Value], bool] = is_symbolic
    reads: list[ast.expr] = field(default_factory=list)
    """Where a tensor from outside enters code that runs at each step."""
    functions: list[Function] = field(default_factory=list)
    """The functions that hold those reads, and the ones that lead to them."""
    hidden: list[ast.AST] = field(default_factory=list)
    """Tensors handed to code that the project does not hold."""


def compile_calls(module: Module) -> Iterator[Call]:
    for method in module.attributes("compile"):
        if (node := call_of(method)) and not qualified(method):
            model = Value(method.value)
            if is_instance(model, MODEL) or is_unknown(model) or is_untraced(model):
                yield Call(node)


def objectives(compile_call: Call) -> list[Argument]:
    """The arguments of `compile` that hold losses and metrics."""
    given = [
        compile_call.argument("loss", position=1),
        compile_call.argument("metrics", position=2),
    ]
    unpacked = [a for a in compile_call.written if getattr(a.written, "arg", "") is None]
    return [*filter(None, [*given, compile_call.argument("weighted_metrics")]), *unpacked]


def captures_of(callables: Value, is_wanted: Callable[[Value], bool] = is_symbolic) -> Captures:
    """What is captured by a function or object, or by any in a list or dict of them."""
    captures = Captures(is_wanted)
    for found in search(callables, _parts):
        frames = functions(found)
        if project_class(found):
            methods = (method for name in ENTRY_METHODS for method in infer(found.member(name)))
            frames += [frame for method in methods for frame in functions(method)]
        for frame in frames:
            _collect(frame, captures, inside=())
        if not frames and (call := as_call(found)):
            captures.hidden += [a.node for a in call.written if is_wanted(a)]
    captures.reads = list(dict.fromkeys(captures.reads))
    return captures


def captures_in(method: ast.FunctionDef) -> Captures:
    captures = Captures()
    if this := self_parameter(method):
        _collect(Frame(method, receiver=Value(this)), captures, inside=())
    return captures


def is_live(read: ast.AST) -> bool:
    above = parent(read)
    return isinstance(above, ast.Call) and support_name(above.func) == "live"


def _parts(value: Value) -> list[Value]:
    """What a container holds, or what a library's wrapper is given."""
    if held := contents(value):
        return [entry.value for entry in held.entries]
    call = as_call(value)
    is_wrapper = call and not functions(value) and not project_class(value)
    return [*call.written] if call and is_wrapper else operands(value)


def _collect(frame: Frame, captures: Captures, inside: tuple[Function, ...]) -> None:
    function = frame.function
    if function in inside:
        return
    count = len(captures.reads)
    pending: list[ast.AST] = (
        [*function.body] if isinstance(function.body, list) else [function.body]
    )
    while pending:
        node = pending.pop(0)
        if _is_captured(Value(node, frame), frame, not inside, captures.is_wanted):
            captures.reads.append(_with_key(Value(node, frame)))
            continue
        if isinstance(node, ast.Call) and not qualified(node.func) and not support_name(node.func):
            for callee in callees(Value(node, frame)):
                if not contains(function, callee.function):
                    _collect(callee, captures, (*inside, function))
        pending += ast.iter_child_nodes(node)
    if len(captures.reads) > count:
        captures.functions.append(function)


def _is_captured(
    value: Value, frame: Frame, is_entry: bool, is_wanted: Callable[[Value], bool]
) -> bool:
    match node := value.node:
        case ast.Name(ctx=ast.Load()):
            bindings = definitions(node)
            if any(contains(frame.function, binding) for binding in bindings):
                presets = (found for b in bindings for found in _presets(b, frame, is_entry))
                return any(map(is_wanted, presets))
        case ast.Attribute(ctx=ast.Load()):
            if any(contains(frame.function, found.node) for found in _stores(value)):
                return False
        case ast.Call(func=func) if last_name(func) in WIRING_METHODS:
            pass
        case _:
            return False
    return not qualified(node) and is_wanted(value)


def _stores(value: Value) -> list[Value]:
    """The origins of an attribute, other than the attribute itself."""
    return [found for found in infer(value) if found.node is not value.node]


def _presets(binding: ast.AST, frame: Frame, is_entry: bool) -> list[Value]:
    """What a parameter gets ahead of the step, from a default or a `partial`."""
    if not isinstance(binding, ast.arg) or not contains(frame.function.args, binding):
        return []
    default = Signature.of(frame.function.args).defaults.get(binding.arg)
    given = passed(frame, binding.arg) or ([Value(default, frame.outer)] if default else [])
    return [value for value in given if is_entry or not contains(frame.calls[-1].node, value.node)]


def _with_key(read: Value) -> ast.expr:
    """Take `tensors["mask"]` whole, so that the container's other tensors are not worked out."""
    above = parent(read.node)
    if isinstance(above, ast.Subscript) and above.value is read.node:
        if isinstance(above.slice, ast.Constant) and _stores(read.at(above)):
            return above
    assert isinstance(read.node, ast.expr)
    return read.node
