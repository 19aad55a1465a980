"""Layers and models have lost attributes like `output_shape` that others can stand in for."""

import ast
from collections.abc import Iterator

from codemods.api.moves import rows
from codemods.domain.keras.custom_layers import is_librarys
from codemods.domain.keras.sequential import SEQUENTIAL
from codemods.edits import Quoted, code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, calls_making
from codemods.infer.constants import UNKNOWN, constant, constants
from codemods.infer.models.instances import (
    LAYER,
    METRIC,
    MODEL,
    classes_of,
    is_instance,
    must_be_instance,
)
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.values import Value
from codemods.project.classes import Ancestor, derives_from
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.project import Module
from codemods.project.references import calls_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.implied import Each
from codemods.syntax.tree import dotted, enclosing, last_name, module_of, parent, walk

rule = Rule("layer-attribute", __doc__)

STAND_INS: dict[str, str] = rows("attributes")
ENDS = ("input", "output")
SEVERAL_INPUTS = ("Add", "Attention", "Average", "Concatenate", "Dot", "Lambda", "Multiply")


@rule.on_attribute(*{name.rpartition(".")[2] for name in STAND_INS})
def replaced(node: ast.Attribute) -> Iterator[Finding]:
    if era_of(node).is_current:
        return
    for name, template in STAND_INS.items():
        cls, _, member = name.rpartition(".")
        if member != node.attr or not is_instance(node.value, cls) or not is_librarys(node):
            continue
        is_sure = must_be_instance(node.value, cls)
        if is_sure or member not in ENDS:
            message = f"{name} no longer works; use {template.format(owner='model')}"
            edit = replace(node, code(template, owner=node.value))
            fix = Fix(edit, assumes=None if is_sure else f"its owner is always a {cls}")
            yield Finding(node, message, fix)


@rule.on_attribute("stateful")
def of_any_layer(node: ast.Attribute) -> Iterator[Finding]:
    classes = (
        [cls for cls in owners(node) if isinstance(cls, str)] if era_of(node).is_legacy else []
    )
    having = (MODEL, "keras.layers.RNN", "keras.layers.Bidirectional")
    if any(derives_from(cls, LAYER, METRIC) and not derives_from(cls, *having) for cls in classes):
        if not is_in_code("hasattr", module_of(node)):
            was = str(is_instance(node.value, METRIC))
            new = code(
                "getattr({of}, {name}, {was})", of=node.value, name=Quoted(node.attr), was=was
            )
            message = "only recurrent layers still have stateful; use getattr"
            yield Finding(node, message, Fix(replace(node, new)))


@rule.on_attribute("input_shape")
def of_named_inputs(node: ast.Attribute) -> Iterator[Finding]:
    made = calls_making(node.value, MODEL) if era_of(node).is_legacy else []
    if any((inputs := call.argument("inputs")) and must_be(inputs, Kind.DICT) for call in made):
        message = (
            "for a dict of inputs, input_shape is now a list; take the shapes from model.input"
        )
        yield Finding(node, message, silent=True)


@rule.on_attribute("optimizer")
def not_yet_compiled(node: ast.Attribute) -> Iterator[Finding]:
    match above := parent(node):
        case ast.Compare(_, _, [ast.Constant(None)]) | ast.UnaryOp(ast.Not()):
            is_tested = True
        case _:
            is_tested = isinstance(above, ast.If | ast.IfExp) and above.test is node
    if is_tested and is_instance(node.value, MODEL) and is_librarys(node):
        if era_of(node).is_legacy and dotted(node.value) != "self.model":
            new = code("getattr({model}, {name}, None)", model=node.value, name=Quoted(node.attr))
            message = "a model now has no optimizer until it is compiled; use getattr"
            yield Finding(node, message, Fix(replace(node, new)))


@rule.on_attribute(*ENDS)
def of_any_model(node: ast.Attribute) -> Iterator[Finding]:
    """A helper or a callback may be given a `Sequential`, or another model."""
    if era_of(node).is_current or not owners(node) or must_be_instance(node.value, SEQUENTIAL):
        return
    tested = walk(getattr(parent(node), "test", []), ast.Name, ast.Attribute)
    if "Sequential" in map(last_name, tested):
        return
    is_callbacks = dotted(node.value) == "self.model" and in_callback(node)
    may_get_one = is_callbacks and is_in_code("Sequential", module_of(node))
    if may_get_one or is_instance(node.value, SEQUENTIAL):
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
        case ast.Subscript(ast.Attribute(model, "layers"), key):
            index: Value | None = layer.at(key)
        case ast.Call(ast.Attribute(model, "get_layer")):
            call = Call(layer.node, layer.frame)
            name, index = call.argument("name", position=0), call.argument("index")
            if name and input_names(module_of(model)).intersection(constants(name)):
                return constant(name) is not UNKNOWN or None
        case _:
            return bool(calls_making(layer, "keras.layers.InputLayer"))
    whole = layer.at(model)
    if 0 not in constants(index) or must_be_instance(whole, SEQUENTIAL):
        return False
    if any(isinstance(cls, ast.ClassDef) for cls in classes_of(whole)):
        return False
    is_functional = infer(whole).must(lambda origin: calls_making(origin, MODEL))
    return (is_functional and constant(index) == 0) or None


def input_names(near: Module) -> set[object]:
    made = calls_to(near.project, "keras.Input", "keras.layers.InputLayer", near=near)
    return {name for node in made for name in constants(Call(node).argument("name")) if name}


def in_callback(node: ast.AST) -> bool:
    cls = enclosing(node, ast.ClassDef)
    return cls is not None and derives_from(cls, "keras.callbacks.Callback")


@rule.on_attribute("input_shape", "output_shape")
def shape(node: ast.Attribute) -> Iterator[Finding]:
    classes, end = owners(node), node.attr.removesuffix("_shape")
    if era_of(node).is_current or not any(map(is_plain_layer, classes)):
        return
    if all(map(is_plain_layer, classes)) and infer(node.value).must(lambda o: has_one(end, o)):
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
    return list(filter(None, classes_of(node.value))) if is_librarys(node) else []


def is_plain_layer(cls: Ancestor) -> bool:
    return derives_from(cls, LAYER) and not derives_from(cls, MODEL)


def has_one(end: str, layer: Value) -> bool:
    """Whether the layer's input or output is a single tensor, whose shape was given as a tuple."""
    gives_states = is_in_code("return_state", module_of(layer.node))
    match layer.node:
        case ast.Call() if (name := Call(layer.node, layer.frame).name) and ".layers." in name:
            is_merge = name.endswith((*SEVERAL_INPUTS, "Subtract", "Maximum", "Minimum"))
            return (
                "InputLayer" not in name and not gives_states and not (is_merge and end == "input")
            )
        case ast.Subscript(slice=index) if constant(layer.at(index)) in (0, None, UNKNOWN):
            return False
        case Each():
            return False
    return end == "output" and not gives_states
