"""Moves the making of a metric out of traced code, and leaves a reset in its place."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

from codemods.analysis.calls import Call
from codemods.analysis.classes import (
    class_of_method,
    derives_from,
    find_method,
    own_ancestry,
    own_method,
    self_parameter,
)
from codemods.analysis.constants import UNKNOWN, constant
from codemods.analysis.instances import LAYER, METRIC, is_instance
from codemods.analysis.names import External, Package, meanings
from codemods.analysis.origins import callers, origins, project_class
from codemods.analysis.outputs import items
from codemods.analysis.placement import free_names, runs_once_per_statement
from codemods.analysis.reaching import definitions
from codemods.analysis.tracing import entries_to, entry_at, graph_control_flow, places_that_run
from codemods.analysis.tree import (
    Function,
    ancestors,
    block_of,
    call_of,
    contains,
    dotted,
    enclosing,
    function_of,
    last_name,
    module_of,
    own_nodes,
    parent,
    position,
    scope_of,
    statement_of,
    text_of,
    walk,
)
from codemods.analysis.uses import reads_of, uses
from codemods.analysis.values import Value
from codemods.edits import Edit, Text, code, insert_after, insert_before, replace
from codemods.rule import Fix

CONTAINERS = (ast.List, ast.Tuple, ast.Dict, ast.ListComp, ast.DictComp)
START_UP = ("distribute", "set_memory_growth", "set_visible_devices")
OUTLIVES = "it is kept beyond the call"
UNSTEADY = "its arguments change while the program runs"


class Immovable(Exception):
    """Says why the metric cannot be moved."""


def made_on_every_call(constructor: ast.Call) -> list[ast.expr]:
    """The expressions that run the constructor whenever they are traced.

    A list or dict of metrics is one such expression. For a factory, each call to it is one.
    """
    return [made for made in _outermost(constructor, set()) if _is_traced_each_time(made, set())]


def _outermost(made: ast.expr, seen: set[Function]) -> list[ast.expr]:
    while isinstance(above := parent(made), CONTAINERS) and not _is_unpacked(above):
        made = above
    function = function_of(made)
    if function is None or function in seen or entry_at(function) or not _makes(function, made):
        return [made]
    calls = (frame.calls[-1].node for frame in callers(function))
    return [
        found
        for c in calls
        if isinstance(c, ast.Call)
        for found in _outermost(c, {*seen, function})
    ]


def _is_unpacked(container: ast.AST) -> bool:
    targets = getattr(parent(container), "targets", [])
    return any(isinstance(target, ast.Tuple | ast.List) for target in targets)


def _makes(function: Function, made: ast.expr) -> bool:
    """Whether all that the function does is to return the metric, or several metrics."""
    if isinstance(function, ast.Lambda):
        return function.body is made
    match function.body[bool(ast.get_docstring(function)) :]:
        case [ast.Return(value=result)]:
            return result is made and not _is_cached(function)
        case [*steps, ast.Return(ast.expr() as result)] if parent(made) in steps:
            parts = (
                result.values if isinstance(result, ast.Dict) else getattr(result, "elts", [result])
            )
            names = [dotted(t) for step in steps for t in getattr(step, "targets", [step])]
            is_all_returned = None not in names and {*names} == {*map(dotted, parts)}
            return is_all_returned and (
                len(steps) == 1 or all(is_instance(p, METRIC) for p in parts)
            )
    return False


def _is_traced_each_time(node: ast.AST, seen: set[Function]) -> bool:
    function = function_of(node)
    if function is None or function in seen or _runs_once(node, function):
        return False
    seen.add(function)
    places = places_that_run(function)
    return bool(entry_at(function)) or any(_is_traced_each_time(place, seen) for place in places)


def _runs_once(node: ast.AST, function: Function) -> bool:
    """Whether a cache, or a test like `if self.metric is None`, keeps later calls from the node."""
    if _is_cached(function) or getattr(function, "name", "") == "build":
        return True
    guards = [a for a in ancestors(node) if isinstance(a, ast.If | ast.IfExp | ast.BoolOp)]
    return any(_guards(guard, function) for guard in guards if contains(function, guard))


def _is_cached(function: Function) -> bool:
    return any("cache" in text_of(d) for d in getattr(function, "decorator_list", []))


def _guards(guard: ast.If | ast.IfExp | ast.BoolOp, function: Function) -> bool:
    test = guard.values[0] if isinstance(guard, ast.BoolOp) else guard.test
    subject = getattr(test, "left", None) or getattr(test, "operand", test)
    if isinstance(subject, ast.Name) and any(isinstance(d, ast.arg) for d in definitions(subject)):
        if isinstance(test, ast.Compare) == ("None" in text_of(test)):
            return not any(isinstance(found.node, ast.Constant) for found in origins(subject))
    tested = {*map(dotted, walk(test, ast.Name, ast.Attribute))}
    tested |= {f"self.{name.value!s}" for name in walk(test, ast.Constant)}
    stores = walk(statement_of(guard), ast.Name, ast.Attribute, ast.Subscript)
    kept = [s for s in stores if isinstance(vars(s)["ctx"], ast.Store) and not _is_local(s)]
    kept_names = {dotted(s.value if isinstance(s, ast.Subscript) else s) for s in kept}
    return not tested.isdisjoint(kept_names - {None})


def _is_local(target: ast.AST) -> bool:
    return isinstance(target, ast.Name) and target.id not in scope_of(target).declared


@dataclass
class Home:
    """Where the metric will be made."""

    anchor: ast.stmt
    is_after: bool = False
    owner: str = ""
    """`self.` where it becomes an attribute."""

    def definition(self, name: Text, made: ast.expr) -> Edit:
        insert = insert_after if self.is_after else insert_before
        return insert(self.anchor, code("{name} = {made}", name=name, made=made))


def hoisted(made: ast.expr, constructor: ast.Call) -> Fix:
    function = function_of(made)
    assert function
    if any(entry.by == "tf.data" for entry in entries_to(made)):
        raise Immovable("calls to a mapped function may overlap")
    if not runs_once_per_statement(made) or isinstance(function, ast.Lambda):
        raise Immovable("it is made in the middle of an expression")
    target = _target(made)
    _check_stays_inside(made, constructor)
    if target and _is_made_again(target, made):
        reset = replace(statement_of(made), _reset(text_of(target), made))
        return Fix(reset, assumes=_doubt_about_reset(constructor))
    if isinstance(target, ast.Attribute):
        stores = (store for store in _stores_of(target) if store is not target)
        if any(constant(getattr(parent(s), "value", s)) is not None for s in stores):
            raise Immovable(f"{text_of(target)} is also assigned elsewhere")
    home = _home(made, function, must_be_attribute=isinstance(target, ast.Attribute))
    edits = _moved(made, target, home)
    return Fix(*edits, assumes=_assumption(made, constructor, home))


def _target(made: ast.expr) -> ast.expr | None:
    match parent(made):
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            is_kept = re.fullmatch(r"self\.\w+", text_of(target)) or _is_made_again(target, made)
            if _is_local(target) or is_kept:
                return target
            if isinstance(target, ast.Tuple) and all(map(_is_local, target.elts)):
                return None
        case ast.Call() | ast.keyword() | ast.Attribute():
            return None
        case ast.Tuple() as group if _is_unpacked(group):
            return None
    raise Immovable(OUTLIVES)


def _stores_of(target: ast.expr) -> list[ast.AST]:
    if isinstance(target, ast.Attribute):
        return [a for a in module_of(target).attributes(target.attr) if type(a.ctx) is ast.Store]
    name = last_name(target) or ""
    return next((s.bindings[name] for s in scope_of(target).visible() if name in s.bindings), [])


def _is_made_again(target: ast.expr, made: ast.expr) -> bool:
    """Whether the target is sure to hold a metric already, and only ever gets one like this."""
    stores = _stores_of(target) if dotted(target) else []
    values = [getattr(parent(store), "value", store) for store in stores]
    if len(stores) < 2 or any(ast.dump(value) != ast.dump(made) for value in values):
        return False
    arguments = walk(made, ast.Name, ast.Attribute)
    if any(constant(a) is UNKNOWN for a in arguments if not _names_code(a)):
        return False
    return any(_has_run(statement_of(store), target) for store in stores if store is not target)


def _names_code(name: ast.AST) -> bool:
    return any(isinstance(m, External | Package | ast.ClassDef) for m in meanings(name))


def _has_run(earlier: ast.stmt, target: ast.expr) -> bool:
    block = parent(earlier)
    if isinstance(target, ast.Attribute) and getattr(block, "name", "") == "__init__":
        return enclosing(earlier, ast.ClassDef) is enclosing(target, ast.ClassDef)
    later = block_of(earlier)[block_of(earlier).index(earlier) + 1 :]
    return any(contains(statement, target) for statement in later)


def _check_stays_inside(made: ast.expr, constructor: ast.Call) -> None:
    """One metric can stand in for all only if none is still held when the next is made."""
    for use in uses(constructor):
        above, function = parent(use), function_of(use)
        if contains(statement_of(constructor), use) and isinstance(use, ast.Call):
            continue
        is_copied = isinstance(above, ast.Assign) and dotted(use) and function is function_of(made)
        is_stored = isinstance(above, ast.Assign) and use is not made and not _binds_locals(above)
        is_collected = last_name(getattr(above, "func", use)) in ("append", "insert", "add")
        result = parent(above) if isinstance(above, ast.Tuple | ast.List | ast.Dict) else above
        is_returned = isinstance(result, ast.Return) and function is function_of(made)
        escapes = is_returned and made is constructor and not _has_one_taker(constructor)
        if is_copied or is_stored or is_collected or escapes:
            raise Immovable(OUTLIVES)


def _has_one_taker(constructor: ast.Call) -> bool:
    """Whether a metric that is returned goes to one caller, which only asks it for results."""
    function = function_of(constructor)
    frames = callers(function) if function and not entry_at(function) else []
    if len(frames) != 1:
        return False
    call = frames[0].calls[-1].node
    place = enclosing(call, ast.For, ast.While) or function_of(call)
    outside = (use for use in uses(constructor) if function_of(use) is not function)
    return all(
        place and contains(place, use) and position(use) > position(call) and _is_only_asked(use)
        for use in outside
    )


def _is_only_asked(metric: ast.expr) -> bool:
    return isinstance(parent(metric), ast.Attribute) or call_of(metric) is not None


def _binds_locals(statement: ast.Assign) -> bool:
    return all(map(_is_local, statement.targets))


def _home(made: ast.expr, function: Function, must_be_attribute: bool) -> Home:
    outermost = function
    while (outer := function_of(outermost)) and entries_to(outermost):
        outermost = outer
    cls, this = class_of_method(outermost), self_parameter(outermost)
    needed = [binding for name in free_names(made) for binding in definitions(name)]
    if any(binding is not this and contains(outermost, binding) for binding in needed):
        raise Immovable("its arguments depend on the call")
    initializer = own_method(cls, "__init__") if cls and this and this.arg == "self" else None
    needs_self = this in needed or must_be_attribute
    outside = [binding for binding in needed if binding is not this]
    if any(len(scope_of(b).bindings.get(last_name(b) or "", [])) > 1 for b in outside):
        raise Immovable(UNSTEADY)
    if cls and initializer and (needs_self or not derives_from(cls, LAYER)):
        if initializer is outermost:
            raise Immovable("the object that holds it is made there too")
        return _in_initializer(made, cls, initializer)
    if needs_self:
        raise Immovable("its class has no __init__ to make it in")
    return _beside(statement_of(cls or outermost), outside)


def _beside(definition: ast.stmt, needed: list[ast.AST]) -> Home:
    """Before the function or class, unless something that the metric needs comes later."""
    block = block_of(definition)
    later = [s for s in block[block.index(definition) :] if any(contains(s, b) for b in needed)]
    beside = (b for b in needed if scope_of(b) is scope_of(definition))
    is_unbound = any(position(b) > position(definition) for b in beside) and not later
    if is_unbound or any(isinstance(s, ast.For | ast.While) for s in later):
        raise Immovable(UNSTEADY)
    return Home(later[-1], is_after=True) if later else Home(definition)


def _in_initializer(made: ast.expr, cls: ast.ClassDef, initializer: ast.FunctionDef) -> Home:
    """At the end of `__init__`, or before it first calls a method, once what is read is set."""
    read = {a.attr for a in walk(made, ast.Attribute) if dotted(a.value) == "self"}
    modules = {module_of(owner) for owner in own_ancestry(cls)}
    stores = [a for m in modules for name in read for a in m.attributes(name)]
    stores = [a for a in stores if isinstance(a.ctx, ast.Store)]
    if any(getattr(function_of(store), "name", "") != "__init__" for store in stores):
        raise Immovable(UNSTEADY)
    shadowed = {name.id for name in free_names(made)} - {"self"}
    if (
        own_nodes(initializer, ast.Return)
        or shadowed & scope_of(initializer.body[0]).bindings.keys()
    ):
        raise Immovable("it cannot be made in __init__ as it stands")
    target = getattr(parent(made), "targets", [None])[0]
    read |= {target.attr} if isinstance(target, ast.Attribute) else set()
    anchor = initializer.body[0]
    is_in_use = False
    for statement in initializer.body:
        members = [a for a in walk(statement, ast.Attribute) if dotted(a.value) == "self"]
        is_in_use |= any(call_of(member) and find_method(cls, member.attr) for member in members)
        if not is_in_use or any(m.attr in read and isinstance(m.ctx, ast.Store) for m in members):
            anchor = statement
    return Home(anchor, is_after=True, owner="self.")


def _moved(made: ast.expr, target: ast.expr | None, home: Home) -> list[Edit]:
    statement = statement_of(made)
    if isinstance(target, ast.Attribute):
        name = text_of(target)
        return [home.definition(name, made), replace(statement, _reset(name, made))]
    name = home.owner + _new_name(made, target, home)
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
    kinds = {type(found.node) for found in origins(made)}
    if kinds == {ast.Call}:
        return f"{name}.reset_state()"
    held = (item for found in origins(made) for item in items(found))
    if len(kinds) > 1 or not all(is_instance(item, METRIC) for item in held):
        raise Immovable("it is kept among other things")
    metrics = f"{name}.values()" if kinds <= {ast.Dict, ast.DictComp} else name
    each = next(n for n in _numbered("metric") if n not in _names_in(function_of(made) or made))
    return code(f"for {each} in {metrics}:\n    {each}.reset_state()")


def _names_in(node: ast.AST) -> set[str]:
    return {name.id for name in walk(node, ast.Name)} | {a.arg for a in walk(node, ast.arg)}


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}_{number}" for number in count(2))


def _new_name(made: ast.expr, target: ast.expr | None, home: Home) -> str:
    """The metric's own name if nothing else has it, or else one that no other metric will get."""
    module = module_of(made)
    rivals: list[ast.AST]
    if isinstance(target, ast.Name):
        name = target.id
        rivals = [n for n in module.nodes(ast.Name) if n.id == name and type(n.ctx) is ast.Store]
        is_own = len(rivals) == 1 and len(reads_of(target)) == len(module.reads(name))
        is_own = is_own and not any(name in s.bindings for s in scope_of(home.anchor).outwards())
        is_own = is_own and not (home.owner and _is_attribute_taken(name, made))
        if is_own:
            return name
    else:
        kind = last_name(getattr(made, "func", made)) or "metrics"
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind).lower()
        name = name[name.index("metric") :] if "metric" in name else f"{name}_metric"
        rivals = [c for c in module.nodes(ast.Call) if last_name(c.func) == kind]
    prefix = _function_name(made)
    rivals = sorted((r for r in rivals if _function_name(r) == prefix), key=position)
    free = (
        candidate
        for candidate in _numbered(f"{prefix}_{name}")
        if candidate not in module.identifiers and not module.attributes(candidate)
    )
    return next(islice(free, sum(position(r) < position(target or made) for r in rivals), None))


