"""What the project's classes and their instances have under a name."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from codemods.api.aliases import is_tensorflow
from codemods.infer.callees import MAX_CALL_DEPTH, project_class
from codemods.infer.changes import changes_by_name, changes_to, owners_of
from codemods.infer.containers import contents
from codemods.infer.models.python import Change
from codemods.infer.solver import infer
from codemods.infer.values import Frame, Reason, Unknown, Value, returned
from codemods.project.classes import (
    are_related,
    class_of_method,
    class_of_self,
    find_method,
    is_decorated,
    is_property,
    library_bases,
    own_ancestry,
    self_parameter,
)
from codemods.project.members import outside_stores, overriders
from codemods.project.mentions import instantiations
from codemods.project.project import Module
from codemods.project.queries import current_query, memoized, query
from codemods.project.records import fields_of
from codemods.syntax.implied import literal, method_call
from codemods.syntax.reaching import flow_of
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import FUNCTIONS, Function, function_of, kept_on_node, module_of, position

MAX_INSTANCES, MAX_OVERRIDERS, MAX_STORES = 8, 16, 16
ANY_INSTANCE = ast.Pass()
"""Stands for `self` or for the class, either of which may affect any instance."""
DICT_MEMBERS = frozenset(dir(dict))


def of_class(cls: ast.ClassDef, name: str, owner: Value) -> list[Value]:
    found = _defined(own_ancestry(cls), name, owner)
    return found if _are_methods(found) else found + _set_from_outside(cls, name, owner)


def of_super(call: Value, name: str) -> list[Value]:
    this = self_parameter(function_of(call.node) or call.node)
    cls = class_of_self(this) if this else None
    if this is None or cls is None:
        return []
    bases = own_ancestry(cls)[1:]
    return [found for one in infer(call.at(this)) for found in _defined(bases, name, one)]


def of_instance(cls: ast.ClassDef, name: str, owner: Value) -> list[Value]:
    """The owner is a call to the class, or `self`, which may be any instance of any subclass."""
    is_self = not isinstance(owner.node, ast.Call)
    children = overriders(cls, name) if is_self else []
    found = _members(own_ancestry(cls), name, owner)
    for child in children[:MAX_OVERRIDERS]:
        found += _members([child], name, owner)
    unseen = [Unknown(owner, Reason.BUDGET)] if children[MAX_OVERRIDERS:] else []
    if _are_methods(found):
        return [*found, *unseen]
    instances = [Value(call) for call in instantiations(cls)] if is_self else [owner]
    field = fields_of(cls).get(name)
    if instances and (field or not (found or _is_library_object(cls))):
        found = [member for member in found if member.node is not field]
        found += [value for one in instances[:MAX_INSTANCES] for value in fields(one, name)]
        unseen += [Unknown(owner, Reason.BUDGET)] if field and instances[MAX_INSTANCES:] else []
    if not found and _is_library_object(cls):
        unseen.append(Unknown(owner, Reason.UNMODELLED))
    found += _set_from_outside(cls, name, owner)
    if found:
        return [*found, *unseen, *_escape(cls, instances)]
    if isinstance(owner.node, ast.Call) and find_method(cls, "__getattr__"):
        return [owner.at(method_call(owner.node, "__getattr__", literal(name, owner.node)))]
    return []


def fields(record: Value, name: str) -> list[Value]:
    """What a dataclass, a namespace or a dict with attributes holds under a name."""
    held = contents(record) if name not in DICT_MEMBERS else None
    if held is None or held.kind not in (dict, object):
        return []
    return held.at(name) + ([Unknown(record, held.gap)] if held.gap else [])


def _are_methods(found: list[Value]) -> bool:
    return bool(found) and all(isinstance(member.node, FUNCTIONS) for member in found)


def _is_library_object(cls: ast.ClassDef) -> bool:
    return any(map(is_tensorflow, library_bases(cls)))


def _members(classes: list[ast.ClassDef], name: str, owner: Value) -> list[Value]:
    stored = [value for cls in classes for value in _stored(cls, name, owner)]
    return stored + _defined(classes, name, owner)


def _defined(classes: list[ast.ClassDef], name: str, owner: Value) -> list[Value]:
    """What the first of the classes that binds the name gives for it."""
    for scope in map(inner_scope, classes):
        if name in scope.bindings:
            break
    else:
        return []
    getters = list(filter(is_property, scope.bindings[name]))
    found = []
    for binding in getters or flow_of(scope, name).at_end():
        if not isinstance(binding, FUNCTIONS):
            found.append(Value(binding))
            continue
        on_class = isinstance(owner.node, ast.ClassDef) and not is_decorated(binding, "classmethod")
        frame = Frame(binding, receiver=None if on_class or not self_parameter(binding) else owner)
        found += [Value(node, frame) for node in (returned(binding) if getters else [binding])]
    return found


def _stored(cls: ast.ClassDef, name: str, owner: Value) -> Iterator[Value]:
    """What the methods of a class leave in `self.name`."""
    for method, target in _setters(cls).get(name, ()):
        frame = _frame(method, owner)
        yield from (Value(store, frame) for store in flow_of(inner_scope(method), target).at_end())


@kept_on_node
def _setters(cls: ast.ClassDef) -> dict[str, list[tuple[Function, str]]]:
    """For each name, the methods that store `self.name`, and how they spell it."""
    found = defaultdict(list)
    methods = (m for named in inner_scope(cls).bindings.values() for m in named)
    for method in sorted(methods, key=position):
        if isinstance(method, FUNCTIONS) and (this := self_parameter(method)):
            for target in inner_scope(method).bindings:
                owner, _, name = target.rpartition(".")
                if owner == this.arg:
                    found[name].append((method, target))
    return found


def _frame(method: Function, owner: Value) -> Frame | None:
    made_by = project_class(owner) if isinstance(owner.node, ast.Call) else None
    is_constructor = made_by and find_method(made_by, "__init__") is method
    frame = Frame(method, (owner,) if is_constructor else (), owner, None, owner.depth)
    return frame if frame.depth <= MAX_CALL_DEPTH else None


def _set_from_outside(cls: ast.ClassDef, name: str, owner: Value) -> list[Value]:
    """As in `trainer.data = more`, `setattr(self, key, value)` or `vars(self).update(options)`."""
    if outside_stores(module_of(cls), name)[MAX_STORES:]:
        return [Unknown(owner, Reason.BUDGET)]
    found = [Value(store) for store, owners in _stores(cls, name) if _is_among(owner, owners)]
    is_aside = current_query().hops > 0
    for (target, added), owners in _changes_by_name(module_of(cls), cls, is_aside):
        if not _is_among(owner, owners):
            continue
        if is_aside:  # Which names these set can take every caller to work out.
            return [*found, Unknown(owner, Reason.BUDGET)]
        method = function_of(target)
        frame = _frame(method, owner) if method and class_of_method(method) else None
        held = contents(Value(added, frame))
        if held:
            found += held.at(name) + ([Unknown(owner, held.gap)] if held.gap else [])
    return found


@memoized
def _stores(cls: ast.ClassDef, name: str) -> list[tuple[ast.Attribute, set[ast.AST]]]:
    stores = outside_stores(module_of(cls), name)
    return [(store, owners) for store in stores if (owners := _kin(store.value, cls))]


@query
def _changes_by_name(
    module: Module, cls: ast.ClassDef, is_aside: bool
) -> list[tuple[Change, set[ast.AST]]]:
    current_query().hops = is_aside
    changes = changes_by_name(module.project, module.group)
    return [(change, owners) for change in changes if (owners := _kin(change.target, cls))]


def _kin(target: ast.expr, cls: ast.ClassDef) -> set[ast.AST]:
    """The instances that a target may be."""
    related = (node for node, kind in owners_of(target) if are_related(kind, cls))
    return {node if isinstance(node, ast.Call) else ANY_INSTANCE for node in related}


def _is_among(owner: Value, owners: set[ast.AST]) -> bool:
    return not isinstance(owner.node, ast.Call) or owner.node in owners or ANY_INSTANCE in owners


def _escape(cls: ast.ClassDef, instances: list[Value]) -> list[Value]:
    """Libraries are taken to leave the attributes of a layer or the like alone."""
    if current_query().hops or _is_library_object(cls):
        return []
    gaps = ((one, changes_to(one.node).gap) for one in instances[:MAX_INSTANCES])
    return next(([Unknown(one, gap)] for one, gap in gaps if gap), [])
