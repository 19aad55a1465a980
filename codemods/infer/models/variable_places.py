"""Where the project's variables may turn up, found by going forward from what makes them.

Rules ask of every `x += y` and `tf.reduce_sum(x)` whether x is a variable. Hardly any is, and a
tensor's trail leads back through the whole model, whereas a variable's soon ends in an op.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from codemods.api.aliases import canonical
from codemods.infer.flows import flows_to
from codemods.infer.keys import ANY, keys_of
from codemods.infer.models.kind_table import GET_WEIGHTS, Kind, listed, result_kinds
from codemods.infer.values import Value
from codemods.project.classes import derives_from, own_method
from codemods.project.names import qualified
from codemods.project.project import Module, Project
from codemods.project.queries import current_query, query, summary
from codemods.project.references import references
from codemods.syntax.implied import Each
from codemods.syntax.tree import call_of, function_of, is_implied, last_name, module_of


def may_reach(node: ast.AST, kind: Kind) -> bool:
    """Whether a variable of this kind may come here. If not, there is no need to trace back."""
    while is_implied(node) and isinstance(node, Each | ast.Subscript):
        node = node.value
    module = module_of(node)
    is_read = isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", None), ast.Store)
    if not is_read or is_implied(node) or module.project.observed:
        return True
    return any(_label(node) in _reached(module, one is Kind.WEIGHT) for one in kind)


def _label(node: ast.AST) -> str:
    """Coarser than a position, so that an edit elsewhere in the file leaves it as it is."""
    return f"{getattr(function_of(node), 'name', '')} {last_name(node) or type(node).__name__}"


@summary
def _reached(module: Module, of_keras: bool) -> set[str]:
    return _reached_in(module.project, module.group, of_keras)[module.path]


@query
def _reached_in(project: Project, group: frozenset[Path], of_keras: bool) -> dict[Path, set[str]]:
    found = defaultdict(set)
    for module in filter(None, map(project.module, sorted(group))):
        for path, label in _reached_from(module, of_keras):
            found[path].add(label)
    return found


@summary
def _reached_from(module: Module, of_keras: bool) -> set[tuple[Path, str]]:
    current_query().hops = 1
    found = set()

    def visit(node: ast.expr, _: object) -> tuple[()]:
        found.add((module_of(node).path, _label(node)))
        return ()

    flows_to(*_makers(module, Kind.WEIGHT if of_keras else Kind.TF_VARIABLE), visit=visit)
    if of_keras:
        owned = _attributes(module, listed("layer_weights") | listed("optimizer_variables"))
        flows_to(*owned, *_penalised(module), visit=visit)
        lists = _attributes(module, listed("weight_lists") | listed("keras_weight_lists"))
        flows_to(*lists, visit=visit, inside=(ANY,))
    return found


def _makers(module: Module, kind: Kind) -> list[ast.Call]:
    names = [name for name, made in result_kinds().items() if made is kind]
    callees: list[ast.AST] = [r.node for r in references(module) if canonical(r.name) in names]
    callees += [a for name in names if name[0] == "." for a in module.attributes(name[1:])]
    return list(filter(None, map(call_of, callees)))


def _attributes(module: Module, names: frozenset[str]) -> Iterator[ast.expr]:
    for name in sorted(names):
        reads = (node for node in module.attributes(name) if type(node.ctx) is ast.Load)
        yield from (node for node in reads if not qualified(node))
    for call in filter(None, map(call_of, module.reads("getattr"))):
        if call.args[1:] and not names.isdisjoint(keys_of(Value(call.args[1]))):
            yield call


def _penalised(module: Module) -> Iterator[ast.arg]:
    for cls in module.nodes(ast.ClassDef):
        if (method := own_method(cls, "__call__")) and derives_from(cls, *GET_WEIGHTS):
            yield from method.args.args[1:2]
