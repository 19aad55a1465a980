"""Moves the making of a metric out of traced code, and leaves a reset in its place."""

import ast

from codemods.domain.graphs.obstacles import Immovable
from codemods.domain.graphs.tracing import entries_to, graph_control_flow
from codemods.domain.keras.outputs import items
from codemods.edits import Edit, Text, code, insert_before, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER, METRIC, is_instance
from codemods.infer.placement import runs_once_per_statement
from codemods.infer.values import Value
from codemods.project.classes import derives_from, find_method
from codemods.project.mentions import is_in_code
from codemods.rule import Fix
from codemods.rules.graphs.metric_loop.escapes import escapes
from codemods.rules.graphs.metric_loop.home import Home, home_of
from codemods.rules.graphs.metric_loop.naming import new_name, numbered
from codemods.rules.graphs.metric_loop.targets import (
    is_local,
    is_made_again,
    is_unpacked,
    stores_of,
    value_of,
)
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import (
    contains,
    dotted,
    enclosing,
    function_of,
    last_name,
    module_of,
    parent,
    scope_of,
    statement_of,
    text_of,
    walk,
)

START_UP = ("distribute", "set_memory_growth", "set_visible_devices")
OUTLIVES = "it is kept beyond the call"


def hoisted(made: ast.expr, constructor: ast.Call) -> Fix:
    function = function_of(made)
    assert function
    if any(entry.by == "tf.data" for entry in entries_to(made)):
        raise Immovable("calls to a mapped function may overlap")
    if not runs_once_per_statement(made) or isinstance(function, ast.Lambda):
        raise Immovable("it is made in the middle of an expression")
    target = _target(made)
    if escapes(made, constructor):
        raise Immovable(OUTLIVES)
    if target and is_made_again(target, made):
        reset = replace(statement_of(made), _reset(text_of(target), made))
        return Fix(reset, assumes=_assumption_about_reset(constructor))
    if isinstance(target, ast.Attribute):
        others = (store for store in stores_of(target) if store is not target)
        if any(constant(value_of(store)) is not None for store in others):
            raise Immovable(f"{text_of(target)} is also assigned elsewhere")
    home = home_of(made, function, target)
    return Fix(*_moved(made, target, home), assumes=_assumption(made, constructor, home))


def _target(made: ast.expr) -> ast.expr | None:
    """The variable or attribute that gets the metric, or None if it is used where it stands."""
    match parent(made):
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            is_on_self = isinstance(target, ast.Attribute) and dotted(target.value) == "self"
            if is_local(target) or is_on_self or is_made_again(target, made):
                return target
            if isinstance(target, ast.Tuple) and all(map(is_local, target.elts)):
                return None
        case ast.Call() | ast.keyword() | ast.Attribute():
            return None
        case ast.Tuple() as group if is_unpacked(group):
            return None
    raise Immovable(OUTLIVES)


def _moved(made: ast.expr, target: ast.expr | None, home: Home) -> list[Edit]:
    statement = statement_of(made)
    if isinstance(target, ast.Attribute):
        name = text_of(target)
        return [home.definition(name, made), replace(statement, _reset(name, made))]
    name = home.owner + new_name(made, target, home)
    definition, reset = home.definition(name, made), _reset(name, made)
    if isinstance(target, ast.Name) and len(scope_of(target).bindings[target.id]) == 1:
        renames = [replace(read, name) for read in reads_of(target) if read.id != name]
        return [definition, replace(statement, reset), *renames]
    block = graph_control_flow(made)
    stores = walk(getattr(statement, "targets", []), ast.Name)
    if block and any(not contains(block, read) for store in stores for read in reads_of(store)):
        raise Immovable("its name is rebound in a loop or branch of the graph")
    return [definition, insert_before(statement, reset), replace(made, name)]


def _reset(name: str, made: ast.expr) -> Text:
    kinds = {type(found.node) for found in infer(made)}
    if kinds == {ast.Call}:
        return f"{name}.reset_state()"
    held = (item for found in infer(made) for item in items(found))
    if len(kinds) > 1 or not all(is_instance(item, METRIC) for item in held):
        raise Immovable("it is kept among other things")
    metrics = f"{name}.values()" if kinds <= {ast.Dict, ast.DictComp} else name
    each = next(n for n in numbered("metric") if n not in _names_in(function_of(made) or made))
    return code(f"for {each} in {metrics}:\n    {each}.reset_state()")


def _names_in(node: ast.AST) -> set[str]:
    return {name.id for name in walk(node, ast.Name)} | {a.arg for a in walk(node, ast.arg)}


def _assumption(made: ast.expr, constructor: ast.Call, home: Home) -> str | None:
    module, cls = module_of(made), enclosing(made, ast.ClassDef)
    if home.owner and cls and derives_from(cls, LAYER):
        return "it does no harm that the model now lists this among its own metrics"
    if any(is_in_code(word, module) for word in START_UP):
        return "the devices and any distribution scope are set up by the time the metric is made"
    return _assumption_about_reset(constructor)


def _assumption_about_reset(constructor: ast.Call) -> str | None:
    own = project_class(Value(constructor))
    if own and not (find_method(own, "reset_state") or find_method(own, "reset_states")):
        weights = (Call(c) for c in walk(own, ast.Call) if last_name(c.func) == "add_weight")
        if any(constant(weight.argument("initializer")) != "zeros" for weight in weights):
            return f"the state of {own.name} starts at zero, which is where reset_state() puts it"
    return None
