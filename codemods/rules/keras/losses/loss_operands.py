"""Losses and metrics no longer fit their labels, predictions and weights together as they did.

| given | then | now |
| --- | --- | --- |
| a weight for each sample, and a loss for each step | spread over the steps | raises, or weighs steps if there are as many |
| a metric's weight as one number | counted for each sample | counts once for the batch |
| flat labels and a column of predictions, or the reverse | made both flat, or broadcast | makes columns of both, or raises |
| flat classes, and predictions for each step | flattened the predictions | raises |
| labels and predictions of two dtypes, or not float32 | cast them | casts others, or raises |
| `from_logits=True` after a softmax or sigmoid, up to TensorFlow 2.4 | applied it twice | applies it once |
| categorical focal loss after a sigmoid | took a softmax of its logits | rescales its outputs |
| `CosineSimilarity` as a loss, in `tf.keras` of TensorFlow 1 | the similarity | its negative |

The first is fixed. The others are reported, where the code shows the shapes and dtypes.
"""  # noqa: E501

import ast
import re
from collections.abc import Iterator

from codemods.api.aliases import canonical
from codemods.domain.data.dtypes import may_be_half, shown_dtypes
from codemods.domain.data.ranks import output_width
from codemods.domain.data.shape_rules import numbers
from codemods.domain.data.shapes import shape_of
from codemods.domain.keras.model_calls import calls_on, on_model
from codemods.domain.keras.standalone import is_standalone
from codemods.domain.keras.wiring import last_activations
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant, constants
from codemods.infer.models.instances import LOSS, METRIC, classes_of
from codemods.infer.values import Value
from codemods.project.classes import library_bases
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of

rule = Rule("loss-operands", __doc__)

FEEDING = ("fit", "evaluate", "train_on_batch", "test_on_batch")
FUNCTION = re.compile(
    r"keras\.(losses|metrics)\.(\w*(entropy|_error|_accuracy)|huber|log_?cosh|cosine_sim)"
)
ALONG_AN_AXIS = re.compile(r"(?i)(?<!sparse)categorical|cosine|KLD")
"""These take a vector for one sample, and a column for many."""
OTHER_HALF = re.compile(r"losses\.[A-Z]|huber|logarithmic|LogCoshError|MeanMetricWrapper")
BINARY = re.compile(r"(?i)binary.*entropy")
OF_ONE_VALUE = re.compile(r"\.(Mean|Sum|MeanTensor)$")
AVERAGED = re.compile(r"metrics\..*(Accuracy|entropy|Error|Hinge|Similarity|KLD|Poisson|Mean)")


@rule.on_call(when=lambda name: FUNCTION.search(name))
def function(call: Call) -> Iterator[Finding]:
    yield from operands(call, str(call.name), is_function=True)


@rule.on_call("keras.losses.CosineSimilarity", "keras.losses.cosine_similarity")
def cosine(call: Call) -> Iterator[Finding]:
    yield from opposite_sign(call)


def opposite_sign(loss: Value) -> Iterator[Finding]:
    if era_of(loss.node).is_tf1 and not is_standalone(loss.node):
        cause = "this loss was the similarity in TensorFlow 1, and is now its negative"
        yield Finding(loss, f"{cause}; negate it for the old numbers", silent=True)


@rule.on_application(LOSS, METRIC)
def applied(node: ast.Call) -> Iterator[Finding]:
    yield from of_object(Call(node), Value(node.func))


@rule.on_method("keras.metrics.Metric.update_state")
def updated(call: Call) -> Iterator[Finding]:
    if call.receiver:
        yield from of_object(call, call.receiver)


