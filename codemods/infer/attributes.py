"""Steps back from an attribute to what its class defines and what was stored in it."""

import ast
from collections.abc import Iterable, Iterator

from codemods.api.aliases import is_tensorflow
from codemods.infer.callees import MAX_CALL_DEPTH, project_class
from codemods.infer.changes import changes_by_name, changes_to
from codemods.infer.containers import Contents, contents, made, with_changes
from codemods.infer.keys import keys_of
from codemods.infer.models.injected import DEFINE, is_parsed_options, option_values
from codemods.infer.models.python import result_of
from codemods.infer.solver import infer, step
from codemods.infer.values import Frame, Reason, Unknown, Value, returned
from codemods.infer.variables import bound_to, stored
from codemods.project.classes import (
    are_related,
    class_of_method,
    class_of_self,
    find_method,
    is_decorated,
    is_enum_member,
    is_member,
    is_property,
    library_bases,
    outside_stores,
    own_ancestry,
    self_parameter,
    subclasses,
)
from codemods.project.mentions import instantiations
from codemods.project.names import meanings, qualified
from codemods.project.queries import current_query
from codemods.project.records import fields_of
from codemods.syntax.assignments import assigned
from codemods.syntax.implied import Copy, Named, literal, method_call
from codemods.syntax.reaching import flow_of
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import (
    FUNCTIONS,
    call_of,
    dotted,
    enclosing,
    function_of,
    last_name,
    module_of,
    parent,
    position,
    scope_of,
)

MAX_INSTANCES = 8
DICT_MEMBERS = frozenset(dir(dict))


@step(ast.Attribute)
def read_attribute(read: Value, node: ast.Attribute) -> list[Value]:
    if type(node.ctx) is ast.Store:
        return stored(read, node)
    if found := meanings(node):
        if (qualified(node.value) or "").endswith("flags.FLAGS"):
            return [
                *option_values(module_of(node), node.attr, DEFINE),
                Unknown(read, Reason.EXTERNAL),
            ]
        return bound_to(read, [m for m in found if isinstance(m, ast.AST)]) or [read]
    stores: list[ast.AST] = []
    if (name := dotted(node)) and name in scope_of(node).bindings:
        stores, is_certain = flow_of(scope_of(node), name).before(node)
        if is_certain and not _is_lent_between(stores, node):
            return [read.at(store) for store in stores]
    local = [read.at(store) for store in stores]
    if node.attr == "__dict__" or not is_member(module_of(node), node.attr):
        return [*local, read]
    owners = infer(read.at(node.value))
    members = [attribute(owner, node.attr) for owner in owners]
    others = [
        Unknown(read, member.reason) if isinstance(member, Unknown) else member
        for group in members
        for member in group
        if member.node not in stores
    ]
    if not any(members):
        return local + _attached(node, owners) + ([] if stores and is_certain else [read])
    is_partial = any(
        not group and _may_have_attributes(o) for o, group in zip(owners, members, strict=True)
    )
    return [*local, *others, read] if is_partial else local + others


def _may_have_attributes(owner: Value) -> bool:
    return not isinstance(owner.node, ast.Constant)


def _is_lent_between(stores: list[ast.AST], read: ast.Attribute) -> bool:
    """Whether a call since the store gets the owner, and so may have stored something else."""
    owner, start, end = dotted(read.value), min(map(position, stores)), position(read)
    module, last = module_of(read), last_name(read.value) or ""
    for mention in (
        module.attributes(last) if isinstance(read.value, ast.Attribute) else module.reads(last)
    ):
        above = parent(mention)
        if start < position(mention) < end and dotted(mention) == owner:
            if not isinstance(above, ast.Attribute) or call_of(above) or above.attr == "__dict__":
                return True
    return False


