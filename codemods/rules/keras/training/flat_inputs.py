"""`fit` and its kin no longer make a column of a 1-D input.

Up to TensorFlow 2.6 they did, so a model that declares no input took one number for each sample.
So did `Normalization` up to 2.5, which now takes a vector for one sample with many features.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.model_inputs import input_shapes, takes_features
from codemods.domain.data.shapes import shape_of
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.containers import held_by
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("flat-inputs", __doc__)

NORMALIZATION = "keras.layers.Normalization"
METHODS = ("fit", "evaluate", "predict", "train_on_batch", "test_on_batch", "predict_on_batch")


@rule.on_method(*(f"keras.Model.{method}" for method in METHODS))
def no_column(call: Call) -> Iterator[Finding]:
    model = call.receiver
    if not (model and era_of(call.node).before("2.7") and takes_features(model)):
        return
    validation = call.argument("validation_data")
    pair = held_by(validation) if validation else None
    for x in filter(None, [call.argument("x"), *(pair.at(0) if pair else [])]):
        if may_be(x, Kind.ARRAY) and len(shape_of(x) or ()) == 1 and not input_shapes(model):
            form = "{x}[:, None]" if must_be(x, Kind.ARRAY) else "$numpy.expand_dims({x}, 1)"
            fix = Fix(replace(x, code(form, x=x)))
            yield Finding(x, "a 1-D input is no longer made a column; add an axis", fix)


@rule.on_application(NORMALIZATION)
def normalized(node: ast.Call) -> Iterator[Finding]:
    for x in Call(node).placed[:1] if era_of(node).before("2.6") else ():
        if len(shape_of(x) or ()) == 1:
            fix = Fix(replace(x, code("$tensorflow.reshape({x}, (-1, 1))", x=x)))
            yield Finding(x, "Normalization no longer makes a column of a vector; add an axis", fix)


@rule.on_method(f"{NORMALIZATION}.adapt")
def adapted(call: Call) -> Iterator[Finding]:
    x = call.argument("data")
    if x and call.receiver and era_of(call.node).before("2.6") and len(shape_of(x) or ()) == 1:
        made = filter(None, map(as_call, infer(call.receiver)))
        if not any(layer.argument("axis") for layer in made):
            fix = Fix(replace(x, code("$numpy.reshape({x}, (-1, 1))", x=x)))
            message = "adapt now takes a vector for one sample with many features; add an axis"
            yield Finding(x, message, fix, silent=True)