def of_object(call: Call, owner: Value) -> Iterator[Finding]:
    names = (base for cls in classes_of(owner) if cls for base in library_bases(cls))
    name = canonical(next(names, ""))
    if not OF_ONE_VALUE.search(name):
        made = filter(None, map(as_call, infer(owner)))
        reductions = (one.arguments.get("reduction") for one in made)
        is_mean = not any(given and "sum_over" not in str(constants(given)) for given in reductions)
        yield from operands(call, name, is_function=False, is_mean=is_mean)
        if scores := call.argument("y_pred", position=1):
            yield from squashed_twice(owner, scores)
    elif (values := call.argument("values", position=0)) and era_of(call.node).is_legacy:
        yield from lone_weight(call.argument("sample_weight", position=1), values, name)


def operands(call: Call, name: str, is_function: bool, is_mean: bool = True) -> Iterator[Finding]:
    labels, scores = call.argument("y_true", position=0), call.argument("y_pred", position=1)
    if labels is None or scores is None or not era_of(call.node).is_legacy:
        return
    true, predicted = sizes(labels), sizes(scores)
    if true and predicted and (message := misfit(true, predicted, name, is_function, is_mean)):
        yield Finding(call, message, silent=True)
    if predicted and not is_function:
        weights = call.argument("sample_weight", position=2)
        axes = len(predicted) - (not name.endswith(".Loss"))
        yield from per_sample(weights, axes)
        yield from lone_weight(weights, scores, name)
    yield from dtypes(labels, scores, name)


def sizes(value: Value) -> tuple[int | None, ...] | None:
    shape = shape_of(value)
    return None if shape is None else numbers(shape)


def misfit(
    true: tuple[int | None, ...],
    predicted: tuple[int | None, ...],
    name: str,
    is_function: bool,
    is_mean: bool,
) -> str | None:
    if "sparse" in name.lower():
        is_flat = len(true) == 1 and len(predicted) > 2 and "entropy" in name
        step = "reshape the predictions to (-1, classes)"
        return f"flat classes no longer fit predictions for each step; {step}" if is_flat else None
    is_binary = bool(BINARY.search(name))
    if {true[1:], predicted[1:]} == {(), (1,)}:
        is_metric = is_binary and ".metrics." in name
        # Errors are for `loss-broadcast`, and categorical accuracy is along an axis.
        is_function = is_function and not re.search("_error|cosh|categorical_accuracy", name)
        if is_function or is_metric or not is_mean or ALONG_AN_AXIS.search(name):
            return "a vector and a column are now paired another way; give both one shape"
    elif is_binary and true[-1] == 1 and predicted[-1] not in (1, None):
        return "binary cross-entropy no longer broadcasts its labels; tile them"
    return None


def per_sample(weights: Value | None, axes: int) -> Iterator[Finding]:
    """`axes` is the rank of the loss, before it is reduced."""
    if weights and axes > 1 and len(sizes(weights) or ()) == 1:
        shape = ", ".join(["-1", *"1" * (axes - 1)])
        new = code(f"$tensorflow.reshape({{weights}}, ({shape}))", weights=weights)
        cause = "weights for samples are no longer spread over the other axes"
        yield Finding(weights, f"{cause}; reshape them to ({shape})", Fix(replace(weights, new)))


def lone_weight(weights: Value | None, values: Value, name: str) -> Iterator[Finding]:
    if weights and AVERAGED.search(name) and sizes(weights) == () and sizes(values):
        cause = "one number as a metric's weight now counts once, not for each sample"
        yield Finding(weights, f"{cause}; pass a weight for each", silent=True)


def dtypes(labels: Value, scores: Value, name: str) -> Iterator[Finding]:
    shown = shown_dtypes(scores)
    if shown == {"other"} and not re.search(
        r"\.Accuracy|IoU|Binary|Precision|Recall|ives$|_accuracy", name
    ):
        cause = "predictions that are integers are now cast another way"
        yield Finding(scores, f"{cause}; cast them to float32", silent=True)
    elif "TopK" in name and (shown == {"float64"} or may_be_half(scores)):
        yield Finding(scores, "this metric now takes only float32; cast the predictions")
    elif name.endswith("MeanMetricWrapper") and shown_dtypes(labels) == {"other"}:
        yield Finding(labels, "the function now gets its labels uncast; cast them to float32")
    elif ("huber" in name and shown == {"float64"}) or (
        OTHER_HALF.search(name) and may_be_half(scores)
    ):
        cause = "this now computes in another precision, and may give another dtype"
        yield Finding(scores, f"{cause}; cast the predictions to float32", silent=True)


