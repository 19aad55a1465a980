"""Where the project's variables and metrics may turn up, going forward from what makes them.

Rules ask of every `x += y` and `x = layer(x)` whether x is one. Hardly any is, and a tensor's trail
leads back through the whole model, whereas a variable's soon ends in an op.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from codemods.api.aliases import canonical
from codemods.infer import holding
from codemods.infer.flows import flows_to
from codemods.infer.keys import ANY, keys_of
from codemods.infer.models.instances import METRIC
from codemods.infer.models.kind_table import GET_WEIGHTS, Kind, listed, result_kinds
from codemods.infer.values import Value
from codemods.project.classes import derives_from, own_method, self_parameter
from codemods.project.names import qualified
from codemods.project.project import Module, Project
from codemods.project.queries import query, summary
from codemods.project.references import references
from codemods.syntax.implied import Each
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import call_of, function_of, is_implied, last_name, module_of, parent

MAX_PLACES = 4000
Rarity = Literal["variables", "weights", "metrics"]
Sources = Iterator[tuple[ast.AST, holding.Path]]
"""Where each starts from, with its path inside that."""


def may_reach(node: ast.AST, what: Rarity) -> bool:
    """Whether one may come here, alone or inside something. If not, nothing need be traced back."""
    while is_implied(node) and isinstance(node, Each | ast.Subscript):
        node = node.value
    module = module_of(node)
    if is_implied(node) or module.project.observed:
        return True
    if isinstance(node, ast.arg) or isinstance(getattr(node, "ctx", None), ast.Store):
        reads = reads_of(node)
        return not reads or any(may_reach(read, what) for read in reads)
    reached = _reached(module, what)
    return reached is None or _label(node) in reached


def _label(node: ast.AST) -> str:
    """Coarser than a position, so that an edit elsewhere in the file leaves it as it is."""
    return f"{getattr(function_of(node), 'name', '')} {last_name(node) or type(node).__name__}"


@summary
def _reached(module: Module, what: Rarity) -> set[str] | None:
    found = _reached_in(module.project, module.group, what)
    return None if found is None else found[module.path]


@query
def _reached_in(
    project: Project, group: frozenset[Path], what: Rarity
) -> dict[Path, set[str]] | None:
    found = defaultdict(set)
    for module in project.modules_in(group):
        if (places := _reached_from(module, what)) is None:
            return None
        for path, label in places:
            found[path].add(label)
    return found


@summary
def _reached_from(module: Module, what: Rarity) -> set[tuple[Path, str]] | None:
    """None if they go too far to follow, and so may be anywhere."""
    visited, starts = list[ast.expr](), defaultdict(list)

    def visit(node: ast.expr, _: object) -> tuple[()] | None:
        visited.append(node)
        return () if len(visited) <= MAX_PLACES else None

    for node, path in SOURCES[what](module):
        starts[path].append(node)
    for path, nodes in starts.items():
        flows_to(*nodes, visit=visit, inside=path)
    places = {(module_of(node).path, _label(node)) for node in visited}
    return places if len(visited) <= MAX_PLACES else None


def _made(module: Module, kind: Kind = Kind.TF_VARIABLE) -> Sources:
    names = [name for name, made in result_kinds().items() if made is kind]
    callees: list[ast.AST] = [r.node for r in references(module) if canonical(r.name) in names]
    callees += [a for name in names if name[0] == "." for a in module.attributes(name[1:])]
    return ((call, ()) for call in map(call_of, callees) if call)


def _weights(module: Module) -> Sources:
    yield from _made(module, Kind.WEIGHT)
    for node in _attributes(module, listed("layer_weights") | listed("optimizer_variables")):
        yield node, ()
    for node in _attributes(module, listed("weight_lists") | listed("keras_weight_lists")):
        yield node, (ANY,)
    for cls in module.nodes(ast.ClassDef):
        if (method := own_method(cls, "__call__")) and derives_from(cls, *GET_WEIGHTS):
            yield from ((parameter, ()) for parameter in method.args.args[1:2])


def _attributes(module: Module, names: frozenset[str]) -> Iterator[ast.expr]:
    for name in sorted(names):
        reads = (node for node in module.attributes(name) if type(node.ctx) is ast.Load)
        yield from (node for node in reads if not qualified(node))
    for call in filter(None, map(call_of, module.reads("getattr"))):
        if call.args[1:] and not names.isdisjoint(keys_of(Value(call.args[1]))):
            yield call


def _metrics(module: Module) -> Sources:
    named = (r for r in references(module) if isinstance(r.node, ast.expr))
    for node in (reference.node for reference in named if derives_from(reference.name, METRIC)):
        above = parent(node)
        yield (above, ()) if isinstance(above, ast.arg) else (node, (holding.RESULT,))
    for cls in module.nodes(ast.ClassDef):
        if derives_from(cls, METRIC):
            yield cls, (holding.RESULT,)
            yield from ((this, ()) for this in map(self_parameter, cls.body) if this)


SOURCES = {"variables": _made, "weights": _weights, "metrics": _metrics}
