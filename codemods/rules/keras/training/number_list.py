"""A Python list of numbers is no longer taken for an array, as in `model.predict([10.0])`.

Keras 3 sees a list as a structure with one input for each item, so `fit`, `predict` and their kin
refuse it, and so do losses. `np.array` of the list is what Keras 2 made of it.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import on_model
from codemods.domain.keras.outputs import is_list, items, size
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.models.instances import LOSS
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("number-list", __doc__)

METHODS = ("fit", "evaluate", "predict", "train_on_batch", "test_on_batch", "predict_on_batch")
OF_ANY_TYPE = ("tolist", "to_list")
GIVE_LISTS = (*OF_ANY_TYPE, "texts_to_sequences")


@rule.on_method(*(f"keras.Model.{method}" for method in METHODS))
def model_data(found: Call) -> Iterator[Finding]:
    call = on_model(found)
    if call is None:
        return
    given: list[Value | None] = [call.argument(name) for name in ("x", "y", "sample_weight")]
    if validation := call.argument("validation_data"):
        given += [part for pair in infer(validation) for part in written_items(pair)]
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


@rule.on_application(LOSS)
def loss_object(node: ast.Call) -> Iterator[Finding]:
    if len(node.args) != 2:
        return
    given = [Value(argument) for argument in node.args]
    lists = list(filter(is_number_list, given))
    if len(lists) == 1 and not any(infer(one).unknown for one in given):
        yield as_array(lists[0], "a loss no longer takes a list of numbers beside an array")
    elif len(lists) == 2 and calls_making(node.func, "keras.losses.SparseCategoricalCrossentropy"):
        for one in lists:
            yield as_array(one, "this loss no longer takes lists of numbers")


@rule.on_application("keras.layers.Dropout")
def dropped_out(node: ast.Call) -> Iterator[Finding]:
    for data in filter(is_number_list, Call(node).placed[:1]):
        yield as_array(data, "Dropout no longer takes a list of numbers")


def as_array(data: Value, cause: str) -> Finding:
    """Something else that reaches the same place, such as a dataset, must not be converted."""
    origins = infer(data)
    is_always = origins.must(
        lambda one: is_number_list(one) or (is_list(one) and (origins.only or not items(one)))
    )
    # What `tolist` gives may be strings, which Keras refuses in a NumPy array.
    may_be_text = any(getattr(as_call(o), "method", None) in OF_ANY_TYPE for o in origins)
    maker = "$tensorflow.constant" if may_be_text else "$numpy.array"
    fix = Fix(replace(data, code(f"{maker}({{data}})", data=data))) if is_always else None
    return Finding(data, f"{cause}; pass np.array of it", fix)


def written_items(value: Value) -> list[Value]:
    """The items of a list or tuple that is written out in one place."""
    found = infer(value).only
    return items(found) if found and must_be(found, Kind.SEQUENCE) and size(found) else []


def is_number_list(value: Value, depth: int = 4) -> bool:
    """Whether this can be a list of Python's own numbers, or of such lists."""
    arrays = calls_making(value, "numpy.array", "numpy.asarray")
    # Such a list is only how the array started out.
    converted = {o.node for array in arrays for given in array.written[:1] for o in infer(given)}
    return any(has_numbers(o, depth) for o in infer(value) if o.node not in converted)


def has_numbers(origin: Value, depth: int) -> bool:
    if not is_list(origin):
        return getattr(as_call(origin), "method", None) in GIVE_LISTS
    if isinstance(origin.node, ast.ListComp) and may_be(origin.each(), Kind.ARRAY | Kind.TEXT):
        return False  # It copies lists of several kinds, and nothing shows which one gets here.
    if infer(origin.each()).may(lambda item: must_be(item, Kind.NUMBER | Kind.BOOL)):
        return True
    return depth > 0 and is_number_list(origin.each(), depth - 1)
