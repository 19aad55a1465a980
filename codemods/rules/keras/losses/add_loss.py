"""A finished model no longer takes `add_loss` or `add_metric` with a symbolic tensor.

The model gets a class whose `add_loss` and `add_metric` put a small layer on the tensor. Its
outputs keep their names and its weights their order, and the loss is saved with it. A loss given as
a function is treated alike. `add_loss` inside `call` still works, and is left alone.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_classes import class_names, kind_of
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.callees import functions, project_class
from codemods.infer.calls import Call
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.values import Value
from codemods.project.classes import find_method
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import dotted, function_of, last_name, walk

rule = Rule("add-loss", __doc__)

EXTENDABLE = {"Model": "ExtendableModel", "CapturingModel": "CapturingExtendableModel"}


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
