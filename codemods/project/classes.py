"""The ancestry of the project's classes."""

import ast

from codemods.api.aliases import canonical, lineage, symbols
from codemods.project.names import External, meanings, qualified
from codemods.project.project import Module
from codemods.project.queries import current_query, memoized, query
from codemods.project.scripts import running_with
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import (
    dotted,
    function_of,
    kept_on_node,
    last_name,
    module_of,
    parent,
    position,
    scope_of,
)

Ancestor = ast.ClassDef | str
MAPPINGS = ("collections.OrderedDict", "collections.UserDict", "typing.TypedDict")


def ancestry(cls: ast.ClassDef) -> list[Ancestor]:
    """The class, its bases in the project, and the library's classes that those name."""
    memo = current_query().memo
    if ("ancestry", cls) not in memo:
        memo["ancestry", cls] = [cls]
        found: list[Ancestor] = [cls]
        for meaning in (meaning for base in cls.bases for meaning in meanings(base)):
            if isinstance(meaning, ast.ClassDef):
                found += ancestry(meaning)
            elif isinstance(meaning, External):
                found.append(meaning.name)
        # As in Python's own order, a shared base comes after everything that derives from it.
        memo["ancestry", cls] = list(reversed(dict.fromkeys(reversed(found))))
    answer: list[Ancestor] = memo["ancestry", cls]
    return answer


@memoized
def own_ancestry(cls: ast.ClassDef) -> list[ast.ClassDef]:
    return [ancestor for ancestor in ancestry(cls) if isinstance(ancestor, ast.ClassDef)]


def are_related(first: ast.ClassDef, second: ast.ClassDef) -> bool:
    return first in ancestry(second) or second in ancestry(first)


def library_bases(cls: Ancestor) -> list[str]:
    return [cls] if isinstance(cls, str) else [a for a in ancestry(cls) if isinstance(a, str)]


def derives_from(cls: Ancestor, *names: str) -> bool:
    """Whether a class is, or descends from, one of these library classes."""
    return any(canonical(name) in lineage(base) for base in library_bases(cls) for name in names)


def subclasses(cls: ast.ClassDef) -> list[ast.ClassDef]:
    return _subclasses(module_of(cls), cls)


@query
def _subclasses(_: Module, cls: ast.ClassDef) -> list[ast.ClassDef]:
    found = [cls]
    for base in found:
        found += [child for child in _children(module_of(base), base) if child not in found]
    return found[1:]


@query
def _children(home: Module, cls: ast.ClassDef) -> list[ast.ClassDef]:
    return [
        child
        for module in running_with(home, cls.name)
        for base in sorted([*module.reads(cls.name), *module.attributes(cls.name)], key=position)
        if isinstance(child := parent(base), ast.ClassDef)
        if base in child.bases and cls in meanings(base)
    ]


@memoized
def is_mapping_class(cls: ast.ClassDef) -> bool:
    bases = (qualified(base) or dotted(base) for owner in own_ancestry(cls) for base in owner.bases)
    return any(base in ("dict", *MAPPINGS) for base in bases)


def enum_members(cls: ast.ClassDef) -> list[ast.Name]:
    if not cls.bases or not any(base.startswith("enum.") for base in library_bases(cls)):
        return []
    targets = (s.targets[0] for s in cls.body if isinstance(s, ast.Assign))
    return [target for target in targets if isinstance(target, ast.Name)]


def is_enum_member(target: ast.Name) -> bool:
    owner = scope_of(target).node
    return isinstance(owner, ast.ClassDef) and target in enum_members(owner)


def is_overriding_library(function: ast.AST) -> bool:
    """Whether this is a method, such as a layer's `build`, that TensorFlow calls itself."""
    cls, name = class_of_method(function), getattr(function, "name", "__init__")
    bases = library_bases(cls) if cls and name != "__init__" else []
    return any(any(symbols(f"{base}.{name}")) for base in bases)


def own_method(cls: ast.ClassDef, name: str) -> ast.FunctionDef | None:
    bindings = inner_scope(cls).bindings.get(name, [])
    return next((b for b in reversed(bindings) if isinstance(b, ast.FunctionDef)), None)


def find_method(cls: ast.ClassDef, name: str) -> ast.FunctionDef | None:
    """A method that the class defines, or inherits from another class of the project."""
    return next(filter(None, (own_method(owner, name) for owner in own_ancestry(cls))), None)


def class_of_method(function: ast.AST) -> ast.ClassDef | None:
    owner = scope_of(function).node
    return owner if isinstance(owner, ast.ClassDef) else None


def is_decorated(function: ast.AST, *names: str) -> bool:
    decorators = getattr(function, "decorator_list", None)
    return any(last_name(decorator) in names for decorator in decorators) if decorators else False


@kept_on_node
def is_property(function: ast.AST) -> bool:
    return is_decorated(function, "property", "cached_property")


@kept_on_node
def self_parameter(function: ast.AST) -> ast.arg | None:
    """The `self` or `cls` of a method."""
    if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
        return None
    if not class_of_method(function) or is_decorated(function, "staticmethod"):
        return None
    return next(iter([*function.args.posonlyargs, *function.args.args]), None)


def class_of_self(node: ast.AST) -> ast.ClassDef | None:
    """The class, if the node is the `self` parameter of one of its methods."""
    function = function_of(node) if type(node) is ast.arg else None
    return class_of_method(function) if function and self_parameter(function) is node else None
