"""`predict_classes` and `predict_proba` are gone.

`predict_classes` took the likeliest class, but compared with 0.5 where the model gave one number.
Where the last layer cannot be told, the choice is made when the program runs.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import assumed_model, calls_on, on_model
from codemods.domain.keras.outputs import items, size
from codemods.edits import Edit, Text, add_argument, code, rename, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.constants import constant
from codemods.infer.models.instances import MODEL, is_instance
from codemods.infer.values import Value
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import parent, position, scope_of, statement_of

rule = Rule("predict-classes", __doc__)

KEEP_WIDTH = ("keras.layers.Activation", "keras.layers.Dropout", "keras.layers.Softmax")
LIKELIEST, OVER_HALF = "{scores}.argmax(axis=-1)", '({scores} > 0.5).astype("int32")'


@rule.on_method(".predict_classes")
def classes(call: Call) -> Iterator[Finding]:
    if call.receiver is None or not on_model(call):
        return
    edits: list[Edit]
    if form := choice(call.receiver):
        edits = [*as_predict(call), replace(call, code(form, scores=call))]
    else:
        arguments: list[Text] = [call.receiver, *(argument.written for argument in call.written)]
        edits = [replace(call, code("$support.predict_classes({all})", all=arguments))]
    message = "predict_classes is gone; take the argmax of predict, or compare one score with 0.5"
    yield Finding(call.node.func, message, Fix(*edits, assumes=assumed_model(call)))


@rule.on_method(".predict_proba")
def probabilities(call: Call) -> Iterator[Finding]:
    # scikit-learn's models have this method too, so the receiver must be known.
    if call.receiver and on_model(call) and is_instance(call.receiver, MODEL):
        fix = Fix(*as_predict(call), assumes=assumed_model(call))
        yield Finding(call.node.func, "predict_proba is gone; call predict", fix)


def as_predict(call: Call) -> Iterator[Edit]:
    if isinstance(call.node.func, ast.Attribute):
        yield rename(call.node.func, "predict")
    if not call.argument("verbose", position=2) and not call.unpacks:
        yield add_argument(call, "verbose", "0")


def choice(model: Value) -> str | None:
    for layer in reversed(layers_of(model)):
        if layer is None:
            break
        if layer.calls("keras.layers.Dense") and isinstance(
            n := constant(layer.argument("units")), int
        ):
            return OVER_HALF if n == 1 else LIKELIEST
        if constant(layer.argument("activation")) == "softmax":
            return LIKELIEST
        if not layer.calls(*KEEP_WIDTH):
            break
    return None


def layers_of(model: Value) -> list[Call | None]:
    """The layers of a Sequential, if the last one added is always added."""
    made = calls_making(model, "keras.Sequential")
    if len(made) != 1 or len(infer(model)) != 1 or calls_on(model, "pop"):
        return []
    first = made[0].argument("layers")
    listed = infer(first).only if first else None
    layers: list[Value | None] = [*items(listed)] if listed and size(listed) else []
    block = parent(statement_of(made[0].node))
    for add in sorted(calls_on(model, "add"), key=lambda call: position(call.node)):
        if scope_of(add.node) is not scope_of(made[0].node):
            return []
        is_certain = parent(statement_of(add.node)) is block and add.node.args
        layers.append(made[0].at(add.node.args[0]) if is_certain else None)
    return [as_call(infer(layer).only) if layer else None for layer in layers]
