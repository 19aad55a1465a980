"""What a Session is used for, and which graph a piece of code builds on."""

import ast

from codemods.analysis.calls import calls_making
from codemods.analysis.classes import is_decorated
from codemods.analysis.era import era_of
from codemods.analysis.names import qualified, refers_to
from codemods.analysis.tree import ancestors, call_of, function_of, module_of, parent, walk
from codemods.analysis.uses import final_uses, uses
from codemods.analysis.values import callers, origins

SESSIONS = ("tensorflow.Session", "tensorflow.InteractiveSession")
INITIALIZERS = (
    "tensorflow.global_variables_initializer",
    "tensorflow.local_variables_initializer",
    "tensorflow.initialize_all_variables",
    "tensorflow.tables_initializer",
)
TRACERS = ("tensorflow.wrap_function", "tensorflow.function")


def is_idle(session: ast.Call) -> bool:
    """Whether a Session computes nothing, like one that only hands its options to Keras."""
    above = parent(session)
    is_default = isinstance(above, ast.withitem) or refers_to(session.func, SESSIONS[1])
    if is_default and _evaluates_implicitly(session):
        return False
    return all(map(_is_idle_use, final_uses(session)))


def hands_to_keras(session: ast.AST) -> ast.Call | None:
    """The call to Keras's `set_session` that takes this expression."""
    above = parent(session)
    call = parent(above) if isinstance(above, ast.keyword) else above
    if isinstance(call, ast.Call) and (qualified(call.func) or "").endswith(".set_session"):
        return call
    return None


def _evaluates_implicitly(session: ast.Call) -> bool:
    module = module_of(session)
    methods = [*module.attributes("eval"), *module.attributes("run")]
    return any(not qualified(m) and not _is_idle_use(m.value) for m in methods if call_of(m))


def _is_idle_use(use: ast.expr) -> bool:
    match above := parent(use):
        case ast.Expr() | ast.withitem():
            return True
        case ast.Call() | ast.keyword():
            return hands_to_keras(use) is not None
        case ast.Attribute(attr="close" | "list_devices"):
            return True
        case ast.Attribute(attr="run") if (run := call_of(above)) and len(run.args) == 1:
            fetched = run.args[0]
            fetches = fetched.elts if isinstance(fetched, ast.List | ast.Tuple) else [fetched]
            return all(calls_making(fetch, *INITIALIZERS) for fetch in fetches)
    return False


def is_in_own_graph(node: ast.AST, visiting: frozenset[ast.AST] = frozenset()) -> bool:
    """Whether code only runs while some graph is the default, so also with eager execution on."""
    if isinstance(node, ast.Call) and refers_to(node.func, *SESSIONS):
        has_graph = len(node.args) > 1 or any(keyword.arg == "graph" for keyword in node.keywords)
        if has_graph or (isinstance(parent(node), ast.withitem) and not _runs_outer_ops(node)):
            return True
    blocks = (above for above in ancestors(node) if isinstance(above, ast.With))
    managers = (item.context_expr for block in blocks for item in block.items)
    if any(manager is not node and _enters_graph(manager) for manager in managers):
        return True
    function = function_of(node)
    if function is None or function in visiting or len(visiting) > 4:
        return function in visiting
    if is_decorated(function, "function") or any(map(_is_traced, uses(function))):
        return True
    calls = [frame.calls[-1].node for frame in callers(function)]
    if not calls:
        # A library that was written for TensorFlow 2 leaves the choice of graph to its users.
        return era_of(node).since("2.0")
    return all(is_in_own_graph(call, visiting | {function}) for call in calls)


def _enters_graph(manager: ast.expr) -> bool:
    match manager:
        case ast.Call(func=ast.Attribute(attr="session" | "test_session" | "cached_session")):
            return True
        case ast.Call(func=ast.Attribute(value=owner, attr="as_default")):
            others = (*SESSIONS, "tensorflow.summary.create_file_writer")
            return not calls_making(owner, *others)
    return bool(calls_making(manager, *SESSIONS))


def _runs_outer_ops(session: ast.Call) -> bool:
    """Whether a `with Session()` block fetches something that was made eagerly, outside it."""
    block = parent(parent(session) or session)
    methods = walk(block or [], ast.Attribute)
    fetches = [m.value for m in methods if m.attr == "eval"]
    for run in (call_of(method) for method in methods if method.attr == "run"):
        for fetch in run.args[:1] if run else []:
            fetches += fetch.elts if isinstance(fetch, ast.List | ast.Tuple) else [fetch]
    made = (found.node for fetch in fetches for found in origins(fetch))
    return any(isinstance(n, ast.Call | ast.BinOp) and not is_in_own_graph(n) for n in made)


def _is_traced(use: ast.expr) -> bool:
    above = parent(use)
    return isinstance(above, ast.Call) and refers_to(above.func, *TRACERS)
