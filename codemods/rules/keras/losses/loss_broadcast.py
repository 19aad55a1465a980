"""Loss functions no longer broadcast flat labels against a column of predictions.

`mse(flat, column)` compared every label with every prediction, which was almost always a mistake.
Today each label meets its own prediction, so the loss is smaller and training takes another course.
"""

from collections.abc import Iterator

from codemods.domain.data.ranks import output_width, rank
from codemods.domain.data.shape_rules import numbers
from codemods.domain.data.shapes import shape_of
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constants
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Rule

rule = Rule("loss-broadcast", __doc__)

ERRORS = ("squared", "absolute", "absolute_percentage", "squared_logarithmic")


@rule.on_call(*(f"keras.losses.mean_{error}_error" for error in ERRORS), "keras.losses.log_cosh")
def flat_against_column(call: Call) -> Iterator[Finding]:
    given = call.written[:2]
    if era_of(call.node).is_legacy and len(given) == 2:
        if any(_is_flat(one) and _is_column(other) for one, other in (given, given[::-1])):
            cause = (
                "Keras 2 compared each of the flat values with the whole column, and 3 pairs them"
            )
            step = "reshape the flat ones to (-1, 1) to accept that, or (1, -1) for the old loss"
            yield Finding(call, f"{cause}; {step}", silent=True)


def _is_flat(value: Value) -> bool:
    return rank(value) == 1 or len(shape_of(value) or ()) == 1


def _is_column(value: Value) -> bool:
    if numbers(shape_of(value) or ())[1:] == (1,):
        return True
    for call in filter(None, map(as_call, infer(value))):
        model = call.receiver if call.method == "predict" else call.at(call.node.func)
        if model and output_width(model) == 1:
            return True
        shapes = (shape for last in call.node.args[-1:] for shape in constants(call.at(last)))
        ends = [shape[-1:] if isinstance(shape, tuple) else (shape,) for shape in shapes]
        if (1,) in ends and rank(call) == 2:
            return True
    return False
