"""A layer now turns any dict that it is given as an attribute into a plain one.

An `EasyDict` of settings loses its attributes, and a `defaultdict` its default. Keras 2 left
subclasses of `dict` as they were. `object.__setattr__` goes round the conversion.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.outputs import leaves
from codemods.edits import Quoted, code, comment, replace
from codemods.infer.models.instances import LAYER, classes_of, is_instance
from codemods.infer.models.kinds import listed
from codemods.infer.values import Value
from codemods.project.classes import (
    Ancestor,
    class_of_self,
    derives_from,
    own_ancestry,
)
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import last_name, walk

rule = Rule("dict-attribute", __doc__)


@rule.on_subclass(LAYER)
def kept(cls: ast.ClassDef) -> Iterator[Finding]:
    if era_of(cls).is_current:
        return
    for statement in walk(cls, ast.Assign):
        match statement.targets:
            case [ast.Attribute(ast.Name() as owner, name)] if is_self(owner, cls):
                value = Value(statement.value)
                if any(map(is_special_dict, filter(None, classes_of(value)))):
                    template = "object.__setattr__({owner}, {name}, {value})"
                    new = code(template, owner=owner, name=Quoted(name), value=value)
                    why = comment(statement, "Plain assignment would turn this into a plain dict.")
                    fix = None if holds_layers(statement) else Fix(replace(statement, new), why)
                    cause = f"a layer now makes a plain dict of {name}"
                    yield Finding(statement, f"{cause}; set it with object.__setattr__", fix)


def is_self(name: ast.Name, cls: ast.ClassDef) -> bool:
    return any(class_of_self(binding) is cls for binding in definitions(name))


def is_special_dict(cls: Ancestor) -> bool:
    bases = [b for c in own_ancestry(cls) for b in c.bases] if isinstance(cls, ast.ClassDef) else []
    is_own = any(last_name(base) in ("dict", "OrderedDict") for base in bases)
    return is_own or derives_from(cls, *listed("special_dicts"))


def holds_layers(statement: ast.Assign) -> bool:
    """Keras would not find the weights of a dict that it does not track."""
    parts = [*leaves(Value(statement.value)), *map(Value, walk(statement, ast.Call))]
    return any(is_instance(part, LAYER) for part in parts)