def _attached(read: ast.Attribute, owners: Iterable[Value]) -> list[Value]:
    """What the project hangs on a library's object, as in `model.code = x`."""
    calls = {owner.node for owner in owners if isinstance(owner.node, ast.Call)}
    home = module_of(read)
    stores = outside_stores(home, read.attr) if calls else []
    return [
        Value(s)
        for s in stores
        if module_of(s) is home and infer(s.value).may(lambda o: o.node in calls)
    ]


@step(Named)
def named_attribute(read: Value, node: Named) -> list[Value]:
    names = keys_of(read.at(node.key))
    owner = read.at(node.value)
    return [
        owner.member(name) if isinstance(name, str) else Unknown(read, Reason.UNMODELLED)
        for name in names
    ]


def attribute(owner: Value, name: str) -> list[Value]:
    """What `owner.name` may be. It is empty where the owner is no object of the project's."""
    match node := owner.node:
        case ast.ClassDef():
            changes = (s for s in outside_stores(module_of(node), name) if _is_class(s.value, node))
            return [*_defined(own_ancestry(node), name, owner), *map(Value, changes)]
        case ast.Name() if is_enum_member(node) and name in ("name", "value"):
            return [Value(literal(node.id, node) if name == "name" else assigned(node) or node)]
        case ast.Call(ast.Name("super")):
            return _from_super(owner, name)
        case ast.Call(func, [flag, *_]) if name == "value" and last_name(func) in DEFINE:
            defaults = option_values(module_of(node), getattr(flag, "value", ""), DEFINE)
            return [*defaults, Unknown(owner, Reason.EXTERNAL)]
        case _ if is_parsed_options(node):
            changed = with_changes(Contents(dict), owner).at(name)
            return [
                *option_values(module_of(node), name),
                *changed,
                Unknown(owner, Reason.EXTERNAL),
            ]
        case ast.Call() if isinstance(copied := result_of(owner), Copy) and not contents(owner):
            originals = [
                found
                for one in infer(owner.at(copied.value))
                if one != owner
                for found in attribute(one, name)
            ]
            return originals + with_changes(Contents(dict), owner).at(name) if originals else []
    cls = project_class(owner)
    if cls is None:
        return _fields([owner], name) if isinstance(node, ast.Call) else []
    return _of_instance(cls, owner, name)


def _is_class(expression: ast.expr, cls: ast.ClassDef) -> bool:
    return infer(expression).may(
        lambda found: found.node is cls or class_of_self(found.node) is cls
    )


def _fields(records: Iterable[Value], name: str) -> list[Value]:
    found: list[Value] = []
    for record in records if name not in DICT_MEMBERS else ():
        if (held := contents(record)) and held.kind in (dict, object):
            found += held.at(name) + ([Unknown(record, held.gap)] if held.gap else [])
    return found


def _of_instance(cls: ast.ClassDef, owner: Value, name: str) -> list[Value]:
    is_self = not isinstance(owner.node, ast.Call)
    family = own_ancestry(cls)
    found = _members(family, name, owner)
    for child in subclasses(cls) if is_self else []:
        found += _members([child], name, owner)
    if found and all(isinstance(member.node, FUNCTIONS) for member in found):
        return found
    instances = [Value(call) for call in instantiations(cls)] if is_self else [owner]
    if name in fields_of(cls) and instances:
        found = [member for member in found if member.node is not fields_of(cls)[name]]
    if is_self and (fields_of(cls) or not found):
        instances = [instance for instance in instances if project_class(instance)]
    found += _fields(instances if fields_of(cls) or not found else [], name)
    is_inherited = not found and any(map(is_tensorflow, library_bases(cls)))
    found += _set_from_outside(cls, name, owner)
    found += [Unknown(owner, Reason.UNMODELLED)] if found and is_inherited else []
    found += _escape(cls, instances) if found else []
    if (
        not found
        and isinstance(owner.node, ast.expr)
        and name != "__getattr__"
        and find_method(cls, "__getattr__")
    ):
        return [owner.at(method_call(owner.node, "__getattr__", literal(name, owner.node)))]
    return found


