"""Symbolic tensors: those that wire a functional Keras model, and hold no numbers."""

import ast

from codemods.api.aliases import KERAS, is_class, is_tensorflow, plain
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, as_call
from codemods.infer.models.instances import LAYER, is_instance, is_unknown
from codemods.infer.reachability import leads_to
from codemods.infer.solver import infer, search
from codemods.infer.values import Value
from codemods.project.names import qualified, refers_to
from codemods.project.support_code.copies import support_name
from codemods.syntax.implied import Each
from codemods.syntax.tree import last_name

SOURCES = ("keras.Input", "keras.backend.placeholder")
WIRING_ATTRIBUTES = ("input", "output", "inputs", "outputs")
WIRING_METHODS = ("get_input_at", "get_output_at")
STATIC_RESULTS = (
    *("int_shape", "ndim", "dtype", "as_dtype", "count_params", "function", "eval", "get_value"),
    *("is_keras_tensor", "is_tensor", "is_sparse", "is_nested", "is_placeholder", "clone_model"),
)
KEEP_TENSORS = ("sum", "abs", "list", "tuple", "dict", "zip", "reversed", "pow")


def is_symbolic(value: Value | ast.AST) -> bool:
    """Whether the value can be a symbolic tensor, or a list, tuple or dict that holds one."""
    start = Value(value) if isinstance(value, ast.AST) else value
    return leads_to(is_source, start, tensor_parts)


def is_symbolic_tensor(value: Value | ast.AST) -> bool:
    """Whether the value can be a symbolic tensor itself, rather than a container of them."""
    return any(not is_several(found) and is_symbolic(found) for found in infer(value))


def is_several(origin: Value) -> bool:
    containers = (ast.List, ast.Tuple, ast.Dict, ast.ListComp, ast.GeneratorExp, ast.DictComp)
    return isinstance(origin.node, containers) or last_name(origin.node) in ("inputs", "outputs")


def is_size(value: Value | ast.AST) -> bool:
    """Whether a tensor is worked out from `tf.shape`, or is a list that holds such a one."""

    def parts(found: Value) -> list[Value]:
        return [] if isinstance(found.node, ast.Call) else tensor_parts(found)

    start = Value(value) if isinstance(value, ast.AST) else value
    return any(op_name(found.node) in ("shape", "size", "rank") for found in search(start, parts))


def op_name(node: ast.AST) -> str | None:
    """The `shape` of `tf.shape(x)`, also once that is wrapped in `TFOp`."""
    func = node.func if isinstance(node, ast.Call) else None
    if isinstance(func, ast.Call) and func.args and support_name(func.func) == "TFOp":
        func = func.args[0]
    name = qualified(func) if func else None
    return name.rpartition(".")[2] if name and is_tensorflow(name) else None


def is_source(value: Value) -> bool:
    match value.node:
        case ast.Call(func=func) if refers_to(func, *SOURCES):
            return True
        case ast.Attribute(value=owner, attr=name) if name in WIRING_ATTRIBUTES:
            return is_layer(value.at(owner))
        case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in WIRING_METHODS:
            return is_layer(value.at(owner)) or is_unknown(value.at(owner))
    return False


def is_layer(value: Value) -> bool:
    """A known layer, or what `layers[i]` or `get_layer` takes from a model that is not known."""
    for found in infer(value):
        match found.node:
            case ast.Subscript(value=ast.Attribute(attr="layers")):
                return True
            case ast.Call(func=ast.Attribute(attr="get_layer")):
                return True
    return is_instance(value, LAYER)


def tensor_parts(value: Value) -> list[Value]:
    """The parts of an expression that make it symbolic if they are."""
    match value.node:
        case ast.BinOp(left=left, right=right):
            parts = [left, right]
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() | ast.NotEq()]) as test:
            parts = [test.left, *test.comparators]
        case ast.UnaryOp(operand=inner) | ast.Subscript(value=inner) | Each(value=inner):
            parts = [inner]
        case ast.Starred(value=inner) | ast.DictComp(value=inner):
            parts = [inner]
        case ast.List() | ast.Tuple() | ast.ListComp() | ast.GeneratorExp():
            # An item of a layer's several outputs is symbolic, but has no origin of its own.
            return [found for found in infer(value.each()) if found.node is not value.each().node]
        case ast.Dict():
            return [found for found in infer(_any_item(value)) if found != _any_item(value)]
        case ast.Call(func=ast.Attribute(value=inner, attr="values" | "items" | "pop" | "copy")):
            parts = [inner]
        case ast.Call() if (call := as_call(value)) and _computes_tensors(call):
            return [*call.written]
        case _:
            parts = []
    return [value.at(part) for part in parts]


def _any_item(mapping: Value) -> Value:
    """The value of `mapping[key]` for a key that is not known."""
    return mapping.item(None)


def _computes_tensors(call: Call) -> bool:
    func = call.node.func
    if name := qualified(func):
        return _is_tensor_function(name)
    if support := support_name(func):
        return support == "symbolic_gradients"
    if isinstance(func, ast.Name) and func.id in KEEP_TENSORS:
        return True
    return last_name(func) == "__call__" or infer(call.at(func)).may(_maps_tensors)


def _is_tensor_function(name: str) -> bool:
    is_static = plain(name).rpartition(".")[2] in STATIC_RESULTS
    # Unlike `tf.shape`, this gives a symbolic tensor's shape as a plain tuple.
    is_static = is_static or plain(name) == "keras.ops.shape"
    is_utility = KERAS.match(name) and ".utils." in name and "get_source_inputs" not in name
    return is_tensorflow(name) and not (is_class(name) or is_static or is_utility)


def _maps_tensors(callee: Value) -> bool:
    """Whether this is a layer, or is called like one: an object, or a parameter of any kind."""
    if name := qualified(callee.node):
        return _is_tensor_function(name)
    if isinstance(callee.node, ast.Call):
        return support_name(callee.node.func) != "symbolic_function"
    is_unnamed = isinstance(callee.node, ast.arg | ast.Subscript | Each)
    return is_unnamed and (is_instance(callee, LAYER) or project_class(callee) is None)
