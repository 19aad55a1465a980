"""Uses of what support code carries, both before `fix` has rewritten them and after."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from codemods.api.aliases import KERAS, V1, plain
from codemods.api.carried import Definitions, Piece, carried, definitions_in, shipped_piece
from codemods.domain.graphs.cells import V1_CELL
from codemods.domain.graphs.graph_mode import borrows_a_graph, programs_of
from codemods.domain.keras.symbolic_flow import wiring_in
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.models.instances import LAYER
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import derives_from
from codemods.project.era import era_of
from codemods.project.members import can_only_be_method
from codemods.project.names import External, Meaning, meanings
from codemods.project.project import Module, Project
from codemods.project.queries import query, summary
from codemods.project.references import Reference, library_names, references
from codemods.project.support_code.copies import is_support, is_support_file
from codemods.syntax.tree import call_given, call_of, enclosing, module_of, parent, statement_of

CANNED = re.compile(r"(DNN|Linear)\w*(Classifier|Regressor)")
V1_LAYER = "tensorflow.layers.Layer"
SCOPE_USERS = ("tensorflow.variable_scope", "tensorflow.get_variable")
TRACKERS = ("tensorflow.train.Checkpoint", "tensorflow.contrib.eager.Checkpoint")


def titles_near(module: Module) -> set[str]:
    """Those of the pieces that this file or those joined to it use, or hold a copy of."""
    return _titles_in(module.project, module.group)


def lost_members_near(module: Module) -> set[str]:
    """The members that any of these pieces has lost."""
    return _lost_members_in(module.project, module.group)


@summary
def _titles_in(project: Project, group: frozenset[Path]) -> set[str]:
    return {title for module in project.modules_in(group) for title in _titles(module)}


@summary
def _lost_members_in(project: Project, group: frozenset[Path]) -> set[str]:
    return {name for module in project.modules_in(group) for name in _lost_members(module)}


@summary
def _titles(module: Module) -> set[str]:
    return {*_carried_in(module), *(piece.title for piece in _copied_to(module))}


@summary
def _lost_members(module: Module) -> set[str]:
    pieces = [*map(shipped_piece, set(_carried_in(module))), *_copied_to(module)]
    return {name for piece in pieces for name in piece.lost_members}


def _carried_in(module: Module) -> Iterator[str]:
    return filter(None, map(carried, library_names(module)))


def _copied_to(module: Module) -> list[Piece]:
    copy = _copy_in(module)
    return [piece for name in copy if (piece := Piece(name, copy)).old_name]


def pieces_of(value: Value) -> list[Piece]:
    """The pieces of support code that an expression may stand for, under old names or new."""
    if named := list(filter(None, map(piece_meant, meanings(value.node)))):
        return named
    if can_only_be_method(value.node):
        return []
    ends = (meaning for end in infer(value) for meaning in meanings(end.node) or [end.node])
    return list(filter(None, map(piece_meant, ends)))


def piece_meant(meaning: Meaning | str) -> Piece | None:
    if isinstance(meaning, External | str):
        name = carried(meaning if isinstance(meaning, str) else meaning.name)
        return shipped_piece(name) if name else None
    if not isinstance(meaning, ast.FunctionDef | ast.ClassDef | ast.Name):
        return None
    name = meaning.id if isinstance(meaning, ast.Name) else meaning.name
    copy = _copy_in(module_of(meaning))
    if name not in copy or copy[name] is not statement_of(meaning):
        return None
    piece = Piece(name, copy)
    return piece if piece.old_name else None


@query
def _copy_in(module: Module) -> Definitions:
    may_hold_some = is_support_file(module) or module.path.suffix == ".ipynb"
    return definitions_in(filter(is_support, module.tree.body) if may_hold_some else [])


def receivers(use: ast.AST) -> list[Call]:
    """The call that this expression is an argument of, by itself or in a list."""
    above = parent(use)
    if isinstance(above, ast.List | ast.Tuple):
        return [call for later in uses(above) for call in receivers(later)]
    return [Call(call)] if (call := call_given(use)) else []


def is_from_tensorflow_2(reference: Reference) -> bool:
    """Whether this is the later form of a canned Estimator, which had Keras's optimizers."""
    if not CANNED.fullmatch(carried(reference.name) or "") or reference.name.startswith(V1):
        return False
    return not era_of(reference.node).is_tf1


def is_beside_keras(reference: Reference) -> bool:
    """Whether a layer of TensorFlow 1 works with Keras or eagerly, which support code cannot."""
    piece, node = piece_meant(reference.name), reference.node
    if piece is None or isinstance(node, ast.alias) or not _is_layer(piece):
        return False
    call, is_class = call_of(node), piece.name[0].isupper()
    instances = uses(call) if call and is_class else []
    applied = filter(None, [call, *map(call_of, instances)])
    inputs = (first.node for each in applied for first in Call(each).written[:1])
    if any(first in wiring_in(module_of(first)).expressions for first in inputs):
        return True
    takers = (taker.name or "" for instance in instances for taker in receivers(instance))
    if any(KERAS.match(name) or plain(name) in TRACKERS for name in takers):
        return True
    return piece.makes_variables and (_is_in_keras_class(node) or _is_eager(node, is_class))


def _is_layer(piece: Piece) -> bool:
    takes_inputs = piece.signature is not None and piece.signature.positional[:1] == ("inputs",)
    return takes_inputs or piece.title.startswith("Scoped")


def _is_in_keras_class(node: ast.AST) -> bool:
    cls = enclosing(node, ast.ClassDef)
    if cls is None or derives_from(cls, V1_LAYER, V1_CELL):
        return False
    return derives_from(cls, LAYER, "tensorflow.Module")


def _is_eager(node: ast.AST, is_class: bool) -> bool:
    """With no sign either way, a function counts as graph code, and a class only beside scopes."""
    module = module_of(node)
    programs = programs_of(module)
    if any(p.graph_code or p.switches or borrows_a_graph(p, module.project) for p in programs):
        return False
    if any(program.needs_eager or program.keras_layer for program in programs):
        return True
    return is_class and not any(plain(found.name) in SCOPE_USERS for found in references(module))
