"""An attribute of a layer, a metric or an optimizer, or its entry in a config, has another form.

The object computes what it did, so only code that reads the member can tell.
[The list of changes](../keras-changes.md#members) has them all.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from codemods.domain.keras.configs import entries_read
from codemods.domain.keras.custom_layers import is_librarys
from codemods.infer.calls import Call
from codemods.infer.models.instances import is_instance
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.rule import Finding, Note, Rule
from codemods.syntax.tree import call_given, call_of, last_name, module_of, parent

rule = Rule("changed-member", __doc__)


class Row(NamedTuple):
    module: str
    classes: str
    members: str
    message: str
    is_config_only: bool = False
    kind: type[Finding] = Finding


IOU = "IoU MeanIoU BinaryIoU OneHotIoU OneHotMeanIoU"
CURVES = """AUC PrecisionAtRecall RecallAtPrecision SensitivityAtSpecificity
SpecificityAtSensitivity"""

# fmt: off
ROWS = [
    Row("layers", "BatchNormalization UnitNormalization", "axis",
        "axis is no longer made a list of positive numbers; use axis % the input's rank"),
    Row("layers", "RandomContrast RandomRotation", "factor",
        "factor is now always a pair; take its last item"),
    Row("layers", "RNN", "states",
        "without stateful=True, states is now None, not a list; count them with state_size"),
    Row("layers", "SimpleRNN", "input_spec",
        "input_spec is now one InputSpec, not a list; drop the index"),
    Row("layers", "RNN", "supports_masking",
        "a recurrent layer no longer says that it supports masking; test for the class"),
    Row("layers", "ConvLSTM1D ConvLSTM2D ConvLSTM3D", "recurrent_activation",
        "a function of the project's own is now stored as a dict; read the layer's attribute",
        is_config_only=True),
    Row("layers", "Lambda", "function",
        "the function is now stored as a dict; read the layer's attribute", is_config_only=True),
    Row("metrics", "MeanMetricWrapper", "fn",
        "the function is now stored as a dict; keep it in a variable", is_config_only=True),
    Row("metrics", IOU, "total_cm dtype variables weights",
        "this metric now counts in integers; cast what is read to a float"),
    Row("metrics", CURVES, "variables weights",
        "the false positives now come before the true negatives; read each by its name"),
    Row("metrics", "R2Score", "num_samples variables weights",
        "the samples are now counted by row, as a float; divide by the outputs for the old count"),
    Row("metrics", "Mean", "total count variables weights",
        "each sample now counts once, however many entries it has; "
        "this shows only where a sample has several", kind=Note),
    Row("optimizers", "Optimizer", "variables",
        "the learning rate is now second among the variables; leave it out, or go by name"),
    Row("optimizers", "RMSprop", "ema_overwrite_frequency",
        "this is now None by default, not 100; pass it to the optimizer"),
]
# fmt: on


@rule.on_attribute(*{member for row in ROWS for member in row.members.split()})
def attribute(node: ast.Attribute) -> Iterator[Finding]:
    if isinstance(node.ctx, ast.Load) and not _is_form_ignored(node):
        for row in rows_for(Value(node.value), node.attr):
            if not row.is_config_only and is_librarys(node):
                yield row.kind(node, row.message, silent=True)
                return


@rule.on_method(".get_config")
def entry(call: Call) -> Iterator[Finding]:
    for place, key in entries_read(call) if call.receiver else ():
        if key != "dtype" and call.receiver:  # That is for `config-key`.
            for row in list(rows_for(call.receiver, key))[:1]:
                yield row.kind(place, row.message, silent=True)


def rows_for(owner: Value, member: str) -> Iterator[Row]:
    home = module_of(owner.node)
    for row in ROWS:
        if member in row.members.split() and era_of(home).is_legacy:
            if member == "states" and is_in_code("stateful", home):
                continue
            if is_instance(owner, *(f"keras.{row.module}.{c}" for c in row.classes.split())):
                yield row


def _is_form_ignored(member: ast.Attribute) -> bool:
    """Whether it is only called, changed, printed or looped over, or is an axis that is indexed.

    Other rules have the first and the last.
    """
    above, taker = parent(member), call_given(member)
    if isinstance(above, ast.Attribute):
        return above.attr.startswith("assign")
    if isinstance(above, ast.For | ast.comprehension):
        return member.attr in ("variables", "weights")
    if isinstance(above, ast.Subscript) and member.attr == "axis":
        return True
    return bool(call_of(member) or (taker and last_name(taker.func) in ("print", "cast")))
