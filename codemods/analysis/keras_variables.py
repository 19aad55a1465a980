"""Keras's own variables. In Keras 2 they were `tf.Variable`s; today each only wraps one."""

import ast

from codemods.analysis.classes import class_of_method, derives_from
from codemods.analysis.implied import Each
from codemods.analysis.instances import LAYER, OPTIMIZER, is_instance
from codemods.analysis.names import qualified, refers_to
from codemods.analysis.origins import origins
from codemods.analysis.tree import function_of
from codemods.analysis.values import Value

LAYER_WEIGHTS = {
    *("kernel", "bias", "recurrent_kernel", "depthwise_kernel", "pointwise_kernel", "embeddings"),
    *("gamma", "beta", "moving_mean", "moving_variance"),
}
OPTIMIZER_VARIABLES = {"lr", "learning_rate", "iterations"}
GET_WEIGHTS = ("keras.regularizers.Regularizer", "keras.constraints.Constraint")
ONLY_KERAS_LISTS = {"trainable_weights", "non_trainable_weights"}
WEIGHT_LISTS = {"weights", "variables", "trainable_variables", "non_trainable_variables"}


def may_be_keras_variable(value: Value | ast.AST) -> bool:
    return any(_is_keras_variable(one) or _is_given_by_keras(one.node) for one in origins(value))


def _is_given_by_keras(node: ast.AST) -> bool:
    """The weight that a regularizer or a constraint is called with."""
    method = function_of(node) if isinstance(node, ast.arg) else None
    if not isinstance(method, ast.FunctionDef) or method.name != "__call__":
        return False
    cls = class_of_method(method)
    return bool(cls and node in method.args.args[1:2] and derives_from(cls, *GET_WEIGHTS))


def is_keras_variable(value: Value | ast.AST) -> bool:
    """Whether the value is a Keras variable whenever it is not None."""
    found = [o for o in origins(value) if not isinstance(o.node, ast.Constant)]
    return bool(found) and all(map(_is_keras_variable, found))


def _is_keras_variable(value: Value) -> bool:
    match value.node:
        case ast.Call(func=ast.Attribute(attr="add_weight")):
            return True
        case ast.Call(func=func):
            return refers_to(func, "keras.Variable")
        case ast.Attribute(value=owner, attr=name) if not qualified(value.node):
            if name in OPTIMIZER_VARIABLES:
                return is_instance(value.at(owner), OPTIMIZER)
            return name in LAYER_WEIGHTS and is_instance(value.at(owner), LAYER)
        case ast.Subscript(value=held, slice=index) if not isinstance(index, ast.Slice):
            return is_weight_list(value.at(held))
        case Each(value=held):
            return is_weight_list(value.at(held))
    return False


def is_weight_list(value: Value | ast.AST) -> bool:
    """Whether the value can be a layer's list of weights, such as `model.trainable_variables`."""
    return any(
        isinstance(node := found.node, ast.Attribute)
        and (
            node.attr in ONLY_KERAS_LISTS
            or (node.attr in WEIGHT_LISTS and is_instance(found.at(node.value), LAYER))
        )
        for found in origins(value)
    )
