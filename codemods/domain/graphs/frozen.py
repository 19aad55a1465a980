"""Tensors that a graph worked out anew at each step, and that eager execution works out once."""

import ast
import re
from typing import NamedTuple

from codemods.domain.graphs.graph_mode import programs_of
from codemods.domain.keras.captures import captures_of, compile_calls, objectives
from codemods.domain.keras.custom_layers import layer_method
from codemods.domain.keras.symbolic_flow import wiring_in
from codemods.infer import infer
from codemods.infer.models.kinds import Kind, listed, may_be
from codemods.infer.models.symbolic import is_layer, is_symbolic, op_name, tensor_parts
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.classes import is_property
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.project import Module
from codemods.syntax.implied import Each
from codemods.syntax.tree import call_of, dotted, function_of, last_name

RANDOM = re.compile(r"^(tensorflow|keras).*[._](random|truncated)[._](normal|uniform|binomial)$")
WEIGHT_LISTS = listed("weight_lists") | listed("keras_weight_lists")


class Frozen(NamedTuple):
    tensor: Value
    loss_reads: list[ast.expr]
    """Where a loss reads it. There are none if the model itself takes it."""


def frozen_in(module: Module) -> list[Frozen]:
    """Those that this file wires into a model or gives to a loss, if it ran as a graph."""
    methods = (method for method in module.attributes("add_loss") if not qualified(method))
    added = list(filter(None, map(call_of, methods)))
    given = [objective for call in compile_calls(module) for objective in objectives(call)]
    symbolic = wiring_in(module).expressions
    if not (given or added or symbolic) or not _turns_eager(module):
        return []
    wired = [part for node in symbolic for part in tensor_parts(Value(node))]
    wired += [Value(c.args[0]) for c in added if c.args and dotted(c.func) != "self.add_loss"]
    found: dict[ast.AST, Frozen] = {}
    for read in (read for objective in given for read in captures_of(objective, _is_frozen).reads):
        for tensor in filter(_is_worked_out, infer(read)):
            found.setdefault(tensor.node, Frozen(tensor, [])).loss_reads.append(read)
    tensors = (tensor for value in wired for tensor in infer(value) if _is_worked_out(tensor))
    return list((found | {tensor.node: Frozen(tensor, []) for tensor in tensors}).values())


def _turns_eager(module: Module) -> bool:
    """Whether the file ran as a graph, and has no Session code that keeps it one."""
    programs = programs_of(module)
    was_graph = era_of(module).is_tf1 or any(program.switches for program in programs)
    return was_graph and not all(program.is_graph for program in programs)


def _is_frozen(value: Value) -> bool:
    return infer(value).may(_is_worked_out)


def _is_worked_out(value: Value) -> bool:
    """Whether this is an op on weights or on noise, and on no symbolic tensor."""
    node, function = value.node, function_of(value.node)
    is_op = (
        isinstance(node, ast.BinOp)
        or op_name(node)
        or last_name(getattr(node, "func", node)) == "sum"
    )
    if not is_op or is_weight(value) or (function and is_property(function)) or is_symbolic(value):
        return False
    if layer_method(node, "call"):
        return False
    return any(is_weight(found) or is_noise(found) for found in ingredients(value))


def ingredients(value: Value) -> list[Value]:
    return list(search(value, lambda found: [] if is_weight(found) else tensor_parts(found)))


def is_weight(value: Value) -> bool:
    """Whether this is a variable or a list of them, be it of a model that is not known."""
    match value.node:
        case ast.Subscript(held) | Each(held):
            lists = (f for f in infer(value.at(held)) if last_name(f.node) in WEIGHT_LISTS)
            return any(map(is_weight, lists))
        case ast.Attribute(owner, name) if name in WEIGHT_LISTS | listed("layer_weights"):
            return is_layer(value.at(owner))
    return may_be(value, Kind.VARIABLE)


def is_noise(value: Value) -> bool:
    return isinstance(value.node, ast.Call) and bool(
        RANDOM.search(qualified(value.node.func) or "")
    )
