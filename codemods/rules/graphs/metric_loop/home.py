"""Where a metric can be made once: in `__init__`, or beside the traced function."""

import ast
from dataclasses import dataclass

from codemods.domain.graphs.obstacles import Immovable
from codemods.domain.graphs.tracing import entries_to
from codemods.edits import Edit, Text, code, insert_after, insert_before
from codemods.infer.models.instances import LAYER
from codemods.infer.placement import free_names
from codemods.project.classes import (
    class_of_method,
    derives_from,
    find_method,
    own_ancestry,
    own_method,
    self_parameter,
)
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import (
    Function,
    block_of,
    call_of,
    contains,
    dotted,
    function_of,
    last_name,
    module_of,
    own_nodes,
    position,
    scope_of,
    statement_of,
    walk,
)

UNSTEADY = "its arguments change while the program runs"


@dataclass
class Home:
    anchor: ast.stmt
    is_after: bool = False
    owner: str = ""
    """`self.` where the metric becomes an attribute."""

    def definition(self, name: Text, made: ast.expr) -> Edit:
        insert = insert_after if self.is_after else insert_before
        return insert(self.anchor, code("{name} = {made}", name=name, made=made))


def home_of(made: ast.expr, function: Function, target: ast.expr | None) -> Home:
    while (outer := function_of(function)) and entries_to(function):
        function = outer
    cls, this = class_of_method(function), self_parameter(function)
    needed = [binding for name in free_names(made) for binding in definitions(name)]
    outside = [binding for binding in needed if binding is not this]
    if any(contains(function, binding) for binding in outside):
        raise Immovable("its arguments depend on the call")
    if any(len(scope_of(b).bindings.get(last_name(b) or "", [])) > 1 for b in outside):
        raise Immovable(UNSTEADY)
    initializer = own_method(cls, "__init__") if cls and this and this.arg == "self" else None
    needs_self = this in needed or isinstance(target, ast.Attribute)
    if cls and initializer and (needs_self or not derives_from(cls, LAYER)):
        if initializer is function:
            raise Immovable("the object that holds it is made there too")
        return _in_initializer(made, target, cls, initializer)
    if needs_self:
        raise Immovable("its class has no __init__ to make it in")
    return _beside(statement_of(cls or function), outside)


def _beside(definition: ast.stmt, needed: list[ast.AST]) -> Home:
    """Before the function or class, unless something that the metric needs comes later."""
    block = block_of(definition)
    later = [s for s in block[block.index(definition) :] if any(contains(s, b) for b in needed)]
    if any(isinstance(statement, ast.For | ast.While) for statement in later):
        raise Immovable(UNSTEADY)
    if later:
        return Home(later[-1], is_after=True)
    beside = (binding for binding in needed if scope_of(binding) is scope_of(definition))
    if any(position(binding) > position(definition) for binding in beside):
        raise Immovable(UNSTEADY)
    return Home(definition)


def _in_initializer(
    made: ast.expr, target: ast.expr | None, cls: ast.ClassDef, initializer: ast.FunctionDef
) -> Home:
    """At the end of `__init__`, or before it first calls a method, once what is read is set."""
    awaited = {member.attr for member in _members(made)}
    if any(_is_set_after_init(name, cls) for name in awaited):
        raise Immovable(UNSTEADY)
    names = {name.id for name in free_names(made)} - {"self"}
    if own_nodes(initializer, ast.Return) or names & scope_of(initializer.body[0]).bindings.keys():
        raise Immovable("it cannot be made in __init__ as it stands")
    if isinstance(target, ast.Attribute):
        awaited.add(target.attr)
    anchor, is_in_use = initializer.body[0], False
    for statement in initializer.body:
        members = _members(statement)
        is_in_use |= any(call_of(member) and find_method(cls, member.attr) for member in members)
        if not is_in_use or any(m.attr in awaited and type(m.ctx) is ast.Store for m in members):
            anchor = statement
    return Home(anchor, is_after=True, owner="self.")


def _members(node: ast.AST) -> list[ast.Attribute]:
    return [member for member in walk(node, ast.Attribute) if dotted(member.value) == "self"]


def _is_set_after_init(name: str, cls: ast.ClassDef) -> bool:
    modules = set(map(module_of, own_ancestry(cls)))
    stores = (a for module in modules for a in module.attributes(name) if type(a.ctx) is ast.Store)
    return any(getattr(function_of(store), "name", "") != "__init__" for store in stores)
