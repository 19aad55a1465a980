"""The places that may refer to a definition, found by spelling alone."""

import ast
from collections.abc import Iterator

from codemods.analysis.classes import (
    class_of_method,
    subclasses,
)
from codemods.analysis.names import refers_to
from codemods.analysis.tree import (
    Function,
    call_of,
    function_of,
    last_name,
    module_of,
    parent,
)


def mentions(definition: ast.AST) -> list[ast.expr]:
    """The names and attributes that are spelt like a function, class or variable, so may be it."""
    home, above = module_of(definition), parent(definition)
    name = getattr(definition, "name", None) or last_name(definition)
    if isinstance(definition, ast.Lambda):
        name = last_name(above.targets[0]) if isinstance(above, ast.Assign) else None
    if name is None:
        return []
    if name == "__init__" and (cls := class_of_method(definition)):
        family = [cls, *subclasses(cls)]
        chained = [a for m in dict.fromkeys(map(module_of, family)) for a in m.attributes(name)]
        return [*chained, *(node for member in family for node in mentions(member))]
    is_local = function_of(definition) and not isinstance(definition, ast.Attribute)
    is_local = is_local and not class_of_method(definition)
    found: list[ast.expr] = []
    for module in [home] if is_local else home.project.mentioning(name, near=home):
        for word in [name, *module.renamed.get(name, [])]:
            found += module.reads(word)
        found += [node for node in module.attributes(name) if type(node.ctx) is ast.Load]
    return found


def handles(function: Function) -> Iterator[ast.AST]:
    """The mentions of a function, of its object if that is callable, and of wrappers round it."""
    cls = class_of_method(function) if getattr(function, "name", "") == "__call__" else None
    for member in [cls, *subclasses(cls)] if cls else []:
        for made in filter(None, map(call_of, mentions(member))):
            yield made
            yield from (m for t in getattr(parent(made), "targets", []) for m in mentions(t))
    for mention in mentions(function):
        yield mention
        wrapper = parent(mention)
        if isinstance(wrapper, ast.Call) and wrapper.args[:1] == [mention]:
            if refers_to(wrapper.func, "tensorflow.function", "functools.partial"):
                yield wrapper
                for target in getattr(parent(wrapper), "targets", []):
                    yield from mentions(target)
