"""The places that may refer to a definition, found by spelling alone."""

import ast
from pathlib import Path

from codemods.project.classes import (
    class_of_method,
    is_decorated,
    self_parameter,
    subclasses,
)
from codemods.project.names import meanings
from codemods.project.project import Module, Project
from codemods.project.queries import query, summary
from codemods.project.scripts import running_with
from codemods.syntax.assignments import assigned
from codemods.syntax.reaching import definitions_at, reads_of
from codemods.syntax.tree import (
    call_of,
    function_of,
    last_name,
    module_of,
    parent,
    scope_of,
)

LOOKUPS = ("getattr", "attrgetter", "methodcaller", "get")


def mentions(definition: ast.AST) -> list[ast.expr]:
    """The names and attributes that are spelt like a function, class or variable, so may be it."""
    return _mentions(module_of(definition), definition)


@query
def _mentions(home: Module, definition: ast.AST) -> list[ast.expr]:
    above = parent(definition)
    name = getattr(definition, "name", None) or last_name(definition)
    if isinstance(definition, ast.Lambda):
        name = last_name(above.targets[0]) if isinstance(above, ast.Assign) else None
    if name is None:
        return []
    if name == "__init__" and (cls := class_of_method(definition)):
        family = [cls, *subclasses(cls)]
        chained: list[ast.expr] = [
            a for m in dict.fromkeys(map(module_of, family)) for a in m.attributes(name)
        ]
        classes = (m for member in family for m in member.body if is_decorated(m, "classmethod"))
        chained += [read for m in classes if (this := self_parameter(m)) for read in reads_of(this)]
        return [*chained, *(node for member in family for node in mentions(member))]
    is_local = function_of(definition) and not isinstance(definition, ast.Attribute)
    is_local = is_local and not class_of_method(definition)
    found: list[ast.expr] = []
    for module in [home] if is_local else running_with(home, name):
        for word in [name, *module.aliases_of(name)]:
            found += module.reads(word)
        found += [node for node in module.attributes(name) if type(node.ctx) is ast.Load]
    return found


def instantiations(cls: ast.ClassDef) -> list[ast.Call]:
    """The calls that name the class or one derived from it."""
    return _instantiations(module_of(cls), cls)


@query
def _instantiations(_: Module, cls: ast.ClassDef) -> list[ast.Call]:
    family = [cls, *subclasses(cls)]
    return [call for member in family for call in map(call_of, mentions(member)) if call]


def variable_reads(binding: ast.AST) -> list[ast.expr]:
    """What reads a variable, a parameter, a function or a class, in any file."""
    found: list[ast.expr] = [*reads_of(binding)]
    scope = scope_of(binding)
    name = getattr(binding, "id", None) or getattr(binding, "arg", "")
    for other in scope.declared.get(name, scope).bindings.get(name, []):
        if isinstance(parent(other), ast.AugAssign) and isinstance(
            before := assigned(other), ast.BinOp
        ):
            found += [before.left] if binding in definitions_at(other, name) else []
    if scope.outer is None:
        found += _reads_elsewhere(module_of(binding), binding)
    return found


@query
def _reads_elsewhere(home: Module, binding: ast.AST) -> list[ast.expr]:
    named = (node for node in mentions(binding) if module_of(node) is not home)
    return [node for node in named if binding in meanings(node)]


def attribute_reads(near: Module, name: str) -> list[ast.expr]:
    """Each `owner.name`, and each call or subscript that is given the name as a string."""
    found: list[ast.expr] = []
    for module in sorted(running_with(near, name), key=lambda m: m is not near):
        found += [node for node in module.attributes(name) if type(node.ctx) is ast.Load]
        for text in module.literals(name):
            match parent(text):
                case ast.Call(func) as lookup if last_name(func) in LOOKUPS:
                    found.append(lookup)
                case ast.Subscript(
                    ast.Call(ast.Name("vars")) | ast.Attribute(attr="__dict__"), ctx=ast.Load()
                ) as lookup:
                    found.append(lookup)
    return found


def is_in_code(word: str, near: Module) -> bool:
    """Whether a joined file has this as a name, a keyword or a whole string, unlike a comment."""
    return _is_in_code(near.project, near.group, word)


@summary
def _is_in_code(project: Project, group: frozenset[Path], word: str) -> bool:
    return any(_has_word(module, word) for module in project.mentioning(word, group))


@summary
def _has_word(module: Module, word: str) -> bool:
    if word in module.identifiers or word in module.strings or module.attributes(word):
        return True
    imported = [alias.name for alias in module.nodes(ast.alias)]
    imported += [statement.module or "" for statement in module.nodes(ast.ImportFrom)]
    keywords = (keyword.arg for keyword in module.nodes(ast.keyword))
    return word in keywords or any(word in name.split(".") for name in imported)
