"""What a Session is used for, and which graph a piece of code builds on."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codemods.api.aliases import is_class, is_tensorflow
from codemods.infer.callees import callees, constructors
from codemods.infer.callers import callers, handles, named_callers
from codemods.infer.calls import calls_making
from codemods.infer.containers import contents
from codemods.infer.models.kinds import operands
from codemods.infer.solver import search
from codemods.infer.uses import is_only_used
from codemods.infer.values import Value
from codemods.project.classes import is_decorated
from codemods.project.era import era_of
from codemods.project.names import qualified, refers_to
from codemods.project.project import Module
from codemods.project.queries import memoized, query
from codemods.syntax.assignments import assigned
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import (
    Function,
    ancestors,
    call_given,
    call_of,
    contains,
    function_of,
    module_of,
    parent,
    position,
    statement_of,
    walk,
)

SESSIONS = ("tensorflow.Session", "tensorflow.InteractiveSession")
TEST_SESSIONS = ("session", "test_session", "cached_session")
INITIALIZERS = (
    "tensorflow.global_variables_initializer",
    "tensorflow.local_variables_initializer",
    "tensorflow.initialize_all_variables",
    "tensorflow.tables_initializer",
)
MAX_CALLS = 5
TRACERS = ("tensorflow.wrap_function", "tensorflow.function")


def is_idle(session: ast.Call) -> bool:
    """Whether a Session computes nothing, like one that only hands its options to Keras."""
    running = _running(module_of(session))
    is_default = isinstance(parent(session), ast.withitem) or refers_to(session.func, SESSIONS[1])
    if (is_default and running) or any(session in _made(method.value) for method in running):
        return False
    return is_only_used(session, _is_idle_use)


@memoized
def _running(module: Module) -> list[ast.Attribute]:
    methods = [*module.attributes("eval"), *module.attributes("run")]
    return [m for m in methods if call_of(m) and not qualified(m) and not _is_idle_use(m.value)]


def _made(name: ast.expr) -> list[ast.expr | None]:
    """What a plain name was last given. This is much cheaper than following a value."""
    return list(map(assigned, definitions(name))) if isinstance(name, ast.Name) else []


def hands_to_keras(session: ast.AST) -> ast.Call | None:
    """The call to Keras's `set_session` that takes this expression."""
    call = call_given(session)
    return call if call and (qualified(call.func) or "").endswith(".set_session") else None


def _is_idle_use(use: ast.expr) -> bool:
    match above := parent(use):
        case ast.Expr() | ast.withitem():
            return True
        case ast.Call() | ast.keyword():
            return hands_to_keras(use) is not None
        case ast.Attribute(attr="close" | "list_devices"):
            return True
        case ast.Attribute(attr="graph"):
            return bool(entered_by(above))
        case ast.Attribute(attr="as_default") if manager := entered_by(use):
            return not any(map(runs_tensors, calls_under(manager)))
        case ast.Attribute(attr="run") if (run := call_of(above)) and len(run.args) == 1:
            fetched = run.args[0]
            fetches = fetched.elts if isinstance(fetched, ast.List | ast.Tuple) else [fetched]
            return all(calls_making(fetch, *INITIALIZERS) for fetch in fetches)
    return False


def entered_by(owner: ast.AST) -> ast.Call | None:
    """The call, where this is the `graph` of `with graph.as_default():`."""
    method = parent(owner)
    call = call_of(method) if method and getattr(method, "attr", None) == "as_default" else None
    return call if call and isinstance(parent(call), ast.withitem) else None


@memoized
def calls_under(manager: ast.expr) -> list[ast.Call]:
    """The calls that run inside a `with` block, also by way of the project's functions."""
    found = calls = walk(getattr(statement_of(manager), "body", []), ast.Call)
    for _ in range(MAX_CALLS):
        own = (Value(call) for call in calls if not qualified(call.func))
        run = {frame.function: None for c in own for frame in callees(c) or constructors(c)}
        known = set(found)
        calls = [call for call in walk(list(run), ast.Call) if call not in known]
        found = found + calls
    return found


def runs_tensors(call: ast.Call) -> bool:
    """Whether this looks like `session.run(...)` or `tensor.eval()`."""
    method = call.func
    is_named = isinstance(method, ast.Attribute) and method.attr in ("eval", "run")
    return is_named and not qualified(method)