def _set_from_outside(cls: ast.ClassDef, name: str, owner: Value) -> list[Value]:
    """As in `trainer.data = more`, `setattr(self, key, value)` or `vars(self).update(options)`."""

    def is_owner(other: Value) -> bool:
        if isinstance(other.node, ast.Call) and isinstance(owner.node, ast.Call):
            return other.node is owner.node
        kind = other.node if isinstance(other.node, ast.ClassDef) else project_class(other)
        return kind is not None and are_related(kind, cls)

    home = module_of(cls)
    found = [
        Value(store) for store in outside_stores(home, name) if infer(store.value).may(is_owner)
    ]
    for target, added in changes_by_name(home.project, home.group):
        if infer(target).may(is_owner):
            method = function_of(target)
            frame = _method_frame(method, owner) if method and class_of_method(method) else None
            found += (made(Value(added, frame)) or Contents(dict)).at(name)
    return found


def _escape(cls: ast.ClassDef, instances: list[Value]) -> list[Value]:
    """Libraries are taken to leave the attributes of a layer or the like alone."""
    if current_query().hops or any(map(is_tensorflow, library_bases(cls))):
        return []
    gaps = ((one, changes_to(one.node).gap) for one in instances[:MAX_INSTANCES])
    return next(([Unknown(one, gap)] for one, gap in gaps if gap), [])


def _from_super(call: Value, name: str) -> list[Value]:
    method = function_of(call.node)
    this = self_parameter(method) if method else None
    cls = class_of_self(this) if this else None
    if this is None or cls is None:
        return []
    return [
        found
        for one in infer(call.at(this))
        for found in _defined(own_ancestry(cls)[1:], name, one)
    ]


def _members(classes: list[ast.ClassDef], name: str, owner: Value) -> list[Value]:
    return [value for cls in classes for value in _stored(cls, name, owner)] + _defined(
        classes, name, owner
    )


def _defined(classes: list[ast.ClassDef], name: str, owner: Value) -> list[Value]:
    """What the first of the classes that binds the name gives for it."""
    found = []
    scope = next((s for s in map(inner_scope, classes) if name in s.bindings), None)
    bindings = flow_of(scope, name).at_end() if scope else []
    if scope and any(is_decorated(binding, "setter", "deleter") for binding in bindings):
        bindings = list(filter(is_property, scope.bindings[name]))
    for binding in bindings:
        if not isinstance(binding, FUNCTIONS):
            found.append(Value(binding))
            continue
        on_class = isinstance(owner.node, ast.ClassDef) and not is_decorated(binding, "classmethod")
        frame = Frame(binding, receiver=None if on_class or not self_parameter(binding) else owner)
        if is_property(binding):
            found += [Value(result, frame) for result in returned(binding)]
        else:
            found.append(Value(binding, frame))
    return found


def _stored(cls: ast.ClassDef, name: str, owner: Value) -> Iterator[Value]:
    """What the methods of a class leave in `self.name`."""
    writes = (a for a in module_of(cls).attributes(name) if isinstance(a.ctx, ast.Store))
    for scope in dict.fromkeys(scope_of(write) for write in writes):
        method = scope.node
        this = self_parameter(method) if enclosing(method, ast.ClassDef) is cls else None
        if this and isinstance(method, FUNCTIONS):
            frame = _method_frame(method, owner)
            yield from (
                Value(store, frame) for store in flow_of(scope, f"{this.arg}.{name}").at_end()
            )


def _method_frame(
    method: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, owner: Value
) -> Frame | None:
    made_by = project_class(owner) if isinstance(owner.node, ast.Call) else None
    is_constructor = made_by and find_method(made_by, "__init__") is method
    frame = Frame(method, (owner,) if is_constructor else (), owner, None, owner.depth)
    return frame if frame.depth <= MAX_CALL_DEPTH else None
