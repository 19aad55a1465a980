"""`class_weight` applies in other places than it did.

| with | then | now | tfmod |
| --- | --- | --- | --- |
| `sample_weight` | the two were multiplied; standalone Keras ignored it | refused | fixes it |
| sample weights in the batches | the same | refused | reports it |
| a label for each step or pixel, in an array | weighed each, in late Keras 2 | refused | fixes it |
| a dataset, in TensorFlow 1 | ignored | applied | fixes it |
| `validation_split`, in TensorFlow 1 | weighed the validation loss too | does not | fixes it |
"""

from collections.abc import Iterator

from codemods.domain.data.datasets import steps_of
from codemods.domain.data.shapes import shape_of
from codemods.domain.keras.batches import batches_of, is_on_arrays, items_of_sequence, unwrapped
from codemods.domain.keras.outputs import size
from codemods.domain.keras.standalone import is_standalone
from codemods.edits import code, drop_argument, name_argument, replace
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of

rule = Rule("class-weight-use", __doc__, training_only=True)

BOTH = "class_weight is no longer taken together with sample weights"
DENSE_OUTPUTS = ("TimeDistributed", "Conv2DTranspose", "UpSampling2D")


@rule.on_method("keras.Model.fit", "keras.Model.train_on_batch")
def applied_otherwise(call: Call) -> Iterator[Finding]:
    classes, x, era = call.argument("class_weight"), call.argument("x"), era_of(call.node)
    if not (classes and x and era.is_legacy):
        return
    if must_be(classes, Kind.NONE | Kind.TEXT | Kind.SEQUENCE | Kind.ARRAY):
        return
    samples, data = call.argument("sample_weight"), unwrapped(x)
    if samples and constant(samples) is not None:
        yield Finding(classes, f"{BOTH}; fold it into them", combined(call, classes, samples))
    elif is_on_arrays(call):
        if era.is_tf1 and call.argument("validation_split"):
            message = "class_weight no longer weighs the validation loss; pass sample_weight"
            yield Finding(classes, message, per_sample(call, classes), silent=True)
        elif era.since("2.5") and has_a_label_for_each_step(call):
            message = "class_weight now takes only one label to a sample; pass sample_weight"
            yield Finding(classes, message, per_sample(call, classes))
    elif any(size(batch) == 3 for batch in [*batches_of(data), *items_of_sequence(data)]):
        yield Finding(classes, f"{BOTH}; fold it into those of each batch")
    elif era.is_tf1 and any(step for step, _ in steps_of(data)):
        fix = Fix(drop_argument(classes)) if classes.keyword else None
        message = "TensorFlow 1 ignored class_weight for a dataset, and it now applies; remove it"
        yield Finding(classes, message, fix, silent=True)


def combined(call: Call, classes: Argument, samples: Value) -> Fix | None:
    labels = call.argument("y")
    if not (labels and classes.keyword and is_pure(labels)) or may_be(samples, Kind.NONE):
        return None
    if is_standalone(call.node):
        return Fix(drop_argument(classes))
    form = "$support.weights_by_class({labels}, {classes}, {samples})"
    new = code(form, labels=labels, classes=classes, samples=samples)
    return Fix(replace(samples, new), drop_argument(classes))


def per_sample(call: Call, classes: Argument) -> Fix | None:
    labels = call.argument("y")
    if not (labels and classes.keyword and is_pure(labels)) or call.argument("sample_weight"):
        return None
    new = code("$support.weights_by_class({labels}, {classes})", labels=labels, classes=classes)
    return Fix(name_argument(classes, "sample_weight"), replace(classes, new))


def has_a_label_for_each_step(call: Call) -> bool:
    if (shape := shape_of(call.argument("y"))) is not None:
        return len(shape) > 2
    return any(is_in_code(layer, module_of(call.node)) for layer in DENSE_OUTPUTS)
