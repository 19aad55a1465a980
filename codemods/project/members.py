"""Which names the project's objects may have as attributes, judged by syntax alone."""

import ast
import re
from pathlib import Path

from codemods.api.aliases import is_tensorflow
from codemods.project.classes import subclasses
from codemods.project.names import meanings, qualified
from codemods.project.project import Module, Project
from codemods.project.queries import query, summary
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import contains, dotted, module_of

NAMING = (
    *("setattr", "__setattr__", "__dict__", "__getattr__", "vars", "add_argument", "set_defaults"),
    *("SimpleNamespace", "Namespace", "namedtuple", "NamedTuple", "make_dataclass"),
    *("EasyDict", "edict", "Munch", "AttrDict", "ConfigDict"),
)
"""What gives an object attributes that no class spells out."""
MAX_LABEL = 200


def is_member(near: Module, name: str) -> bool:
    """Whether any class of the project may have this attribute. If not, no owner need be traced."""
    return _is_member(near.project, near.group, name)


@summary
def _is_member(project: Project, group: frozenset[Path], name: str) -> bool:
    if any(name in _members(module) for module in project.mentioning(name, group)):
        return True
    if name in ("name", "value"):
        if _spells(project, group, ("Enum", "IntEnum", "StrEnum", "DEFINE_string")):
            return True
    return _spells(project, group, NAMING) and name in _labels_in(project, group)


@summary
def _spells(project: Project, group: frozenset[Path], words: tuple[str, ...]) -> bool:
    modules = ((word, module) for word in words for module in project.mentioning(word, group))
    return any(
        module.reads(word) or module.attributes(word) or word in _members(module)
        for word, module in modules
    )


@query
def _labels_in(project: Project, group: frozenset[Path]) -> set[str]:
    return set().union(*map(_labels, project.modules_in(group)))


@summary
def _labels(module: Module) -> set[str]:
    """The keywords and the words in short strings, any of which may come to name an attribute."""
    calls = (
        c
        for c in module.nodes(ast.Call)
        if c.keywords and not is_tensorflow(qualified(c.func) or "")
    )
    words = " ".join(text for text in module.strings if len(text) < MAX_LABEL)
    labels = re.findall(r"\w+", re.sub(r"(?<=\w)-", "_", words))
    return {*labels, *(keyword.arg for call in calls for keyword in call.keywords if keyword.arg)}


@summary
def _members(module: Module) -> set[str]:
    """The names that its classes bind, and the attributes that it sets on anything."""
    scopes = map(inner_scope, module.nodes(ast.ClassDef))
    return _data_members(module).union(*(scope.bindings for scope in scopes))


@summary
def _data_members(module: Module) -> set[str]:
    """The members that may be something other than a plain method."""
    stored = (node.attr for node in module.nodes(ast.Attribute) if type(node.ctx) is ast.Store)
    fields = (getattr(s.target, "id", "") for s in module.nodes(ast.AnnAssign))
    bound = (
        name
        for cls in module.nodes(ast.ClassDef)
        for name, bindings in inner_scope(cls).bindings.items()
        if any(getattr(binding, "decorator_list", True) for binding in bindings)
    )
    return {*stored, *fields, *bound}


def outside_stores(near: Module, name: str) -> list[ast.Attribute]:
    """The targets like `owner.name`, where the owner is not `self`."""
    return _outside_stores(near.project, near.group, name)


@query
def _outside_stores(project: Project, group: frozenset[Path], name: str) -> list[ast.Attribute]:
    modules = (
        module for module in project.mentioning(name, group) if name in _data_members(module)
    )
    named = (node for module in modules for node in module.attributes(name))
    return [node for node in named if type(node.ctx) is ast.Store and dotted(node.value) != "self"]


def can_only_be_method(node: ast.AST) -> bool:
    """Whether this is `owner.name`, and nothing in the project keeps a value under that name."""
    if not isinstance(node, ast.Attribute) or meanings(node):
        return False
    module = module_of(node)
    return not _is_data_member(module.project, module.group, node.attr)


@summary
def _is_data_member(project: Project, group: frozenset[Path], name: str) -> bool:
    return any(name in _data_members(module) for module in project.mentioning(name, group))


def overriders(cls: ast.ClassDef, name: str) -> list[ast.ClassDef]:
    """The subclasses that define or store this name."""
    return _overriders(module_of(cls), cls, name)


@query
def _overriders(_: Module, cls: ast.ClassDef, name: str) -> list[ast.ClassDef]:
    def has_own(child: ast.ClassDef) -> bool:
        stores = (a for a in module_of(child).attributes(name) if type(a.ctx) is ast.Store)
        return name in inner_scope(child).bindings or any(contains(child, s) for s in stores)

    return list(filter(has_own, subclasses(cls)))
