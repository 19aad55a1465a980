"""A Python list of numbers is no longer taken for an array, as in `model.predict([10.0])`.

Keras 3 sees a list as a structure with one input for each item, so `fit`, `predict` and their kin
refuse it, and so do losses. `np.array` of the list is what Keras 2 made of it.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import on_model
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.models.instances import LOSS, is_instance, is_within_reach
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name, module_of

rule = Rule("number-list", __doc__)

METHODS = ("fit", "evaluate", "predict", "train_on_batch", "test_on_batch", "predict_on_batch")
OF_ANY_TYPE = ("tolist", "to_list")
GIVE_LISTS = (*OF_ANY_TYPE, "texts_to_sequences")
GIVE_NUMBERS = ("int", "float", "len", "ord")


@rule.on_method(*(f"keras.Model.{method}" for method in METHODS))
def model_data(found: Call) -> Iterator[Finding]:
    call = on_model(found)
    if call is None:
        return
    given: list[Value | None] = [call.argument(name) for name in ("x", "y", "sample_weight")]
    if validation := call.argument("validation_data"):
        given += written_items(validation)
    for data in filter(None, given):
        # Before TensorFlow 2, a list of lists held one list for each input.
        parts = written_items(data) if era_of(call.node).is_tf1 else []
        lists = [part for part in parts if is_number_list(part) or written_items(part)]
        for part in lists or filter(is_number_list, [data]):
            yield as_array(part, f"{call.method} no longer takes a list for an array")


@rule.on_call("keras.losses.sparse_categorical_crossentropy")
def sparse_labels(call: Call) -> Iterator[Finding]:
    for data in filter(None, map(call.argument, ("y_true", "y_pred"))):
        if is_number_list(data):
            yield as_array(data, "this loss no longer takes a list of numbers")


@rule.on_node(ast.Call)
def loss_object(node: ast.Call) -> Iterator[Finding]:
    if len(node.args) != 2 or qualified(node.func) or not is_within_reach(module_of(node), LOSS):
        return
    given = [Value(argument) for argument in node.args]
    lists = list(filter(is_number_list, given)) if is_instance(node.func, LOSS) else []
    if len(lists) == 1 and not any(isinstance(o.node, ast.arg) for g in given for o in infer(g)):
        yield as_array(lists[0], "a loss no longer takes a list of numbers beside an array")


def as_array(data: Value, cause: str) -> Finding:
    """Something else that reaches the same place, such as a dataset, must not be converted."""
    is_always = all(isinstance(o.node, ast.List) or is_number_list(o) for o in infer(data))
    # What `tolist` gives may be strings, which Keras refuses in a NumPy array.
    may_be_text = any(getattr(as_call(o), "method", None) in OF_ANY_TYPE for o in infer(data))
    maker = "$tensorflow.constant" if may_be_text else "$numpy.array"
    fix = Fix(replace(data, code(f"{maker}({{data}})", data=data))) if is_always else None
    return Finding(data, f"{cause}; pass np.array of it", fix)


def written_items(value: Value) -> list[Value]:
    """The items of a list or tuple that is written out in one place."""
    found, *others = infer(value)
    if others or not isinstance(found.node, ast.List | ast.Tuple):
        return []
    return [found.at(item) for item in found.node.elts if not isinstance(item, ast.Starred)]


def is_number_list(value: Value) -> bool:
    """Whether this can be a list of Python's own numbers, or of such lists."""
    if calls_making(value, "numpy.array", "numpy.asarray"):
        return False  # The list is only how the array started out.
    lists = [found for found in infer(value) if isinstance(found.node, ast.List | ast.ListComp)]
    inside = (item for found in lists for item in search(found.each(), items_of))
    return infer(value).may(makes_list) or any(
        is_number(item) or makes_list(item) for item in inside
    )


def items_of(value: Value) -> list[Value]:
    return [value.each()] if isinstance(value.node, ast.List | ast.ListComp) else []


def makes_list(value: Value) -> bool:
    match value.node:
        case ast.Call(ast.Name("list"), [ast.Call(ast.Name("range"))]):
            return True
        case ast.Call(ast.Attribute(attr=method)):
            return method in GIVE_LISTS
    return False


def is_number(value: Value) -> bool:
    match value.node:
        case ast.Constant(value=int() | float()) | ast.UnaryOp(operand=ast.Constant()):
            return True
        case ast.Call(func=ast.Name() as function):
            return last_name(function) in GIVE_NUMBERS
    return False
