"""A layer now turns any dict that it is given as an attribute into a plain one.

An `EasyDict` of settings loses its attributes, and a `defaultdict` its default. Keras 2 left
subclasses of `dict` as they were. `object.__setattr__` goes round the conversion.

It also copies a plain list or dict, so the layer and its maker no longer see each other's changes.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.custom_layers import is_filled
from codemods.domain.keras.outputs import leaves
from codemods.edits import Quoted, code, comment, replace
from codemods.infer import infer
from codemods.infer.models.instances import LAYER, classes_of, is_instance
from codemods.infer.models.kinds import listed
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import (
    Ancestor,
    class_of_self,
    derives_from,
    own_ancestry,
)
from codemods.project.era import era_of
from codemods.project.mentions import instantiations
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import (
    contains,
    function_of,
    last_name,
    module_of,
    parent,
    position,
    scope_of,
    statement_of,
    walk,
)

rule = Rule("dict-attribute", __doc__)


@rule.on_subclass(LAYER)
def kept(cls: ast.ClassDef) -> Iterator[Finding]:
    if era_of(cls).is_current:
        return
    for statement in walk(cls, ast.Assign):
        match statement.targets:
            case [ast.Attribute(ast.Name() as owner, name)] if is_self(owner, cls):
                value = Value(statement.value)
                is_special = any(map(is_special_dict, filter(None, classes_of(value))))
                if is_special or is_shared(statement, name, cls):
                    template = "object.__setattr__({owner}, {name}, {value})"
                    new = code(template, owner=owner, name=Quoted(name), value=value)
                    effect = "turn this into a plain dict" if is_special else "make a copy"
                    why = comment(statement, f"Plain assignment would {effect}.")
                    fix = None if holds_layers(statement) else Fix(replace(statement, new), why)
                    cause = (
                        f"a layer now makes a {'plain dict' if is_special else 'copy'} of {name}"
                    )
                    message = f"{cause}; set it with object.__setattr__"
                    yield Finding(statement, message, fix, silent=not is_special)


def is_shared(store: ast.Assign, name: str, cls: ast.ClassDef) -> bool:
    """Whether it keeps its maker's list or dict, which one of the two changes later on."""
    if not isinstance(store.value, ast.Name) or not era_of(cls).is_legacy:
        return False
    reads = [read for read in module_of(cls).attributes(name) if contains(cls, read)]
    is_changed = any(is_filled(r) and function_of(r) is not function_of(store) for r in reads)
    if not is_changed and not any(isinstance(parent(read), ast.Subscript) for read in reads):
        return False
    made = instantiations(cls)
    for origin in infer(store.value):
        if isinstance(origin.node, ast.List | ast.Dict) and not contains(cls, origin.node):
            outside = (use for use in uses(origin.node) if not contains(cls, use))
            later = [u for u in outside if any(comes_after(u, call) for call in made)]
            if any(is_changed or is_filled(use) for use in later):
                return True
    return False


def comes_after(use: ast.expr, making: ast.Call) -> bool:
    is_later = scope_of(use) is scope_of(making) and position(use) > position(making)
    return is_later and not contains(statement_of(making), use)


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