@rule.on_method(*(f"keras.Model.{method}" for method in FEEDING))
def fed(found: Call) -> Iterator[Finding]:
    call = on_model(found)
    weights = call.arguments.get("sample_weight") if call else None
    if call and weights and (y := call.argument("y")) and era_of(call.node).is_legacy:
        axes = len(sizes(y) or ()) - 1
        if axes > 1 and len(sizes(weights) or ()) == 1:
            index = ", ".join([":", *["None"] * (axes - 1)])
            fix = Fix(replace(weights, code(f"$numpy.asarray({{w}})[{index}]", w=weights)))
            cause = "weights for samples are no longer spread over the other axes"
            yield Finding(weights, f"{cause}; index them with [{index}]", fix)


@rule.on_method(*(f"keras.Model.{method}" for method in FEEDING))
def column_of_labels(call: Call) -> Iterator[Finding]:
    model, labels = call.receiver, call.arguments.get("y")
    if not (model and labels and era_of(call.node).is_legacy and (output_width(model) or 1) > 1):
        return
    losses = filter(
        None, (made.argument("loss", position=1) for made in calls_on(model, "compile"))
    )
    kinds = [bool(BINARY.search(spelling(found))) for loss in losses for found in infer(loss)]
    if kinds and all(kinds) and (sizes(labels) or ())[1:] == (1,):
        yield Finding(labels, "binary cross-entropy no longer broadcasts its labels; tile them")


def spelling(loss: Value) -> str:
    made = as_call(loss)
    return str(qualified(made.node.func if made else loss.node) or constant(loss))


@rule.on_method("keras.Model.compile")
def compiled(call: Call) -> Iterator[Finding]:
    if call.receiver and (loss := call.arguments.get("loss")):
        yield from squashed_twice(loss, call.receiver)
        if "cosine_similarity" in constants(loss):
            yield from opposite_sign(loss)
        is_focal = any(re.search("(?i)categorical_?focal", spelling(one)) for one in infer(loss))
        if (
            is_focal
            and era_of(call.node).is_legacy
            and "sigmoid" in last_activations(call.receiver)
        ):
            cause = "this loss took a softmax of the sigmoid's logits, and now rescales its outputs"
            yield Finding(loss, f"{cause}; end the model in a softmax", silent=True)


@rule.on_call(*(f"keras.metrics.{kind}TopKCategoricalAccuracy" for kind in ("", "Sparse")))
def under_mixed_precision(call: Call) -> Iterator[Finding]:
    home = module_of(call.node)
    if is_in_code("mixed_float16", home) and not is_in_code("float32", home):
        message = "this metric now refuses float16; give the last layer dtype='float32'"
        yield from [Finding(call, message)] if era_of(home).is_legacy else []


def squashed_twice(loss: Value, source: Value) -> Iterator[Finding]:
    if not is_in_code("from_logits", module_of(loss.node)):
        return
    for made in filter(None, map(as_call, infer(loss))):
        flag = made.arguments.get("from_logits")
        if flag and any(constants(flag)) and era_of(loss.node).before("2.5"):
            # In 2.4 only the Softmax layer still hid its logits.
            hidden = {"softmax", "sigmoid"} if era_of(loss.node).before("2.4") else set()
            if last_activations(source) & {"Softmax", *hidden}:
                cause = "these are no logits, and the loss no longer squashes them a second time"
                step = "drop from_logits and tune the rate again, as the loss is now the right one"
                yield Finding(flag, f"{cause}; {step}", silent=True)
