"""Steps back from an attribute to what its owner holds under that name."""

import ast

from codemods.infer.callees import project_class
from codemods.infer.containers import contents, with_changes
from codemods.infer.entries import Contents
from codemods.infer.keys import keys_of
from codemods.infer.members import fields, of_class, of_instance, of_super
from codemods.infer.models.injected import DEFINE, is_parsed_options, option_values
from codemods.infer.models.python import result_of
from codemods.infer.solver import infer, step, take_step
from codemods.infer.values import Reason, Unknown, Value
from codemods.infer.variables import bound_to, stored
from codemods.project.classes import is_enum_member
from codemods.project.members import is_member, outside_stores
from codemods.project.names import meanings, qualified
from codemods.syntax.assignments import assigned
from codemods.syntax.implied import Copy, Named, literal
from codemods.syntax.reaching import flow_of
from codemods.syntax.tree import call_of, dotted, last_name, module_of, parent, position, scope_of

MAX_OWNERS = 16


@step(ast.Attribute)
def read_attribute(read: Value, node: ast.Attribute) -> list[Value]:
    if type(node.ctx) is ast.Store:
        return stored(read, node)
    if found := meanings(node):
        if (qualified(node.value) or "").endswith("flags.FLAGS"):
            defaults = option_values(module_of(node), node.attr, DEFINE)
            return [*defaults, Unknown(read, Reason.EXTERNAL)]
        return bound_to(read, [m for m in found if isinstance(m, ast.AST)]) or [read]
    stores, is_certain = _stores_before(node)
    local = [read.at(store) for store in stores]
    if is_certain and not _is_lent_between(stores, node):
        return local
    held = [found for found in _held_by_owners(read, node) if found.node not in stores]
    return local + [found for found in held if found is not read or not is_certain]


@step(Named)
def named_attribute(read: Value, node: Named) -> list[Value]:
    owner, unknown = read.at(node.value), Unknown(read, Reason.UNMODELLED)
    return [owner.member(k) if isinstance(k, str) else unknown for k in keys_of(read.at(node.key))]


def _stores_before(read: ast.Attribute) -> tuple[list[ast.AST], bool]:
    name, scope = dotted(read), scope_of(read)
    return flow_of(scope, name).before(read) if name and name in scope.bindings else ([], False)


def _is_lent_between(stores: list[ast.AST], read: ast.Attribute) -> bool:
    """Whether a call since the store gets the owner, and so may have stored something else."""
    owner, start, end = dotted(read.value), min(map(position, stores)), position(read)
    module, word = module_of(read), last_name(read.value) or ""
    named = module.attributes(word) if isinstance(read.value, ast.Attribute) else module.reads(word)
    users = (parent(n) for n in named if start < position(n) < end and dotted(n) == owner)
    return any(
        not isinstance(u, ast.Attribute) or call_of(u) or u.attr == "__dict__" for u in users
    )


def _held_by_owners(read: Value, node: ast.Attribute) -> list[Value]:
    """The read itself stands for what a library's object, or an unknown one, has there."""
    if node.attr == "__dict__" or not is_member(module_of(node), node.attr):
        return [read]
    found: list[Value] = []
    for count, owner in enumerate(infer(read.at(node.value))):
        if count == MAX_OWNERS or not take_step():
            return [*found, Unknown(read, Reason.BUDGET)]
        members = attribute(owner, node.attr)
        found += [Unknown(read, m.reason) if isinstance(m, Unknown) else m for m in members]
        if not members and not isinstance(owner.node, ast.Constant):
            found += [*_attached(owner, node), read]
    return found or [read]


def _attached(owner: Value, read: ast.Attribute) -> list[Value]:
    """What the file hangs on a function or a library's object, as in `model.code = x`."""
    if not isinstance(owner.node, ast.Call | ast.FunctionDef):
        return []
    home = module_of(read)
    stores = (store for store in outside_stores(home, read.attr) if module_of(store) is home)
    return [Value(s) for s in stores if infer(s.value).may(lambda o: o.node is owner.node)]


def attribute(owner: Value, name: str) -> list[Value]:
    """What `owner.name` may be. It is empty where the owner is no object of the project's."""
    match node := owner.node:
        case ast.ClassDef():
            return of_class(node, name, owner)
        case ast.Name() if name in ("name", "value") and is_enum_member(node):
            return [Value(literal(node.id, node) if name == "name" else assigned(node) or node)]
        case ast.Call(ast.Name("super")):
            return of_super(owner, name)
        case ast.Call(func, [ast.Constant(str(flag)), *_]) if last_name(func) in DEFINE:
            return [*option_values(module_of(node), flag, DEFINE), Unknown(owner, Reason.EXTERNAL)]
        case _ if is_parsed_options(node):
            shown = option_values(module_of(node), name) + _set_later(owner, name)
            return [*shown, Unknown(owner, Reason.EXTERNAL)]
        case ast.Call() if isinstance(copy := result_of(owner), Copy) and not contents(owner):
            originals = (one for one in infer(owner.at(copy.value)) if one.node is not node)
            found = [member for one in originals for member in attribute(one, name)]
            return found + _set_later(owner, name) if found else []
    if cls := project_class(owner):
        return of_instance(cls, name, owner)
    return fields(owner, name) if isinstance(node, ast.Call) else []


def _set_later(owner: Value, name: str) -> list[Value]:
    return with_changes(Contents(dict), owner).at(name)
