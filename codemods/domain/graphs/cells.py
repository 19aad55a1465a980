"""TensorFlow 1's recurrent cells, and whether Keras runs them."""

import ast
from collections.abc import Iterator
from pathlib import Path

from codemods.infer import infer
from codemods.infer.callees import is_partial, project_class
from codemods.infer.calls import Call, as_call
from codemods.infer.containers import contents
from codemods.infer.models.instances import LAYER
from codemods.infer.solver import search
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import derives_from, own_ancestry, subclasses
from codemods.project.mentions import is_in_code
from codemods.project.names import qualified
from codemods.project.project import Module, Project
from codemods.project.queries import memoized, query
from codemods.project.references import calls_to, references_to
from codemods.syntax.implied import Each
from codemods.syntax.tree import call_of, enclosing, last_name, module_of, parent, walk

V1_CELL = "tensorflow.nn.rnn_cell.RNNCell"
KERAS_RUNNERS = ("keras.layers.RNN", "keras.layers.StackedRNNCells")
V1_RUNNERS = ("dynamic_rnn", "static_rnn", "bidirectional_dynamic_rnn", "static_bidirectional_rnn")


def reaches_keras(cell: ast.AST) -> bool:
    """Whether a cell goes to a Keras layer, be it in a list, a stack or a wrapper.

    Pass the call that makes the cell, the name of its class, or a subclass's definition.
    """
    module = module_of(cell)
    if cell in _run_by_keras(module.project, module.group) or cell in _stepped_by_hand(module):
        return True
    is_cell = (qualified(cell) or "").endswith("Cell")
    return is_cell and _has_only_keras_runners(module)


@memoized
def _has_only_keras_runners(near: Module) -> bool:
    """Then a cell that cannot be followed has nowhere else to go."""
    others = (*V1_RUNNERS, "raw_rnn", "seq2seq", "Session", "placeholder")
    if any(is_in_code(word, near) for word in others):
        return False
    return bool(references_to(near.project, *KERAS_RUNNERS, near=near))


@query
def _run_by_keras(project: Project, group: frozenset[Path]) -> set[ast.AST]:
    return _cells_in(_given_to_keras(project, group))


@memoized
def _stepped_by_hand(module: Module) -> set[ast.AST]:
    return _cells_in(_held_by_layers(module))


def _cells_in(starts: Iterator[Value]) -> set[ast.AST]:
    found: set[ast.AST] = set()
    for start in starts:
        for call in filter(None, map(as_call, search(start, _inner_cells))):
            found.update([call.node, *_class_names(call.at(call.node.func))])
            if cls := project_class(call):
                family = own_ancestry(cls)
                found.update([*family, *(base for member in family for base in member.bases)])
    return found


def _class_names(callee: Value) -> Iterator[ast.AST]:
    def behind_partial(value: Value) -> list[Value]:
        call = as_call(value)
        return [call.written[0]] if call and is_partial(call.node) else []

    return (found.node for found in search(callee, behind_partial))


def _given_to_keras(project: Project, group: frozenset[Path]) -> Iterator[Value]:
    for node in calls_to(project, *KERAS_RUNNERS, near=group):
        yield from filter(None, [Call(node).argument("cell", "cells", position=0)])
    for module in project.mentioning("RNN", group):
        for cls in module.nodes(ast.ClassDef):
            if any(last_name(b) == "RNN" for b in cls.bases) and derives_from(cls, *KERAS_RUNNERS):
                made = (call_of(use) for member in [cls, *subclasses(cls)] for use in uses(member))
                calls = [*filter(None, made), *(c for c in walk(cls, ast.Call) if _is_init(c))]
                yield from (argument for call in calls for argument in Call(call).written[:1])


def _is_init(call: ast.Call) -> bool:
    return last_name(call.func) == "__init__"


def _held_by_layers(near: Module) -> Iterator[Value]:
    """The attributes of Keras layers that step their cells by hand."""
    for cls in near.nodes(ast.ClassDef):
        if derives_from(cls, LAYER) and not derives_from(cls, V1_CELL):
            if not any(last_name(call.func) in V1_RUNNERS for call in walk(cls, ast.Call)):
                stores = (a for a in walk(cls, ast.Attribute) if isinstance(a.ctx, ast.Store))
                own = (a for a in stores if enclosing(a, ast.ClassDef) is cls)
                yield from (Value(a) for a in own if isinstance(parent(a), ast.Assign))


def _inner_cells(value: Value) -> list[Value]:
    if (held := contents(value)) and held.kind not in (dict, object):
        return [found for found in infer(value.each()) if not isinstance(found.node, Each)]
    call = as_call(value)
    cell = call.argument("cell", "cells", position=0) if call and _holds_cells(call) else None
    return [cell] if cell else []


def _holds_cells(call: Call) -> bool:
    name = call.name or ""
    is_own = project_class(call) is not None
    return is_own or name.endswith(("Wrapper", "MultiRNNCell", "StackedRNNCells"))
