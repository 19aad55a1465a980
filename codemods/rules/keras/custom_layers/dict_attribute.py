"""A layer now turns any dict that it is given as an attribute into a plain one.

An `EasyDict` of settings loses its attributes, and a `defaultdict` its default. Keras 2 left
subclasses of `dict` as they were. `object.__setattr__` goes round the conversion.
"""

import ast
from collections.abc import Iterator

from codemods.edits import Quoted, code, insert_after, replace
from codemods.infer.models.instances import LAYER, classes_of, is_instance
from codemods.infer.values import Value
from codemods.project.classes import (
    Ancestor,
    class_of_self,
    derives_from,
    own_ancestry,
    own_method,
)
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import last_name, walk

rule = Rule("dict-attribute", __doc__)

DICT_CLASSES = (
    *("easydict.EasyDict", "munch.Munch", "munch.munchify", "addict.Dict", "attrdict.AttrDict"),
    *("box.Box", "bunch.Bunch", "collections.defaultdict", "collections.Counter"),
    *("yacs.config.CfgNode", "dotmap.DotMap", "sklearn.utils.Bunch", "params.Params"),
)
KEEP_DICTS = {"params.WithParams": "_params"}
"""Other libraries' base classes that set such an attribute themselves."""
PAST_KERAS = """
    def __setattr__(self, name, value):
        # Keras would make a plain dict of it.
        if name == {name}:
            object.__setattr__(self, name, value)
        else:
            super().__setattr__(name, value)
"""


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


@rule.on_subclass(LAYER)
def kept_by_a_base(cls: ast.ClassDef) -> Iterator[Finding]:
    for name in filter(None, (KEEP_DICTS.get(qualified(base) or "") for base in cls.bases)):
        if not own_method(cls, "__setattr__") and not era_of(cls).is_current:
            fix = Fix(insert_after(cls.body[-1], code(PAST_KERAS, name=Quoted(name))))
            cause = f"a layer now makes a plain dict of the {name} that its base class sets"
            yield Finding(cls, f"{cause}; go round that in __setattr__", fix)


def is_self(name: ast.Name, cls: ast.ClassDef) -> bool:
    return any(class_of_self(binding) is cls for binding in definitions(name))


def is_special_dict(cls: Ancestor) -> bool:
    bases = [b for c in own_ancestry(cls) for b in c.bases] if isinstance(cls, ast.ClassDef) else []
    is_own = any(last_name(base) in ("dict", "OrderedDict") for base in bases)
    return is_own or derives_from(cls, *DICT_CLASSES)


def holds_layers(statement: ast.Assign) -> bool:
    """Keras would not find the weights of a dict that it does not track."""
    return any(is_instance(call, LAYER) for call in walk(statement, ast.Call))