def _function_name(node: ast.AST) -> str:
    function = enclosing(node, ast.FunctionDef)
    return function.name.strip("_") if function else ""


def _is_attribute_taken(name: str, place: ast.AST) -> bool:
    module, cls = module_of(place), enclosing(place, ast.ClassDef)
    is_inherited = cls is not None and (
        len(cls.bases) > 0 or name in scope_of(cls.body[0]).bindings
    )
    return is_inherited or any(m.attributes(name) for m in module.project.mentioning(name, module))


def _assumption(made: ast.expr, constructor: ast.Call, home: Home) -> str | None:
    module, cls = module_of(made), enclosing(made, ast.ClassDef)
    if home.owner and cls and derives_from(cls, LAYER):
        return "it does no harm that the model now lists this among its own metrics"
    if any(module.project.mentioning(word, near=module) for word in START_UP):
        return "the devices and any distribution scope are set up by the time the metric is made"
    return _doubt_about_reset(constructor)


def _doubt_about_reset(constructor: ast.Call) -> str | None:
    own = project_class(Value(constructor))
    if own and not (find_method(own, "reset_state") or find_method(own, "reset_states")):
        weights = (Call(c) for c in walk(own, ast.Call) if last_name(c.func) == "add_weight")
        if any(constant(weight.argument("initializer")) != "zeros" for weight in weights):
            return f"the state of {own.name} starts at zero, which is where reset_state() puts it"
    return None
