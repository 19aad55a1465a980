"""A layer now turns any dict that it is given as an attribute into a plain one.

An `EasyDict` of settings loses its attributes, and a `defaultdict` its default. Keras 2 left
subclasses of `dict` as they were. `object.__setattr__` goes round the conversion.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.classes import Ancestor, class_of_self, derives_from
from codemods.analysis.era import era_of
from codemods.analysis.instances import LAYER, classes_of, is_instance
from codemods.analysis.reaching import definitions
from codemods.analysis.tree import last_name, walk
from codemods.analysis.values import Value
from codemods.edits import Quoted, code, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("dict-attribute", __doc__)

DICT_CLASSES = (
    *("easydict.EasyDict", "munch.Munch", "munch.munchify", "addict.Dict", "attrdict.AttrDict"),
    *("box.Box", "bunch.Bunch", "collections.defaultdict", "collections.Counter"),
)


@rule.on_subclass(LAYER)
def kept(cls: ast.ClassDef) -> Iterator[Finding]:
    for statement in [] if era_of(cls).is_current else walk(cls, ast.Assign):
        match statement.targets:
            case [ast.Attribute(ast.Name() as owner, name)] if is_self(owner, cls):
                value = Value(statement.value)
                if any(map(is_special_dict, filter(None, classes_of(value)))):
                    template = "object.__setattr__({owner}, {name}, {value})"
                    new = code(template, owner=owner, name=Quoted(name), value=value)
                    fix = None if holds_layers(statement) else Fix(replace(statement, new))
                    cause = f"a layer now makes a plain dict of {name}"
                    yield Finding(statement, f"{cause}; set it with object.__setattr__", fix)


def is_self(name: ast.Name, cls: ast.ClassDef) -> bool:
    return any(class_of_self(binding) is cls for binding in definitions(name))


def is_special_dict(cls: Ancestor) -> bool:
    is_own = isinstance(cls, ast.ClassDef) and "dict" in map(last_name, cls.bases)
    return is_own or derives_from(cls, *DICT_CLASSES)


def holds_layers(statement: ast.Assign) -> bool:
    """Keras would not find the weights of a dict that it does not track."""
    return any(is_instance(call, LAYER) for call in walk(statement, ast.Call))
