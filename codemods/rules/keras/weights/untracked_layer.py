"""A layer no longer notices each sublayer that is put into one of its lists.

It keeps a copy of a list that it is given, and looks into that only on `append`, `insert` and
`extend`. A sublayer that is stored by index, or in an inner list that was added later, is neither
trained nor saved. What goes into the original list is not even run. The fix stores the list again.
"""

import ast
from collections.abc import Iterator
from itertools import combinations

from codemods.domain.keras.outputs import leaves
from codemods.edits import code, insert_after
from codemods.infer.calls import Call
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.values import Value
from codemods.project.classes import own_method
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import contains, dotted, last_name, position, walk

rule = Rule("untracked-layer", __doc__)

ADDING = ("append", "extend", "insert")
AGAIN = "# Keras finds the layers in a container when that is assigned.\n{target} = {value}"


@rule.on_subclass(LAYER)
def filled_late(cls: ast.ClassDef) -> Iterator[Finding]:
    for method in filter(None, (own_method(cls, name) for name in ("__init__", "build"))):
        stores = [a for a in walk(method, ast.Assign) if is_on_self(a.targets[0])]
        last = {dotted(store.targets[0]): store for store in sorted(stores, key=position)}
        added = list(additions(method))
        for store in last.values():
            late = [one for one in added if position(one[0]) > position(store)]
            yield from unnoticed(method, store, late)


@rule.on_subclass(LAYER)
def replaced(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "__init__")
    stores = [one for one in method.body if isinstance(one, ast.Assign)] if method else []
    for first, second in combinations((s for s in stores if is_on_self(s.targets[0])), 2):
        if dotted(first.targets[0]) == dotted(second.targets[0]) and is_layer(first.value):
            if is_layer(second.value) and era_of(cls).is_legacy:
                cause = "the layer that this replaces now stays among the weights"
                yield Note(second, f"{cause}; keep the first one in a local variable")


def is_on_self(target: ast.expr) -> bool:
    return isinstance(target, ast.Attribute) and dotted(target.value) == "self"


def additions(method: ast.FunctionDef) -> Iterator[tuple[ast.AST, ast.expr, ast.expr]]:
    """Each statement or call that puts something into a container, the container and the thing."""
    for node in walk(method, ast.Assign, ast.Call):
        match node:
            case ast.Assign([ast.Subscript(holder)], value):
                yield node, holder, value
            case ast.Call(ast.Attribute(holder, name), [*_, value]) if name in ADDING:
                yield node, holder, value


def unnoticed(
    method: ast.FunctionDef, store: ast.Assign, late: list[tuple[ast.AST, ast.expr, ast.expr]]
) -> Iterator[Finding]:
    missed = [
        node
        for node, holder, value in late
        if is_missed(node, holder, store) and is_layer(value) and era_of(node).is_legacy
    ]
    if missed:
        target, is_alias = store.targets[0], any(is_original(one[1], store) for one in late)
        # The same object would not be looked into again.
        kind = "dict" if may_be(store.value, Kind.DICT) else "list"
        value = store.value if is_alias else code(f"{kind}({{all}})", all=str(dotted(target)))
        again = code(AGAIN, target=str(dotted(target)), value=value)
        anchor = next(one for one in method.body if contains(one, max(missed, key=position)))
        fix = Fix(insert_after(anchor, again)) if store in method.body else None
        cause = f"Keras no longer finds a layer that is put into {last_name(target)} this way"
        yield Finding(missed[0], f"{cause}; assign the attribute once it is full", fix, silent=True)


def is_missed(addition: ast.AST, holder: ast.expr, store: ast.Assign) -> bool:
    name, outer = dotted(store.targets[0]), holder
    while isinstance(outer, ast.Subscript):
        outer = outer.value
    if dotted(outer) != name:
        return is_original(outer, store)
    if isinstance(addition, ast.Assign) and may_be(holder, Kind.LIST):
        return True
    # Inner containers that were there from the start are watched.
    return outer is not holder and not walk(store.value, ast.List, ast.Dict, ast.ListComp)[1:]


def is_original(holder: ast.expr, store: ast.Assign) -> bool:
    if not (isinstance(holder, ast.Name) and isinstance(store.value, ast.Name)):
        return False
    is_same = set(definitions(holder)) == set(definitions(store.value))
    return is_same and may_be(holder, Kind.LIST | Kind.DICT)


def is_layer(value: ast.expr) -> bool:
    parts = [*leaves(Value(value)), *(Call(node) for node in walk(value, ast.Call))]
    return any(is_instance(part, LAYER) for part in parts)
