"""The first two parameters of `Loss` and of `Metric` have changed places.

`Loss(reduction, name)` is now `Loss(name, reduction)`, so a reduction given by position silently
becomes the name. `Metric(name, dtype)` is now `Metric(dtype, name)`.
"""

from collections.abc import Iterator

from codemods.domain.keras.settings import words_in
from codemods.edits import name_argument
from codemods.infer.calls import Call
from codemods.infer.constants import constants
from codemods.infer.models.instances import LOSS, METRIC
from codemods.infer.positions import hides_positions
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("loss-positions", __doc__)

REDUCTIONS = ("auto", "none", "sum", "sum_over_batch_size")


@rule.on_call(LOSS, METRIC)
def swapped(call: Call) -> Iterator[Finding]:
    is_loss, first = call.calls(LOSS), call.argument(position=0)
    if first is None or era_of(call.node).is_current:
        return
    texts = [value for value in constants(first) if isinstance(value, str)]
    words = " ".join(words_in(first.node)).lower()
    if is_loss:
        is_plainly_old = "reduction" in words or any(text in REDUCTIONS for text in texts)
    else:
        is_plainly_old = "name" in words or any("float" not in text for text in texts)
    if not (is_plainly_old or era_of(call.node).is_legacy):
        return
    names = ("reduction", "name") if is_loss else ("name", "dtype")
    given = [(call.argument(position=index), name) for index, name in enumerate(names)]
    fix = Fix(*(name_argument(argument, name) for argument, name in given if argument))
    message = f"{names[0]} is no longer the first parameter; pass it by keyword"
    yield Finding(first, message, None if hides_positions(call) else fix, silent=is_loss)
