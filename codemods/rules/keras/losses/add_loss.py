"""A finished model no longer takes `add_loss` or `add_metric` with a symbolic tensor.

The model gets a class whose `add_loss` and `add_metric` put a small layer on the tensor. Its
outputs keep their names and its weights their order, and the loss is saved with it. A loss given as
a function is treated alike. `add_loss` inside `call` still works, and is left alone.

Keras 2.2 had no `add_metric`, so programs appended to `metrics_names` and `metrics_tensors`. Each
such pair becomes an `add_metric`.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_classes import class_names, kind_of
from codemods.edits import code, delete, replace
from codemods.infer import infer
from codemods.infer.callees import functions, project_class
from codemods.infer.calls import Call
from codemods.infer.models.instances import LAYER, MODEL, is_instance
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.classes import find_method
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import block_of, dotted, function_of, last_name, parent, walk

rule = Rule("add-loss", __doc__)

EXTENDABLE = {"Model": "ExtendableModel", "CapturingModel": "CapturingExtendableModel"}
EVEN_BATCHES = "batches are of one size, or the logged mean need not weigh them by it"


@rule.on_method(".add_loss", ".add_metric")
def added_from_outside(call: Call) -> Iterator[Finding]:
    owner, value = call.receiver, next(iter(call.written), None)
    if owner is None or value is None:
        return
    if functions(value) and is_instance(owner, LAYER):
        given, step = "a function", "give the weight a regularizer, or add the loss inside call"
    elif is_outside_a_step(call, owner, value):
        given, step = "a symbolic tensor", "make the model with keras.Model(inputs, outputs)"
    else:
        return
    cause = f"{call.method} no longer takes {given}"
    kinds = {name: kind_of(name) or "" for name in class_names(owner) or []}
    is_known = kinds and {*kinds.values()} <= {*EXTENDABLE, *EXTENDABLE.values()}
    if not is_known or not infer(owner).must(is_functional):
        yield Finding(call, f"{cause}; {step}")
    elif old := {name: EXTENDABLE[kind] for name, kind in kinds.items() if kind in EXTENDABLE}:
        fix = Fix(*(replace(name, f"$support.{new}") for name, new in old.items()))
        yield Finding(call, f"{cause}; call it in a layer that takes the tensor", fix)


@rule.on_method(".append")
def appended_metric(call: Call) -> Iterator[Finding]:
    match call.node.func, parent(call.node):
        case ast.Attribute(ast.Attribute(model, "metrics_tensors") as tensors), ast.Expr() as last:
            first = statement_that_names(last, model)
        case _:
            return
    name = _appended(first, model, "metrics_names") if first else None
    if first is None or name is None or not is_instance(call.at(model), MODEL):
        return
    value = call.node.args[0]
    added = code("{model}.add_metric({value}, name={name})", model=model, value=value, name=name)
    fix = Fix(delete(first), replace(call, added), assumes=EVEN_BATCHES)
    yield Finding(tensors, "metrics_tensors is gone; call add_metric", fix)


def statement_that_names(last: ast.stmt, model: ast.expr) -> ast.stmt | None:
    """The append to `metrics_names` that has the same rank in its block as this one of a tensor."""
    block = block_of(last)
    names, tensors = (
        [statement for statement in block if _appended(statement, model, attribute)]
        for attribute in ("metrics_names", "metrics_tensors")
    )
    if len(names) != len(tensors) or last not in tensors:
        return None
    first = names[tensors.index(last)]
    start, end = sorted(map(block.index, (first, last)))
    between = (name for statement in block[start:end] for name in walk(statement, ast.Name))
    assigned = {name.id for name in between if isinstance(name.ctx, ast.Store)}
    name = _appended(first, model, "metrics_names")
    is_steady = name and is_pure(name) and assigned.isdisjoint(n.id for n in walk(name, ast.Name))
    return first if is_steady else None


def _appended(statement: ast.stmt, model: ast.expr, attribute: str) -> ast.expr | None:
    match statement:
        case ast.Expr(ast.Call(method, [item], [])) if not isinstance(item, ast.Starred):
            return item if dotted(method) == f"{dotted(model)}.{attribute}.append" else None
    return None


@rule.on_method("keras.layers.Layer.add_loss")
def number(call: Call) -> Iterator[Finding]:
    for loss in (given for given in call.placed[:1] if must_be(given, Kind.NUMBER)):
        fix = Fix(replace(loss, code("$tensorflow.cast({loss}, self.compute_dtype)", loss=loss)))
        is_own = dotted(call.node.func) == "self.add_loss"
        yield Finding(
            loss, "add_loss no longer takes a number; pass a tensor", fix if is_own else None
        )


def is_outside_a_step(call: Call, owner: Value, value: Value) -> bool:
    """A functional model refuses every `add_loss`, so there the tensor need not be traced."""
    if getattr(function_of(call.node), "name", None) == "call":
        return False
    makers = [found.node for found in infer(owner)]
    return is_symbolic(value) or any(
        isinstance(m, ast.Call) and kind_of(m.func) == "Model" for m in makers
    )


def is_functional(model: Value) -> bool:
    """Whether the model is made from inputs and outputs, be it in its own class's `__init__`."""
    cls = project_class(model)
    init = find_method(cls, "__init__") if cls else None
    if init is None:
        return isinstance(model.node, ast.Constant) or bool(
            isinstance(model.node, ast.Call) and Call(model.node).written
        )
    chained = (call for call in walk(init, ast.Call) if last_name(call.func) == "__init__")
    return any(is_symbolic(argument) for call in chained for argument in Call(call).written)
