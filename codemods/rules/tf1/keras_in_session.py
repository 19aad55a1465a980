"""Keras 3's layers still build a graph for a Session, but their state no longer works in one.

Their variables are wrappers that a Session and TensorFlow 1's optimizers reject. Nothing runs their
updates, so dropout repeats one mask and batch normalization never moves its averages. Its
optimizers and metrics give no op to run.
"""

import ast
import re
from collections.abc import Iterator

from codemods.domain.graphs.cells import V1_CELL, V1_RUNNERS
from codemods.domain.graphs.graph_mode import programs_of
from codemods.domain.graphs.support_uses import V1_LAYER, receivers
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER, METRIC, OPTIMIZER, classes_of, is_instance
from codemods.infer.models.kinds import Kind, listed, must_be
from codemods.infer.placement import unused_name
from codemods.infer.uses import final_uses, uses
from codemods.infer.values import Value
from codemods.project.classes import derives_from
from codemods.project.era import era_of
from codemods.project.names import qualified, refers_to
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, enclosing, last_name, module_of, parent

rule = Rule("keras-in-session", __doc__)

NEED_TF_VARIABLES = ("run", "assign", "minimize", "compute_gradients", "Saver")
HEEDS_TRAINING = re.compile(r"Dropout|Noise|BatchNormalization")
WRAPPED = "Keras 3 wraps its variables in objects that a Session rejects"


def is_in_graph(node: ast.AST) -> bool:
    return all(p.is_graph for p in programs_of(module_of(node))) and not era_of(node).is_current


def is_beside_session(node: ast.AST) -> bool:
    return is_in_graph(node) and any(p.keras_layer for p in programs_of(module_of(node)))


def is_keras(value: Value | ast.AST) -> bool:
    """The layers and cells of TensorFlow 1 derived from Keras's too, but keep their own code."""
    classes = filter(None, classes_of(value))
    return any(derives_from(c, LAYER) and not derives_from(c, V1_LAYER, V1_CELL) for c in classes)


@rule.on_attribute(*listed("weight_lists"), *listed("keras_weight_lists"))
def list_of_variables(node: ast.Attribute) -> Iterator[Finding]:
    if type(node.ctx) is not ast.Load or not is_beside_session(node) or not is_keras(node.value):
        return
    if infer(node) == (Value(node),) and not all(map(takes_wrappers, final_uses(node))):
        new = code("[{v}.value for {v} in {all}]", v=unused_name("v", node), all=node)
        yield Finding(node, f"{WRAPPED}; take the value of each", Fix(replace(node, new)))


def takes_wrappers(use: ast.expr) -> bool:
    match above := parent(use):
        case ast.Call(func=func):
            return last_name(func) in ("len", "print") or refers_to(func, "tensorflow.gradients")
        case ast.comprehension():
            return getattr(getattr(parent(above), "elt", None), "attr", None) == "value"
    return False


@rule.on_attribute(*listed("layer_weights"))
def one_variable(node: ast.Attribute) -> Iterator[Finding]:
    if type(node.ctx) is not ast.Load or not is_beside_session(node):
        return
    if not is_keras(node.value) or infer(node) != (Value(node),):
        return
    for use in uses(node):
        if any(last_name(call.node.func) in NEED_TF_VARIABLES for call in receivers(use)):
            fix = Fix(replace(use, code("{variable}.value", variable=use)))
            is_sure = must_be(use, Kind.WEIGHT)
            yield Finding(use, f"{WRAPPED}; take its value", fix if is_sure else None)


@rule.on_method(".get_weights", ".set_weights", ".save_weights", ".load_weights")
def eager_method(call: Call) -> Iterator[Finding]:
    if call.receiver and is_beside_session(call.node) and is_keras(call.receiver):
        if infer(call.node.func) == (Value(call.node.func),):
            step = "run or load [v.value for v in weights] in the Session, or use a Saver"
            yield Finding(call, f"Keras 3's {call.method} needs eager execution; {step}")


@rule.on_method(".apply_gradients", ".update_state")
def no_update_op(call: Call) -> Iterator[Finding]:
    is_step = call.method == "apply_gradients"
    cls, old = (
        (OPTIMIZER, "an optimizer of compat.v1.train") if is_step else (METRIC, "compat.v1.metrics")
    )
    if call.receiver and is_in_graph(call.node) and is_instance(call.receiver, cls):
        yield Finding(call, f"Keras 3's {call.method} gives no op for a Session to run; use {old}")


@rule.on_call(*(f"tensorflow.nn.{name}" for name in V1_RUNNERS))
def keras_cell(call: Call) -> Iterator[Finding]:
    for cell in filter(None, map(call.argument, ("cell", "cell_fw", "cell_bw"))):
        if is_beside_session(call.node) and is_keras(cell):
            cause = f"{last_name(call.node.func)} cannot run Keras 3's cells"
            yield Finding(cell, f"{cause}; give the cell to keras.layers.RNN")


@rule.on_module
def in_training(module: Module) -> Iterator[Finding]:
    flags = [keyword for keyword in module.nodes(ast.keyword) if keyword.arg == "training"]
    if not flags or not is_beside_session(module.tree):
        return
    if not any(heeds_training(layer) for p in programs_of(module) for layer in p.keras_layers):
        return
    for flag in flags:
        call, cls = parent(flag), enclosing(flag, ast.ClassDef)
        is_handed_on = cls and derives_from(cls, LAYER) and last_name(flag.value) == "training"
        if not isinstance(call, ast.Call) or is_handed_on or constant(flag.value) in (False, None):
            continue
        if is_keras(call.func):
            cause = "in a Session, Keras 3 repeats one dropout mask and moves no averages"
            step = "use the layers of tf.layers, which tfmod carries over"
            yield Finding(flag, f"{cause}; {step}", scoped_dropout(call.func), silent=True)


def heeds_training(layer: ast.AST) -> bool:
    keywords = (keyword.arg or "" for keyword in getattr(layer, "keywords", []))
    name = qualified(getattr(layer, "func", layer)) or ""
    return bool(HEEDS_TRAINING.search(name)) or any(key.endswith("dropout") for key in keywords)


def scoped_dropout(layer: ast.expr) -> Fix | None:
    """`tf.layers.Dropout` was the same layer, so it can stand in where no model holds it."""
    made, *others = (found.node for found in infer(layer))
    if others or not isinstance(made, ast.Call) or not refers_to(made.func, "keras.layers.Dropout"):
        return None
    is_only_called = all(map(call_of, final_uses(made)))
    return Fix(replace(made.func, code("$support.ScopedDropout"))) if is_only_called else None
