"""Layers and models have lost attributes like `output_shape` that others can stand in for."""

import ast
from collections.abc import Iterator

from codemods.api.moves import rows
from codemods.domain.keras.sequential import SEQUENTIAL
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, calls_making
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER, MODEL, classes_of
from codemods.infer.values import Value
from codemods.project.classes import Ancestor, derives_from
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.project.references import calls_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.implied import Each
from codemods.syntax.tree import dotted, enclosing, module_of, parent, text_of

rule = Rule("layer-attribute", __doc__)

STAND_INS: dict[str, str] = rows("attributes")
SEVERAL_INPUTS = ("Add", "Attention", "Average", "Concatenate", "Dot", "Lambda", "Multiply")


@rule.on_attribute(*{name.rpartition(".")[2] for name in STAND_INS})
def replaced(node: ast.Attribute) -> Iterator[Finding]:
    classes = [] if era_of(node).is_current else owners(node)
    for name, template in STAND_INS.items():
        cls, _, member = name.rpartition(".")
        if member == node.attr and classes and all(derives_from(c, cls) for c in classes):
            message = f"{name} no longer works; use {template.format(owner='model')}"
            yield Finding(node, message, Fix(replace(node, code(template, owner=node.value))))


@rule.on_attribute("input", "output")
def of_any_model(node: ast.Attribute) -> Iterator[Finding]:
    """A helper or a callback may be given a `Sequential`, or another model."""
    module = module_of(node)
    if era_of(node).is_current or "Sequential" in text_of(getattr(parent(node), "test", node)):
        return
    are_sequential = {derives_from(cls, SEQUENTIAL) for cls in owners(node)}
    is_callbacks = dotted(node.value) == "self.model" and in_callback(node) and owners(node)
    if len(are_sequential) == 2 or (
        is_callbacks and module.project.mentioning("Sequential", module)
    ):
        either = code(f"$support.model_{node.attr}({{model}})", model=node.value)
        message = f"{SEQUENTIAL}.{node.attr} no longer works; use model.{node.attr}s[0]"
        yield Finding(node, message, Fix(replace(node, either)))


@rule.on_attribute("input")
def of_input_layer(node: ast.Attribute) -> Iterator[Finding]:
    if era_of(node).is_current or not isinstance(node.ctx, ast.Load):
        return
    verdicts = {is_input_layer(found) for found in infer(node.value)}
    if verdicts != {False}:
        form = "{layer}.output" if verdicts == {True} else "$support.layer_input({layer})"
        fix = Fix(replace(node, code(form, layer=node.value)))
        yield Finding(node, "the input of an input layer is now an empty list; use its output", fix)


def is_input_layer(layer: Value) -> bool | None:
    """None where it depends on the model: a `Sequential` does not list its input layer."""
    match layer.node:
        case ast.Subscript(ast.Attribute(model, "layers"), index):
            is_first = constant(layer.at(index)) == 0
        case ast.Call(ast.Attribute(model, "get_layer")):
            call = Call(layer.node, layer.frame)
            name = constant(call.argument("name", position=0))
            if isinstance(name, str):
                return name in input_names(module_of(model))
            is_first = constant(call.argument("index")) == 0
        case _:
            return bool(calls_making(layer, "keras.layers.InputLayer"))
    whole = layer.at(model)
    if not is_first or all(cls and derives_from(cls, SEQUENTIAL) for cls in classes_of(whole)):
        return False
    if any(isinstance(cls, ast.ClassDef) for cls in classes_of(whole)):
        return False
    return len(calls_making(whole, MODEL)) == len(infer(whole)) or None


def input_names(near: Module) -> set[object]:
    made = calls_to(near.project, "keras.Input", "keras.layers.InputLayer", near=near)
    return {constant(Call(node).argument("name")) for node in made}


def in_callback(node: ast.AST) -> bool:
    cls = enclosing(node, ast.ClassDef)
    return cls is not None and derives_from(cls, "keras.callbacks.Callback")


@rule.on_attribute("input_shape", "output_shape")
def shape(node: ast.Attribute) -> Iterator[Finding]:
    classes, end = owners(node), node.attr.removesuffix("_shape")
    if era_of(node).is_current or not any(map(is_plain_layer, classes)):
        return
    if all(map(is_plain_layer, classes)) and all(
        has_one(end, found) for found in infer(node.value)
    ):
        new = code(f"{{layer}}.{end}.shape", layer=node.value)
    elif era_of(node).is_tf1:
        new = code(
            f"$keras.tree.map_structure(lambda x: x.shape, {{layer}}.{end})", layer=node.value
        )
    else:
        new = code(f"$support.{node.attr}({{layer}})", layer=node.value)
    message = f"layers no longer have {node.attr}; use .{end}.shape"
    yield Finding(node, message, Fix(replace(node, new)))


@rule.on_attribute("axis")
def listed_axis(node: ast.Attribute) -> Iterator[Finding]:
    item = parent(node)
    if isinstance(item, ast.Subscript) and item.value is node and not era_of(node).is_current:
        if any(derives_from(cls, "keras.layers.BatchNormalization") for cls in owners(node)):
            cause = "BatchNormalization's axis is no longer a list, and stays negative if given so"
            yield Finding(item, f"{cause}; use axis % the input's rank")


@rule.on_method("keras.layers.Layer.get_input_at", "keras.layers.Layer.get_output_at")
def first_call(call: Call) -> Iterator[Finding]:
    if call.receiver and constant(call.argument("node_index")) == 0:
        end = "input" if call.method == "get_input_at" else "output"
        fix = Fix(replace(call, code(f"{{layer}}.{end}", layer=call.receiver)))
        yield Finding(call, f"layers no longer have {call.method}; use .{end}", fix)


def owners(node: ast.Attribute) -> list[Ancestor]:
    """The classes whose attribute this reads, unless the project supplies it itself."""
    if not isinstance(node.ctx, ast.Load) or infer(node) != (Value(node),):
        return []
    return list(filter(None, classes_of(node.value)))


def is_plain_layer(cls: Ancestor) -> bool:
    return derives_from(cls, LAYER) and not derives_from(cls, MODEL)


def has_one(end: str, layer: Value) -> bool:
    """Whether the layer's input or output is a single tensor, whose shape was given as a tuple."""
    module = module_of(layer.node)
    gives_states = bool(module.project.mentioning("return_state", near=module))
    match layer.node:
        case ast.Call() if (name := Call(layer.node, layer.frame).name) and ".layers." in name:
            is_merge = name.endswith((*SEVERAL_INPUTS, "Subtract", "Maximum", "Minimum"))
            return (
                "InputLayer" not in name and not gives_states and not (is_merge and end == "input")
            )
        case ast.Subscript(slice=index) if constant(layer.at(index)) in (0, None):
            return False
        case Each():
            return False
    return end == "output" and not gives_states
