"""Keras trains or predicts inside `with graph.as_default():` or a Session's block.

Servers and threads needed that with Keras 2. Today the block turns eager execution off, which Keras
3 cannot work without, and a model serves any thread as it is. The fix takes the code out of every
block of that graph or Session. A block that also runs Session code is only reported.
"""

import ast
import re
from collections.abc import Iterator

from codemods.api.aliases import KERAS
from codemods.domain.graphs.graph_mode import programs_of, signs_in
from codemods.domain.graphs.relocation import is_exported
from codemods.domain.graphs.sessions import (
    SESSIONS,
    calls_under,
    entered_by,
    hands_to_keras,
    runs_tensors,
)
from codemods.edits import Edit, delete, drop_manager
from codemods.infer import infer
from codemods.infer.calls import as_call
from codemods.infer.models.instances import is_unknown
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import dotted, last_name, module_of, parent, position, statement_of, walk

rule = Rule("keras-in-graph", __doc__)

GRAPHS = ("tensorflow.Graph", "tensorflow.get_default_graph")
KERAS_SESSION = "keras.backend.get_session"


@rule.on_node(ast.withitem)
def block(item: ast.withitem) -> Iterator[Finding]:
    manager = item.context_expr
    owner = owner_of(manager)
    if owner is None or not any(p.keras_loop for p in programs_of(module_of(manager))):
        return
    makers = [found.node for found in infer(owner) if is_maker(found.node)]
    is_named = is_unknown(owner) and re.search("(?i)graph|sess", dotted(owner) or "")
    if not (makers or is_named):
        return
    managers = list(dict.fromkeys([manager, *(m for made in makers for m in blocks_of(made))]))
    calls = [call for each in managers for call in calls_under(each)]
    if not any(map(is_keras_loop, calls)) and not builds_for_keras(manager):
        return
    cause = "this block turns eager execution off, and Keras 3 needs it on"
    if any(map(needs_the_graph, calls)):
        if any(map(is_keras_loop, calls_under(manager))):
            yield Finding(manager, f"{cause}; move Keras out, and leave only the Session code")
        return
    yield Finding(
        manager,
        f"{cause}; take the code out of the block",
        unwrapped(managers, makers, is_sure=infer(owner).must(is_maker_or_none)),
        covers=[name for made in makers for name in walk(made, ast.Attribute, ast.Name)],
    )


def owner_of(manager: ast.expr) -> ast.expr | None:
    """The graph or Session that a `with` enters, if the spelling allows one."""
    match manager:
        case ast.Call(ast.Attribute(ast.Attribute(session, "graph") as graph, "as_default")):
            return session if any(is_maker(found.node) for found in infer(session)) else graph
        case ast.Call(ast.Attribute(owner, "as_default")):
            return owner
        case ast.Call(func) if last_name(func) == "Session":
            return manager
    return None


def is_maker(node: ast.AST) -> bool:
    call = as_call(node)
    return call is not None and call.calls(*GRAPHS, *SESSIONS, KERAS_SESSION)


def is_maker_or_none(origin: Value) -> bool:
    return is_maker(origin.node) or must_be(origin, Kind.NONE)


def blocks_of(maker: ast.AST) -> list[ast.expr]:
    return list(filter(None, map(manager_at, uses(maker))))


def manager_at(use: ast.expr) -> ast.expr | None:
    above = parent(use)
    if isinstance(above, ast.withitem):
        return use
    return entered_by(above if above and last_name(above) == "graph" else use)


def is_keras_loop(call: ast.Call) -> bool:
    return call in signs_in(module_of(call)).keras


def builds_for_keras(manager: ast.expr) -> bool:
    """Whether the block makes a model, in a program where only Keras can go on to run it."""
    if any(program.graph_code for program in programs_of(module_of(manager))):
        return False
    return any(KERAS.match(qualified(call.func) or "") for call in calls_under(manager))


def needs_the_graph(call: ast.Call) -> bool:
    signs = signs_in(module_of(call))
    return call in signs.session or call in signs.graph or runs_tensors(call)


def unwrapped(managers: list[ast.expr], makers: list[ast.AST], is_sure: bool) -> Fix | None:
    names = [name for m in managers if (name := getattr(parent(m), "optional_vars", None))]
    if any(not is_handed_to_keras(use) for n in names for use in reads(n)):
        return None
    # Of nested blocks the inner goes first, and the next round sees to the rest.
    blocks = {statement_of(manager): manager for manager in managers}
    inner = [m for b, m in blocks.items() if blocks.keys().isdisjoint(walk(b, ast.With)[1:])]
    if handovers := [statement_of(use) for name in names for use in reads(name)]:
        return Fix(*map(delete, handovers))
    edits: list[Edit] = [*map(drop_manager, sorted(inner, key=position))]
    if len(inner) == len(managers):
        edits += [delete(line) for maker in makers for line in left_idle(maker, managers)]
    if not is_sure:
        return Fix(*edits, assumes="what the block enters is a graph or a Session")
    has_options = any(getattr(manager, "keywords", None) for manager in managers)
    return Fix(*edits, assumes="the Session's options can be dropped" if has_options else None)


def reads(name: ast.expr) -> list[ast.expr]:
    return [*reads_of(name)] if isinstance(name, ast.Name) else [name]


def is_handed_to_keras(use: ast.expr) -> bool:
    call = hands_to_keras(use)
    return call is not None and isinstance(parent(call), ast.Expr)


def left_idle(maker: ast.AST, managers: list[ast.expr]) -> list[ast.stmt]:
    """The line that gets the graph, if the blocks were all that it was for."""
    line, call = parent(maker), as_call(maker)
    if not isinstance(line, ast.Assign) or call is None or call.written:
        return []
    is_shared = any(isinstance(target, ast.Name) and is_exported(target) for target in line.targets)
    is_inside = any(line in walk(statement_of(manager), ast.Assign) for manager in managers)
    is_idle = all(use is maker or manager_at(use) for use in uses(maker))
    return [line] if is_idle and not is_shared and not is_inside else []