def is_after_mode_test(node: ast.AST) -> bool:
    """Whether the code has asked `tf.executing_eagerly()` by now, so serves both modes."""
    for asking in module_of(node).attributes("executing_eagerly"):
        branches = (a for a in ancestors(asking) if isinstance(a, ast.If | ast.IfExp))
        branch = next(branches, None)
        if branch is None or not contains(branch.test, asking) or walk(branch, ast.Raise):
            continue
        is_later = function_of(node) is function_of(branch) and position(branch) < position(node)
        if contains(branch, node) or (is_later and walk(branch, ast.Return)):
            return True
    return False


def is_in_own_graph(node: ast.AST) -> bool:
    """Whether code only runs while some graph is the default, so also with eager execution on."""
    # A library that was written for TensorFlow 2 leaves the choice of graph to its users.
    return _is_in_own_graph(node, Doubt(if_uncalled=era_of(node).since("2.0"), is_thorough=True))


def runs_on_default_graph(node: ast.AST) -> bool:
    """Whether the project itself plainly runs this code outside any graph of its own."""
    return not _is_in_own_graph(node, Doubt(if_uncalled=True, is_thorough=False))


class Doubt(NamedTuple):
    """What to make of a function whose callers do not show."""

    if_uncalled: bool
    is_thorough: bool


def _is_in_own_graph(node: ast.AST, doubt: Doubt) -> bool:
    is_session = isinstance(node, ast.Call) and refers_to(node.func, *SESSIONS)
    if not is_session or not isinstance(node, ast.Call):
        return _is_under_a_graph(node, doubt, 0)
    if len(node.args) > 1 or any(keyword.arg == "graph" for keyword in node.keywords):
        return True
    return _is_under_a_graph(node, doubt, 0) or (
        isinstance(parent(node), ast.withitem)
        and all(_is_under_a_graph(op, doubt, 1) for op in _fetched_ops(node))
    )


def _is_under_a_graph(node: ast.AST, doubt: Doubt, depth: int) -> bool:
    blocks = (above for above in ancestors(node) if isinstance(above, ast.With))
    managers = (item.context_expr for block in blocks for item in block.items)
    if any(manager is not node and _enters_graph(manager) for manager in managers):
        return True
    function = function_of(node)
    return function is not None and _is_called_in_graph(module_of(node), function, doubt, depth)


@query
def _is_called_in_graph(_: Module, function: Function, doubt: Doubt, depth: int) -> bool:
    if is_decorated(function, "function"):
        return True
    calls: Sequence[ast.AST] = []
    if depth < MAX_CALLS:
        is_thorough = doubt.is_thorough
        calls = [f.site.node for f in callers(function)] if is_thorough else named_callers(function)
    # `tf.app.run()` calls `main` without naming it.
    is_in = bool(calls) or (doubt.if_uncalled and getattr(function, "name", None) != "main")
    outer = (call for call in calls if function_of(call) is not function)
    if is_in and all(_is_under_a_graph(call, doubt, depth + 1) for call in outer):
        return True
    return any(map(_is_traced, handles(function)))


def _enters_graph(manager: ast.expr) -> bool:
    match manager:
        case ast.Call(func=ast.Attribute(attr=method)) if method in TEST_SESSIONS:
            return True
        case ast.Call(func=ast.Attribute(value=owner, attr="as_default")):
            others = (*SESSIONS, "tensorflow.summary.create_file_writer")
            return not calls_making(owner, *others)
    if isinstance(manager, ast.Call) and qualified(manager.func):
        return refers_to(manager.func, *SESSIONS)
    return bool(calls_making(manager, *SESSIONS))


def _fetched_ops(session: ast.Call) -> Iterator[ast.AST]:
    """The calls to TensorFlow that make what a `with Session()` block fetches."""
    methods = walk(statement_of(session), ast.Attribute)
    runs = filter(None, (call_of(method) for method in methods if method.attr == "run"))
    fetches = [method.value for method in methods if method.attr == "eval"]
    for fetch in fetches + [first for run in runs for first in run.args[:1]]:
        for found in search(Value(fetch), _inputs):
            if isinstance(found.node, ast.Call) and _is_op(found.node):
                yield found.node


def _inputs(fetch: Value) -> list[Value]:
    if isinstance(fetch.node, ast.Call) and _is_op(fetch.node):
        return list(map(fetch.at, fetch.node.args))
    held = contents(fetch)
    return held.at(None) if held else operands(fetch)


def _is_op(call: ast.Call) -> bool:
    name = qualified(call.func) or ""
    return is_tensorflow(name) and (not is_class(name) or name.endswith("Variable"))


def _is_traced(use: ast.expr) -> bool:
    above = parent(use)
    return isinstance(above, ast.Call) and refers_to(above.func, *TRACERS)
