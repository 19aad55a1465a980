"""The metric "accuracy" went by the loss, and now goes by the shape of the output.

Up to Keras 2.3 and TensorFlow 2.1 it was the binary accuracy wherever the loss was
`binary_crossentropy`. With several labels to a sample, it now compares only the largest entries.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.ranks import output_widths
from codemods.domain.keras.logs import keys_near
from codemods.domain.keras.model_calls import on_model
from codemods.domain.keras.outputs import leaves
from codemods.domain.keras.settings import serves_only
from codemods.domain.keras.standalone import is_standalone, is_standalone_before
from codemods.edits import Quoted, code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import refers_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of

rule = Rule("accuracy-kind", __doc__)


@rule.on_method(".compile")
def by_the_loss(written: Call) -> Iterator[Finding]:
    node = written.node
    call = on_model(written) if era_of(node).before("2.2") or is_standalone(node) else None
    loss, metrics = (call.argument(name) if call else None for name in ("loss", "metrics"))
    if not (call and call.receiver and loss and metrics and infer(loss).may(is_binary)):
        return
    widths, is_always = set(output_widths(call.receiver)), infer(loss).must(is_binary)
    # A loss that is binary only at times is most likely chosen by the width.
    if widths <= {1} or (not is_always and widths & {1, UNKNOWN}):
        return
    for metric in leaves(metrics):
        if (name := constant(metric)) in ("acc", "accuracy"):
            was_short = era_of(node).is_tf1 or is_standalone_before(node, "2.3")
            name = "acc" if was_short and not keys_near(module_of(node), "accuracy") else name
            new = code("$keras.metrics.BinaryAccuracy(name={name})", name=Quoted(str(name)))
            cause = "with several labels to a sample, this is now the categorical accuracy"
            can_fix = is_always and serves_only(metric.node, metrics.node)
            fix = Fix(replace(metric, new)) if can_fix else None
            yield Finding(metric, f"{cause}; use BinaryAccuracy", fix, silent=True)


def is_binary(loss: Value) -> bool:
    if isinstance(loss.node, ast.Call):
        return refers_to(loss.node.func, "keras.losses.BinaryCrossentropy")
    is_function = refers_to(loss.node, "keras.losses.binary_crossentropy")
    return is_function or constant(loss) == "binary_crossentropy"
