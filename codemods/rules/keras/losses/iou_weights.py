"""The IoU metrics now count in integers, so a sample weight of 0.7 counts as 0.

The fix has them count in floats again.
"""

import ast
from collections.abc import Iterator

from codemods.edits import Quoted, add_argument, comment
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.uses import uses
from codemods.project.era import era_of
from codemods.project.mentions import instantiations, is_in_code
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, enclosing, module_of, parent

rule = Rule("iou-weights", __doc__)

KINDS = ("IoU", "MeanIoU", "BinaryIoU", "OneHotIoU", "OneHotMeanIoU")


@rule.on_call(*(f"keras.metrics.{kind}" for kind in KINDS))
def whole_counts(call: Call) -> Iterator[Finding]:
    dtype = call.argument("dtype")
    if (dtype and constant(dtype) is not None) or not era_of(call.node).is_legacy:
        return
    cls = enclosing(call.node, ast.ClassDef) if call.method == "__init__" else None
    made = instantiations(cls) if cls else [call.node]
    is_compiled = is_in_code("weighted_metrics", module_of(call.node))
    if is_compiled or any(is_given_weights(use) for one in made for use in uses(one)):
        why = comment(call, "Without a float dtype, sample weights are rounded down.")
        fix = Fix(add_argument(call, "dtype", Quoted("float32")), why)
        message = 'sample weights are now rounded down to whole numbers; pass dtype="float32"'
        yield Finding(call, message, None if dtype or call.unpacks else fix, silent=True)


def is_given_weights(metric: ast.expr) -> bool:
    above = parent(metric)
    is_update = isinstance(above, ast.Attribute) and above.attr == "update_state"
    update = as_call(call_of(above if above and is_update else metric))
    weights = update.argument("sample_weight", position=2) if update else None
    return weights is not None and constant(weights) is not None
