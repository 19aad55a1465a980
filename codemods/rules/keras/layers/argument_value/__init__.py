"""An argument has a value that Keras 2 took, and that today's refuses or reads another way.

[The list of changes](../keras-changes.md) has them all. Where a conversion gives the old result,
the fix writes it.
"""

from collections.abc import Iterator

from codemods.api.aliases import is_class
from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.rules.keras.layers.argument_value.rows import ROWS, rows_for

rule = Rule("argument-value", __doc__)


@rule.on_call(
    *{name for row in ROWS for name in row.callees if not is_class(name.rpartition(".")[0])}
)
@rule.on_method("keras.layers.Layer.add_weight", "keras.layers.Normalization.adapt")
def changed(call: Call) -> Iterator[Finding]:
    for row in rows_for(call.name or ""):
        given = call.arguments.get(row.parameter)
        if given is None or not row.test(given):
            continue
        era = era_of(call.node)
        if (era.before(row.before) or not row.silent) and not era.is_current:
            new = row.new(given) if callable(row.new) else row.new
            fix = Fix(replace(given, code(new, value=given))) if new else None
            yield Finding(given, row.message, fix, silent=row.silent, training_only=row.in_training)
