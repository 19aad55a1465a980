"""The project's own layers and models: their methods and their sublayers."""

import ast

from codemods.api.aliases import plain
from codemods.api.moves import rows
from codemods.infer import infer
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.constants import may_be_true
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.models.symbolic import tensor_parts
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.classes import class_of_method, derives_from, own_ancestry
from codemods.project.names import qualified
from codemods.syntax.tree import ancestors, call_of, parent, walk

FILLING = ("append", "extend", "insert", "update", "setdefault", "pop", "remove", "clear")


def layer_method(node: ast.AST, *names: str) -> ast.FunctionDef | None:
    """The method of a layer or model that holds this node, if it has one of these names."""
    for above in ancestors(node):
        if isinstance(above, ast.FunctionDef) and (cls := class_of_method(above)):
            return above if above.name in names and derives_from(cls, LAYER) else None
    return None


def is_dynamic(cls: ast.ClassDef) -> bool:
    """Whether the class passes `dynamic`, with which Keras 2 ran it eagerly and never traced it."""
    return any(k.arg == "dynamic" and may_be_true(k.value) for k in walk(cls, ast.keyword))


def is_librarys(member: ast.Attribute) -> bool:
    """Whether this reads an attribute that the project does not supply itself."""
    return isinstance(member.ctx, ast.Load) and infer(member) == (Value(member),)


def lambdas_giving(tensor: Value) -> list[Call]:
    """The `Lambda` layers that a tensor comes through, since it last left another kind of layer."""

    def own(found: Value) -> list[Call]:
        call = as_call(found)
        return calls_making(call.at(call.node.func), "keras.layers.Lambda") if call else []

    def earlier(found: Value) -> list[Value]:
        is_applied = isinstance(found.node, ast.Call) and not qualified(found.node.func)
        return [] if is_applied and not own(found) else tensor_parts(found)

    return [layer for found in search(tensor, earlier) for layer in own(found)]


def sublayers(cls: ast.ClassDef) -> list[ast.Call]:
    """The calls with which a class, or a base of it, makes layers ahead of its `call`."""
    methods = [m for owner in own_ancestry(cls) for m in owner.body]
    setup = [m for m in methods if isinstance(m, ast.FunctionDef) and m.name != "call"]
    calls = (node for node in walk(setup, ast.Call) if not call_of(node))
    return [node for node in calls if is_instance(Call(node), LAYER)]


def leaves_weights_unbuilt(cls: ast.ClassDef) -> bool:
    builds = (a.value for a in walk(own_ancestry(cls), ast.Attribute) if a.attr == "build")
    built = {found.node for receiver in builds for found in infer(receiver)}
    return any(made not in built and _has_weights(made) for made in sublayers(cls))


def _has_weights(made: ast.Call) -> bool:
    kind = plain(Call(made).name or "").rpartition(".")[2]
    return kind == "AdditiveAttention" or not kind.startswith((*rows("layers")["without_weights"],))


def is_filled(container: ast.expr) -> bool:
    match above := parent(container):
        case ast.Subscript(value, ctx=ctx) if value is container:
            return isinstance(ctx, ast.Store) or is_filled(above)
        case ast.Attribute(attr=name):
            return name in FILLING and call_of(above) is not None
    return False
